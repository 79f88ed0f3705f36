"""What a package index is given."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
REPOSITORY = "https://example.org/owner/depboot"


def test_every_link_of_the_readme_leads_to_a_file_of_the_release(tmp_path):
    for name in "README.md", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, ROOT / ".ci/for-index.py", REPOSITORY, "abc"]
    subprocess.run(command, cwd=tmp_path, check=True)

    def targets(folder, kind, attribute):
        blocks = MarkdownIt("js-default").parse((folder / "README.md").read_text("utf-8"))
        return [t.attrs[attribute] for b in blocks for t in b.children or () if t.type == kind]

    for view, *element in ("blob", "link_open", "href"), ("raw", "image", "src"):
        pairs = zip(targets(ROOT, *element), targets(tmp_path, *element), strict=True)
        changed = {old: new for old, new in pairs if not old.startswith(("https:", "#"))}
        assert changed
        for old, new in changed.items():
            assert new == f"{REPOSITORY}/{view}/abc/{old}"
            assert (ROOT / old.partition("#")[0]).exists()
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["urls"]["Source"] == REPOSITORY
