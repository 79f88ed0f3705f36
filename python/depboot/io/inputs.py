"""The files that a command was given, with each folder's in its place, and what each is called."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from depboot.files.folders import size_of, walk
from depboot.files.stream import Drained, Location, as_path
from depboot.treebank import Treebank

RawSource: TypeAlias = str | os.PathLike[str] | Treebank

_STDIN = "stdin"


class Input(NamedTuple):
    location: Location
    name: str
    """Its id as a document."""
    size: int | None
    """In bytes, of a regular file. Anything else may be readable only once."""

    def require(self) -> None:
        """Raises if it is missing."""
        if not isinstance(self.location, Drained) and (path := as_path(self.location)):
            path.stat()


def listed(sources: RawSource | Iterable[RawSource]) -> list[RawSource]:
    return [sources] if isinstance(sources, str | os.PathLike | Treebank) else list(sources)


def single(location: Location) -> Input:
    path = as_path(location)
    if path is None:
        return Input(location, _STDIN, None)
    if isinstance(location, Drained):
        return Input(location, path.name, None)
    return Input(os.fspath(path), _printable(path.name), size_of(path))


def gather(sources: Iterable[Location | Treebank]) -> list[Input | Treebank]:
    """A file goes by its name, or its path within its folder. If two clash, all go by path."""
    found: list[Input | Treebank] = []
    for source in sources:
        if isinstance(source, Treebank):
            found.append(source)
        elif (path := as_path(source)) and path.is_dir():
            found += [Input(file, _printable(name), size) for file, name, size in walk(path)]
        else:
            found.append(single(source))
    names = Counter(one.name for one in found if isinstance(one, Input))
    if max(names.values(), default=0) < 2:
        return found
    return [_by_path(one) if isinstance(one, Input) else one for one in found]


def same_size_as(output: Location, inputs: Iterable[Input | Treebank]) -> list[Location]:
    """The inputs that may be the same file as `output`. Their sizes rule out nearly all."""
    size = single(output).size
    files = (one for one in inputs if isinstance(one, Input))
    return [one.location for one in files if size is None or one.size in (size, None)]


def _by_path(input: Input) -> Input:
    path = as_path(input.location)
    return input._replace(name=_printable(path.as_posix())) if path else input


def _printable(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
