"""The output folder of a run. depboot replaces there only what it can show that it wrote."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import filelock

from depboot.errors import DepbootError
from depboot.files import atomic
from depboot.files.folders import RESULTS, WORK, finished_results, outputs_of

FORMAT = 1
_LOCK = ".depboot.lock"
_UNFINISHED = ".depboot.writing"
"""Lists the outputs while they take their places, so that a kill then leaves them known as ours."""


@contextmanager
def claim(folder: Path, outputs: Sequence[str]) -> Iterator[dict[str, Any] | None]:
    """Makes the folder, keeps other runs out of it, and gives the results that it holds, if any.

    Args:
        outputs: The names that the run may write.
    """
    for path in (folder, folder / WORK):
        if path.exists() and not path.is_dir():
            raise DepbootError(f"{path} is a file, where a run needs a folder. Choose another.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK, timeout=0).acquire()
    except filelock.Timeout:
        raise DepbootError(
            f"Another run is using {folder}. Wait for it, or choose another."
        ) from None
    with lock:
        _refuse_foreign(folder, outputs)
        yield finished_results(folder)


def refuse_other_run(
    folder: Path, finished: Mapping[str, Any], identity: Mapping[str, Any]
) -> None:
    theirs = finished.get("identity", {})
    if changed := [
        name for name in {**identity, **theirs} if identity.get(name) != theirs.get(name)
    ]:
        reason = f" with another {', '.join(changed)}" if theirs else ""
        raise DepbootError(
            f"{folder} holds a finished run{reason}. Choose another folder, or add --overwrite."
        )


def publish(folder: Path, files: Mapping[str, bytes], results: Mapping[str, Any]) -> None:
    """Replaces the earlier run once all new files are whole. results.json comes last."""
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(results, indent=1, ensure_ascii=False).encode(errors="backslashreplace")
    files, earlier = {RESULTS: text, **files}, _own_files(folder)
    with ExitStack() as drafts:
        for name, data in files.items():
            with atomic(folder / name, defer=drafts) as file:
                file.write(data)
        (folder / _UNFINISHED).write_text("\n".join(earlier | set(files)), "utf-8")
        if RESULTS in earlier:
            (folder / RESULTS).unlink(missing_ok=True)
    for name in (*earlier - set(files), _UNFINISHED):
        (folder / name).unlink(missing_ok=True)


def _own_files(folder: Path) -> set[str]:
    results, list_of_names = finished_results(folder), folder / _UNFINISHED
    listed = list_of_names.read_text("utf-8").split() if list_of_names.exists() else []
    return {Path(name).name for name in listed} | set(outputs_of(results) if results else ())


def _refuse_foreign(folder: Path, outputs: Sequence[str]) -> None:
    own = _own_files(folder)
    if foreign := [name for name in outputs if name not in own and (folder / name).exists()]:
        raise DepbootError(
            f"{folder} holds {', '.join(foreign)}, which no finished run of depboot accounts for, "
            "and this run might replace. Move that away, or choose another folder."
        )
