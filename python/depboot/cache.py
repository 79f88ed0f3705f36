"""The one cache. A stage's key is a digest of what it depends on, so no entry can be stale."""

import hashlib
import json
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from depboot._native import __version__
from depboot.files import atomic
from depboot.files.folders import STAGE_HEADER, is_stage
from depboot.files.output import remove_abandoned_drafts
from depboot.options.declare import plain
from depboot.treebank import Treebank

T = TypeVar("T")

_digests = WeakKeyDictionary[object, str]()


def digest(thing: Any, own_code: Callable[[object], str | None]) -> str:
    """Identifies data by its content, and depboot's classes and dataclasses by name and fields.

    Anything else is the user's own code, which may have changed in ways that cannot be seen.
    """

    def describe(part: Any) -> Any:
        if isinstance(part, Mapping):
            return dict(part)
        if plain(part) is not part:
            return plain(part)
        kind = part if isinstance(part, type) else type(part)
        if not kind.__module__.startswith("depboot."):
            return own_code(part)
        if part is kind:
            return kind.__qualname__
        if isinstance(part, Treebank) or not is_dataclass(part):
            if part not in _digests:
                data = part.to_conllu().encode() if isinstance(part, Treebank) else part.to_bytes()
                _digests[part] = hashlib.sha256(data).hexdigest()
            return _digests[part]
        return [kind, *(getattr(part, field.name) for field in fields(part) if field.compare)]

    return hashlib.sha256(json.dumps(thing, default=describe).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Codec(Generic[T]):
    """How a result is kept on disk."""

    dump: Callable[[T], bytes]
    load: Callable[[bytes], T]

    @staticmethod
    def native(kind: type[T]) -> "Codec[T]":
        stored: Any = kind
        return Codec(stored.to_bytes, stored.from_bytes)


JSON = Codec[Any](lambda value: json.dumps(value).encode(), json.loads)


class Cache:
    """Keeps results in memory for later stages, and in a folder for a run that continues."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._memory: dict[str, Any] = {}
        self._recent: set[str] = set()
        self._lasting: dict[str, bool] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._own_code: dict[int, tuple[object, str]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker of a cluster may not see this machine's files.
        return Cache, ()

    def key(self, *inputs: Any) -> str:
        """The user's own code counts as the same only within one run."""

        def token(code: object) -> str:
            return self._own_code.setdefault(id(code), (code, uuid.uuid4().hex))[1]

        return digest([__version__, *inputs], token)

    def get(
        self,
        key: str,
        work: Callable[[], T],
        codec: Codec[T] | None = None,
        *,
        shared: bool = True,
        lasting: bool = False,
    ) -> T:
        """The result of `work`, done now or earlier.

        Args:
            codec: Without one, nothing is written.
            shared: Later stages ask for it too, so it stays in memory.
            lasting: It stays on disk after the run, because it took long.
        """
        self._recent.add(key)
        with self._locks.setdefault(key, threading.Lock()):
            result: T | None = self._memory.get(key)
            if result is None and codec:
                result = self.read(key, codec, lasting=lasting)
            if result is None:
                result = work()
                if codec:
                    self.write(key, codec, result)
            if shared:
                self._memory[key] = result
        return result

    def read(self, key: str, codec: Codec[T], *, lasting: bool = False) -> T | None:
        """What is on disk, if that is whole."""
        self._lasting[key] = lasting or self._lasting.get(key, False)
        if self._folder is None or not (path := self._folder / f"{key}.stage").is_file():
            return None
        stored, start = path.read_bytes(), len(_header(b""))
        return codec.load(data) if stored[:start] == _header(data := stored[start:]) else None

    def write(self, key: str, codec: Codec[T], result: T) -> None:
        if self._folder is not None:
            self._folder.mkdir(exist_ok=True)
            with atomic(self._folder / f"{key}.stage") as file:
                file.writelines([_header(data := codec.dump(result)), data])

    def forget_idle(self) -> None:
        """Frees the memory of all that has not been asked for since the last call."""
        recent, self._recent = self._recent, set()
        self._memory = {key: value for key, value in list(self._memory.items()) if key in recent}

    def tidy(self, *, keep_used: bool = False) -> None:
        """Removes our files, but for this run's lasting stages or, on request, all of its own."""
        if self._folder is None:
            return
        kept = {key for key, lasting in self._lasting.items() if lasting or keep_used}
        for path in self._folder.glob("*.stage"):
            if path.stem not in kept and is_stage(path):
                path.unlink()
        remove_abandoned_drafts(self._folder, "[0-9a-f]" * 32 + ".stage")


def _header(data: bytes) -> bytes:
    return STAGE_HEADER + hashlib.sha256(data).digest()
