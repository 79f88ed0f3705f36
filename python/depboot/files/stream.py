"""A file, gzipped or not, or standard input, as chunks of whole lines in UTF-8."""

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import numpy as np

from depboot import limits
from depboot.errors import DepbootError

Location: TypeAlias = str | os.PathLike[str] | None
"""A path. `None` and `-` stand for standard input or output."""
Progress: TypeAlias = Callable[[float], None]
Chunk: TypeAlias = tuple[bytes, int]
"""Whole lines, and the number of the first."""

BOM = codecs.BOM_UTF8
GZIP = b"\x1f\x8b"


def as_path(location: Location) -> Path | None:
    return None if location is None or os.fspath(location) == "-" else Path(location).expanduser()


def name_of(location: Location) -> str:
    """For messages and reports, which cannot hold the bytes of a name that is not UTF-8."""
    if isinstance(location, str) and location.isascii() and location[:1] not in "-~.":
        return location
    return os.fsencode(as_path(location) or "standard input").decode(errors="backslashreplace")


@dataclass(frozen=True)
class Drained:
    """What a pipe held, to be read more than once under the pipe's name."""

    name: str
    data: bytes

    def __fspath__(self) -> str:
        return self.name


def open_input(location: Location) -> AbstractContextManager[BinaryIO]:
    if isinstance(location, Drained):
        return io.BytesIO(location.data)
    path = as_path(location)
    return nullcontext(sys.stdin.buffer) if path is None else path.open("rb")


def fault(source: str, line: int, message: str) -> DepbootError:
    return DepbootError(f"{source}, line {line}: {message}")


class EncodingError(DepbootError):
    """Bytes that are no text in the encoding that was assumed."""


def encoding_fault(source: str, line: int, encoding: str = "UTF-8") -> EncodingError:
    return EncodingError(
        f"{source}, line {line}: this is not {encoding} text. Save the file as UTF-8, or name its "
        "encoding with --encoding (for example utf-16, cp1252 or latin-1)."
    )


def decode(data: bytes, source: str, first_line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise encoding_fault(source, first_line + data.count(b"\n", 0, error.start)) from None


def read_chunks(
    location: Location, encoding: str, size: int, progress: Progress | None = None
) -> Iterator[Chunk]:
    """Chunks of about `size` bytes that end where a line does. UTF-8 is passed on unchecked."""
    # Freeing one large block tells glibc to keep such blocks, instead of having the kernel clear
    # fresh pages for every chunk, which takes a sixth of the time.
    bytes(30 << 20)
    source, pending, line = name_of(location), b"", 1
    for chunk in _transcode(_read_bytes(location, size, progress), encoding, source):
        end = chunk.rfind(b"\n") + 1
        if len(pending) + (chunk.find(b"\n") if end else len(chunk)) > limits.LINE_BYTES:
            megabytes = limits.LINE_BYTES // 10**6
            raise fault(source, line, f"the line is over the limit of {megabytes} MB. Split it.")
        if end:
            yield b"".join((pending, memoryview(chunk)[:end])), line
            pending, line = chunk[end:], line + count_lines(chunk)
        else:
            pending += chunk
    if pending:
        yield pending, line


def terminated(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """With a line feed after a last line that lacks it."""
    return ((data if data.endswith(b"\n") else data + b"\n", line) for data, line in chunks)


def read_lines(location: Location, encoding: str) -> Iterator[tuple[int, str]]:
    """The number and text of each line that is not blank, without marks or padding at its ends."""
    source = name_of(location)
    for chunk, first in read_chunks(location, encoding, 1 << 20):
        lines = decode(chunk, source, first).split("\n")
        for number, line in enumerate(lines, first):
            if text := line.lstrip("\ufeff").rstrip(" \t\r"):
                yield number, text


def count_lines(data: bytes) -> int:
    """As `data.count`, which is several times slower."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def regroup(chunks: Iterable[Chunk], cut: Callable[[bytes], int]) -> Iterator[Chunk]:
    """Chunks that end where `cut` says, which is 0 for nowhere yet."""
    pending = b""
    for (data, line), (following, _) in pairwise(chain(chunks, [(b"", 0)])):
        line -= count_lines(pending)
        pending += data
        if end := cut(pending) if following else len(pending):
            piece, pending = pending[:end], pending[end:]
            yield piece, line


def _read_bytes(location: Location, size: int, progress: Progress | None) -> Iterator[bytes]:
    path = as_path(location)
    with ExitStack() as stack:
        file = stack.enter_context(open_input(location))
        if not hasattr(file, "peek"):
            file = io.BufferedReader(cast(io.RawIOBase, file))
        zipped = cast(io.BufferedReader, file).peek(2).startswith(GZIP)
        content = stack.enter_context(gzip.open(file)) if zipped else file
        total = path.stat().st_size if path and stat.S_ISREG(path.stat().st_mode) else 0
        try:
            while chunk := content.read(size):
                yield chunk
                if progress and total:
                    progress(file.tell() / total)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DepbootError(
                f"{name_of(location)}: the gzip data is cut short or damaged ({error}). "
                "Copy or compress the file again."
            ) from error


def _transcode(chunks: Iterator[bytes], encoding: str, source: str) -> Iterator[bytes]:
    try:
        "".encode(encoding)
    except LookupError:
        raise DepbootError(
            f"There is no encoding {encoding!r}. Common ones are utf-8, utf-16, cp1252 and latin-1."
        ) from None
    if codecs.lookup(encoding).name == "utf-8":
        yield from chunks
        return
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text.encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise encoding_fault(source, line, encoding) from None
