"""The files of a folder, and which of them a run of depboot wrote."""

import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from depboot.errors import DepbootError

RESULTS, REPORT, WORK = "results.json", "report.html", "work"
TABLES = ("results.csv", "summary.csv", "summary.md", "summary.tex")
STAGE_HEADER = b"depboot stage\n"
STAGE_NAME = re.compile(r"[0-9a-f]{32}\.stage")
_HIDDEN = (".", "~$")
"""Excel and Word keep a file of the second kind beside each open one."""
_LITTER = {"Thumbs.db", "desktop.ini"}


def finished_results(folder: Path) -> dict[str, Any] | None:
    """What results.json holds, if `bootstrap` or `experiment` wrote it."""
    try:
        results = json.loads((folder / RESULTS).read_bytes())
    except (OSError, ValueError):
        return None
    keys = set(results) if isinstance(results, dict) else set()
    return results if {"format", "settings"} <= keys and keys & {"models", "summary"} else None


def outputs_of(results: dict[str, Any]) -> list[str]:
    """The names of a finished run's files."""
    models = [f"{Path(name).name}.depboot" for name in results.get("models", ())]
    return [*(models or TABLES), REPORT, RESULTS]


def is_stage(path: Path) -> bool:
    if not (STAGE_NAME.fullmatch(path.name) and path.is_file()):
        return False
    with path.open("rb") as file:
        return file.read(len(STAGE_HEADER)) == STAGE_HEADER


def files_in(path: Path) -> list[Path]:
    """A file, or those of a folder."""
    return [Path(file) for file, _, _ in walk(path)] if path.is_dir() else [path]


def size_of(file: Path | os.DirEntry[str]) -> int | None:
    """Of a regular file. What is wrong with any other shows when it is opened."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def walk(folder: Path) -> list[tuple[str, str, int | None]]:
    """The path, the path within `folder` and the size of each file in and below it, by name.

    Hidden files are left out, as are those of depboot's runs and of file managers.
    """
    if not (files := list(_walk(os.fspath(folder), "", set()))):
        raise DepbootError(f"The folder {folder} holds no files.")
    return files


def _walk(folder: str, prefix: str, own: set[str]) -> Iterator[tuple[str, str, int | None]]:
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing}
    if RESULTS in entries and (results := finished_results(Path(folder))):
        own |= {prefix + name for name in (*outputs_of(results), f"{WORK}/settings.json")}
    own_suffixes = (".depboot", ".stage") if Path(folder).name == WORK else ".depboot"
    for name in sorted(entries):
        entry, inner = entries[name], prefix + name
        if name.startswith(_HIDDEN) or name in _LITTER or inner in own:
            continue
        if entry.is_dir(follow_symlinks=False):
            try:
                yield from _walk(entry.path, f"{inner}/", own)
            except PermissionError:
                yield entry.path, inner, None
        elif not name.endswith(own_suffixes):
            size = size_of(entry)
            # A broken link is a file that cannot be read. Pipes and links to folders are none.
            if size is not None or not Path(entry.path).exists():
                yield entry.path, inner, size
