"""The files of a folder, and which of them a run of depboot wrote."""

import json
import re
from pathlib import Path
from typing import Any

from depboot.errors import DepbootError

RESULTS, REPORT, WORK = "results.json", "report.html", "work"
TABLES = ("results.csv", "summary.csv", "summary.md", "summary.tex")
STAGE_HEADER = b"depboot stage\n"
STAGE_NAME = re.compile(r"[0-9a-f]{32}\.stage")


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
    """A file, or those in a folder and below by name, but for hidden ones and depboot's own."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]
    own = {file for file in files if file.suffix == ".depboot"}
    own |= {file for file in files if (file.parent.name, file.suffix) == (WORK, ".stage")}
    for folder in (file.parent for file in files if file.name == RESULTS):
        if results := finished_results(folder):
            own |= {folder / name for name in (*outputs_of(results), f"{WORK}/settings.json")}
    if not (files := [file for file in files if file not in own]):
        raise DepbootError(f"The folder {path} holds no files.")
    return files
