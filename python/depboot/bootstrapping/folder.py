"""The run folder: finished stages are kept, so that a killed run continues where it stopped."""

import copy
import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import filelock

from depboot.errors import DepbootError
from depboot.io import atomic
from depboot.io.raw import files_in
from depboot.model import Model
from depboot.model import file as model_file
from depboot.model.context import Encoder
from depboot.treebank import Treebank

FORMAT = 1
RESULTS, REPORT = "results.json", "report.html"
MODELS = ("model", "baseline", "fast", "teacher")
_OUTPUTS = (RESULTS, REPORT, *(f"{name}.depboot" for name in MODELS))
_SETTINGS, _LOCK = "settings.json", ".lock"
_CHECKSUM_BYTES = 32
_FREE_TO_CHANGE = {"budget", "spec"}
"""Stages that depend on these say so in their names, so the other stages stay good."""

T = TypeVar("T")


def digest(thing: Any) -> Any:
    """What identifies an input by its content, ready for JSON."""
    if thing is None or isinstance(thing, bool | int | float):
        return thing
    if isinstance(thing, list | tuple):
        return [digest(item) for item in thing]
    if isinstance(thing, Treebank):
        return digest(thing.to_corpus())
    if isinstance(thing, Model):
        return hashlib.sha256(model_file.to_bytes(thing)).hexdigest()
    if hasattr(thing, "to_bytes"):
        return hashlib.sha256(thing.to_bytes()).hexdigest()
    if is_dataclass(thing) and not isinstance(thing, type):
        return asdict(thing)
    if Path(thing).is_dir():
        return digest(files_in(Path(thing)))
    if str(thing) == "-" or (Path(thing).exists() and not Path(thing).is_file()):
        # A pipe can be read only once, so it never counts as seen before.
        return uuid.uuid4().hex
    with Path(thing).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class _Start:
    """Clearing what an earlier run left is put off, so that bad input destroys nothing."""

    clear: Callable[[], None] | None = None
    stale: bool = False
    """Whether the stages on disk are another run's."""


class Folder:
    """Where stages are kept. One without a path keeps nothing."""

    def __init__(
        self,
        path: Path | None = None,
        encoder: Encoder | None = None,
        start: _Start | None = None,
        *,
        finished: bool = False,
    ) -> None:
        self.path, self.finished = path, finished
        self._encoder, self._start = encoder, start or _Start()
        self._lasting: set[str] = set()
        self._prefix = ""

    def begin(self) -> None:
        """Clears away the earlier run. Storing a stage does so too."""
        if self._start.clear:
            self._start.clear()
            self._start.clear, self._start.stale = None, False

    def within(self, name: str) -> "Folder":
        """The same folder, for work whose stages have the same names as other work's."""
        inner = copy.copy(self)
        inner._prefix += f"{name}-"
        return inner

    def stage(self, name: str, kind: type[T], work: Callable[[], T], *, lasting: bool = False) -> T:
        """The result of `work`, done now or by an earlier run with the same settings.

        Args:
            kind: `Model`, `dict`, or a class of the native core.
            lasting: Keep it even after the run, because it took long.
        """
        if self.path is None:
            return work()
        path = self._file(name)
        if lasting:
            self._lasting.add(path.name)
        if (data := self.stored(name)) is not None:
            result: T = self._decode(kind, data)
            return result
        result = work()
        data = _encode(result)
        self.begin()
        with atomic(path) as file:
            file.writelines([hashlib.sha256(data).digest(), data])
        return result

    def stored(self, name: str) -> bytes | None:
        """What an earlier run kept of a stage, if that is whole."""
        if self.path is None or self._start.stale or not (path := self._file(name)).exists():
            return None
        stored = path.read_bytes()
        checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return data if hashlib.sha256(data).digest() == checksum else None

    def _file(self, name: str) -> Path:
        return Path(self.path or "", "work", f"{self._prefix}{name}.stage")

    def _decode(self, kind: Any, data: bytes) -> Any:
        if kind is Model:
            return model_file.from_bytes(data, encoder=self._encoder)
        return json.loads(data) if kind is dict else kind.from_bytes(data)

    def tidy(self) -> None:
        """Removes the stages that a finished run no longer needs."""
        for path in (self.path / "work").iterdir() if self.path else ():
            if path.suffix == ".stage" and path.name not in self._lasting:
                path.unlink()


def _encode(result: Any) -> bytes:
    if isinstance(result, Model):
        return model_file.to_bytes(result)
    return json.dumps(result).encode() if isinstance(result, dict) else bytes(result.to_bytes())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Makes the folder, and keeps other runs out of it."""
    if path.exists() and not path.is_dir():
        raise DepbootError(f"{path} is a file, and the output is a folder. Choose another name.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / _LOCK, timeout=0).acquire()
    except filelock.Timeout:
        raise DepbootError(
            f"Another run is using {path}. Wait for it, or choose another."
        ) from None
    with lock:
        yield


@contextmanager
def open_folder(
    location: str | os.PathLike[str] | None,
    settings: Mapping[str, Any],
    *,
    overwrite: bool,
    encoder: Encoder | None = None,
    more: Sequence[str] = (),
) -> Iterator[Folder]:
    """A folder whose stages and results, if it has any, come from these very settings.

    Args:
        more: The names of results that `bootstrap` does not write.
    """
    if location is None:
        yield Folder()
        return
    path = Path(location)
    work, record = path / "work", path / "work" / _SETTINGS
    ours = json.loads(json.dumps({"format": FORMAT, **settings}))
    with locked(path):
        theirs = {}
        with suppress(FileNotFoundError, ValueError):
            theirs = json.loads(record.read_bytes())
        changed = [name for name in ours if name not in theirs or ours[name] != theirs[name]]
        outputs = [path / name for name in (*_OUTPUTS, *more) if (path / name).exists()]
        if changed and outputs and not overwrite:
            reason = f" with another {', '.join(changed)}" if theirs else ""
            raise DepbootError(
                f"{path} holds a finished run{reason}. Choose another folder, or add --overwrite."
            )
        stale = not set(changed) <= _FREE_TO_CHANGE

        def begin() -> None:
            work.mkdir(exist_ok=True)
            drafts = [*work.glob(".*.part"), *path.glob(".*.part")]
            for file in [*outputs, *drafts, *(work.glob("*.stage") if stale else ())]:
                file.unlink()
            with atomic(record) as out:
                out.write(json.dumps(ours, indent=1).encode())

        finished = (path / RESULTS).exists() and not overwrite
        yield Folder(path, encoder, _Start(begin, stale), finished=finished)
