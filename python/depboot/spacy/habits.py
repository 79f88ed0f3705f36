"""What spaCy expects of a tokenizer and of a component alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from operator import length_hint
from pathlib import Path
from typing import Any, Self, TypeVar

from depboot.options.training import PathLike

T = TypeVar("T")

_BATCH_LENGTH = 200_000
"""In characters or tokens. A thousand books at once would only fill the memory."""


class Stored(ABC):
    @abstractmethod
    def to_bytes(self, **_: Any) -> bytes: ...

    @abstractmethod
    def from_bytes(self, data: bytes, **_: Any) -> Self: ...

    def to_disk(self, path: PathLike, **_: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: PathLike, **_: Any) -> Self:
        return self.from_bytes(Path(path).read_bytes())


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    batch, length = [], 0
    for item in items:
        batch.append(item)
        length += length_hint(item)
        if len(batch) >= size or length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
