#!/usr/bin/env python3
"""Gives README.md and pyproject.toml the addresses that a package index needs.

An index shows the README alone, so its relative links and pictures lead nowhere there. The release
workflow runs this in its own checkout before it builds, with the address of the GitHub repository
and the commit. The links work as long as that repository is public.
"""

import re
import sys
from pathlib import Path

_RELATIVE_LINK = re.compile(r"(!?)(\[[^\]]*\])\((?!\w+:|#)([^)\s]+)\)")


def prepare(folder: Path, repository: str, commit: str) -> None:
    def absolute(link: re.Match[str]) -> str:
        picture, text, path = link.groups()
        return f"{picture}{text}({repository}/{'raw' if picture else 'blob'}/{commit}/{path})"

    readme = folder / "README.md"
    readme.write_text(_RELATIVE_LINK.sub(absolute, readme.read_text("utf-8")), "utf-8")
    with (folder / "pyproject.toml").open("a", encoding="utf-8") as project:
        project.write(
            "\n[project.urls]\n"
            f'Source = "{repository}"\n'
            f'Documentation = "{repository}/tree/{commit}/docs"\n'
            f'Changelog = "{repository}/blob/{commit}/CHANGELOG.md"\n'
            f'Issues = "{repository}/issues"\n'
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: .ci/for-index.py https://github.com/OWNER/REPOSITORY COMMIT")
    prepare(Path(), *sys.argv[1:])
