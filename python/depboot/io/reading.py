"""Reading any input, whole or in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from depboot.formats import Format, Pos, Side
from depboot.io import detection, tables, text
from depboot.io.conll import read_conll
from depboot.io.stream import Chunk, Location, Progress, name_of, read_chunks
from depboot.io.text import Segment
from depboot.treebank import Treebank

BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class Reader:
    """How to read; `read` describes the fields."""

    format: Format | None = None
    encoding: str = "utf-8"
    tokenized: bool = False
    presegmented: bool = False
    segment: Segment | None = None
    text_column: str = "text"
    pos: Pos = "coarse"
    columns: Side | None = None
    comments: bool = True
    """Whether sentences of tokenised text get a `sent_id` and a `text`."""
    lazy: bool = True
    """Whether most columns may never be looked at."""

    def blocks(self, path: Location, progress: Progress | None = None) -> Iterator[Treebank]:
        detection.check_format(self.format)
        source = name_of(path)
        if (self.format or detection.SUFFIXES.get(detection.suffix_of(path))) == "parquet":
            return self._rows(tables.parquet_chunks(path, self.text_column, progress), source)
        chunks = read_chunks(path, self.encoding, BLOCK_BYTES, progress)
        if not (opening := next(chunks, None)):
            return iter(())
        format = detection.detect(path, self.format, opening[0])
        chunks = chain([opening], chunks)
        if format == "jsonl":
            return self._rows(tables.jsonl_chunks(chunks, source, self.text_column), source)
        if format == "text" or format == "parquet":
            return self._text(chunks, source)
        return read_conll(chunks, source, format, self.pos, self.columns, self.lazy)

    def _rows(self, texts: Iterator[bytes], source: str) -> Iterator[Treebank]:
        blocks = self._text(((rows, 1) for rows in texts), source)
        return (replace(block, lines=None) for block in blocks)

    def _text(self, chunks: Iterator[Chunk], source: str) -> Iterator[Treebank]:
        if self.tokenized:
            return text.read_tokenized(chunks, source, comments=self.comments)
        return text.read_running(chunks, source, self.segment, presegmented=self.presegmented)


def read_blocks(
    path: Location,
    *,
    format: Format | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
    presegmented: bool = False,
    segment: Segment | None = None,
    text_column: str = "text",
    pos: Pos = "coarse",
    columns: Side | None = None,
    progress: Progress | None = None,
) -> Iterator[Treebank]:
    """As `read`, in blocks of whole sentences and a few megabytes, so that memory stays flat.

    `progress` is called with the fraction of the file that has been read.
    """
    reader = Reader(format, encoding, tokenized, presegmented, segment, text_column, pos, columns)
    return (block.within_limits() for block in reader.blocks(path, progress))


def read(
    path: Location,
    *,
    format: Format | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
    presegmented: bool = False,
    segment: Segment | None = None,
    text_column: str = "text",
    pos: Pos = "coarse",
    columns: Side | None = None,
) -> Treebank:
    """Reads a treebank or a text.

    Args:
        path: A file, which may be gzipped; `-` or `None` is standard input.
        format: Needed only where the file's name misleads.
        encoding: Any that Python knows.
        tokenized: Plain text holds one sentence a line, with spaces between words.
        presegmented: Plain text holds one sentence a line, as it was written.
        segment: Cuts running text into sentences and words, in place of the Unicode rules.
        text_column: Where JSON Lines and Parquet hold their text.
        pos: Whether the POS column of CoNLL-2009 becomes `upos` (coarse) or `xpos` (fine).
        columns: Which columns of CoNLL-2009 to use. By default the gold ones, unless blank.
    """
    reader = Reader(format, encoding, tokenized, presegmented, segment, text_column, pos, columns)
    whole = Treebank.concat(
        block.within_limits() for block in replace(reader, lazy=False).blocks(path)
    )
    return replace(whole, source=name_of(path))
