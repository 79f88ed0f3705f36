"""Output that appears whole or not at all."""

import errno
import glob
import gzip
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from depboot.errors import DepbootError
from depboot.files.stream import Location, as_path

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
_GZIP_LEVEL = 4  # higher levels take longer than parsing does, to save little


@contextmanager
def atomic(location: Location, *, defer: ExitStack | None = None) -> Iterator[BinaryIO]:
    """Opens a binary file that takes the place of `location` when the block ends without error.

    Standard output (`None` or `-`), devices and pipes cannot be replaced, and are written directly.

    Args:
        defer: The file takes its place only when this stack closes, together with others.
    """
    path = as_path(location)
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif _is_direct(path):
        with path.open("ab") as file:
            yield file
    else:
        with ExitStack() as own, (defer or own).enter_context(_draft(path)).open("wb") as file:
            yield file


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if not target.parent.is_dir():
        raise DepbootError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    name = target.name[:40]
    remove_abandoned_drafts(target.parent, glob.escape(name))
    draft = target.with_name(f".{name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with draft.open("xb") as claim:
            _lock(claim)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            if sys.platform == "win32":
                claim.close()
            draft.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG) or error.filename == str(draft):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_abandoned_drafts(folder: Path, pattern: str) -> None:
    """Those that killed runs left, of outputs whose names match. A live run's are locked."""
    for draft in folder.glob(f".{pattern}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            with draft.open("rb+") as file:
                abandoned = _lock(file)
            if abandoned:
                draft.unlink()


def _lock(file: BinaryIO) -> bool:
    """Whether the lock was had. Windows needs none, as it does not delete an open file."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


@contextmanager
def atomic_content(location: Location) -> Iterator[BinaryIO]:
    """As `atomic`, and gzipped if the name ends in `.gz`."""
    with atomic(location) as file:
        if str(as_path(location)).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as zipped:
                yield cast(BinaryIO, zipped)
        else:
            yield file


def scratch_folder(location: Location) -> Path | None:
    """Beside the output if that is a file: the system's folder may be small, or lie in memory."""
    path = as_path(location)
    return None if path is None or _is_direct(path) else Path(os.path.realpath(path)).parent


def _is_direct(path: Path) -> bool:
    return str(path).startswith(_DESCRIPTORS) or (path.exists() and not path.is_file())


def refuse_overwrite(output: Location, *inputs: Location) -> None:
    """Raises if `output` is one of `inputs`, under whatever name. `None` is a standard stream."""

    def identity(location: Location, descriptor: int) -> tuple[int, int] | None:
        target = as_path(location) or descriptor
        if not os.path.isfile(target):  # noqa: PTH113 (a Path cannot be a descriptor)
            return None
        status = os.stat(target)  # noqa: PTH116
        return status.st_dev, status.st_ino

    written = identity(output, 1)
    if written and any(identity(location, 0) == written for location in inputs):
        raise DepbootError(
            f"{as_path(output) or 'Standard output'} is also an input, and writing to it would "
            "destroy that. Choose another name for the output, outside any input folder."
        )
