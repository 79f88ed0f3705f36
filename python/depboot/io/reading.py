"""Reading any input, whole or in blocks."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias, Unpack

from depboot.errors import DepbootError
from depboot.files import names
from depboot.files.stream import Chunk, Location, Progress, name_of, read_chunks, terminated
from depboot.io import detection, tables, text
from depboot.io.conll import read_conll
from depboot.io.text import Segment
from depboot.options.declare import pick, takes
from depboot.options.reading import ColumnReading, Reading
from depboot.treebank import Treebank

BLOCK_BYTES = 4 << 20

Trees: TypeAlias = Treebank | str | os.PathLike[str]


@dataclass(frozen=True)
class Reader:
    options: Reading
    segment: Segment | None = None
    comments: bool = True
    """Whether sentences of tokenised text get a `sent_id` and a `text`."""
    lazy: bool = True
    """Whether most columns may never be looked at."""

    def blocks(self, path: Location, progress: Progress | None = None) -> Iterator[Treebank]:
        source, options = name_of(path), pick(ColumnReading, self.options)
        column = options["text_column"]
        if (options["format"] or names.SUFFIXES.get(names.suffix_of(path))) == "parquet":
            return self._rows(tables.parquet_chunks(path, column, progress), source)
        chunks = read_chunks(path, options["encoding"], BLOCK_BYTES, progress)
        if not (opening := next(chunks, None)):
            return iter(())
        format = detection.detect(path, options["format"], opening[0])
        chunks = chain([opening], chunks)
        if format == "text" or format == "parquet":
            return self._text(chunks, source)
        chunks = terminated(chunks)
        if format == "jsonl":
            return self._rows(tables.jsonl_chunks(chunks, source, column), source)
        return read_conll(chunks, source, format, options["pos"], options["columns"], self.lazy)

    def _rows(self, texts: Iterator[bytes], source: str) -> Iterator[Treebank]:
        blocks = self._text(((rows, 1) for rows in texts), source)
        return (replace(block, lines=None) for block in blocks)

    def _text(self, chunks: Iterator[Chunk], source: str) -> Iterator[Treebank]:
        if self.options["tokenized"]:
            return text.read_tokenized(chunks, source, comments=self.comments)
        presegmented = self.options["presegmented"]
        return text.read_running(chunks, source, self.segment, presegmented=presegmented)


@takes
def read_blocks(
    path: Location,
    *,
    segment: Segment | None = None,
    progress: Progress | None = None,
    **options: Unpack[ColumnReading],
) -> Iterator[Treebank]:
    """As `read`, in blocks of whole sentences and a few megabytes, so that memory stays flat.

    Args:
        progress: Is called with the fraction of the file that has been read.
    """
    return map(Treebank.within_limits, Reader(options, segment).blocks(path, progress))


@takes
def read(
    path: Location, *, segment: Segment | None = None, **options: Unpack[ColumnReading]
) -> Treebank:
    """Reads a treebank or a text.

    Args:
        path: A file, which may be gzipped; `-` or `None` is standard input.
        segment: Cuts running text into sentences and words, in place of the Unicode rules.
    """
    blocks = Reader(options, segment, lazy=False).blocks(path)
    return replace(Treebank.concat(map(Treebank.within_limits, blocks)), source=name_of(path))


def as_treebank(trees: Trees) -> Treebank:
    treebank = trees if isinstance(trees, Treebank) else read(trees)
    if not len(treebank):
        raise DepbootError(f"{treebank.source} holds no sentences.")
    return treebank
