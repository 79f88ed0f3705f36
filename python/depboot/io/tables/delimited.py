"""CSV and TSV, as spreadsheets, programs and people write them.

polars reads the rows. It reports no lines, and takes a stray quote for the start of a long field,
so each chunk is first matched against the grammar of a row, which also shows where to cut it.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from depboot import limits
from depboot.errors import DepbootError
from depboot.files.stream import BOM, Chunk, count_lines, decode, fault, terminated
from depboot.io.tables.columns import TITLE_ROWS, Columns, Rows, likely_header, rows_of
from depboot.treebank.series import pl

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
"""A table of one column has none, and its texts may hold any of the others."""
_DECLARED = re.compile(rb'"?sep=.?"?\r?\n')
_OLD_MAC = re.compile(rb"[^\r\n]*\r+[^\r\n]")
_QUOTED = rb'"(?:[^"]++|"")*+"'
_UNCLOSED = rb'"(?:[^"]++|"")*+\Z'


@dataclass(frozen=True)
class _Dialect:
    separator: str
    width: int
    text: int
    id: int | None
    quoted: bool = True
    """Whether quotes enclose fields, or are characters like any other."""

    def whole_rows(self, data: bytes) -> int:
        """How many bytes of well-formed rows `data` starts with. Empty fields may be left over."""
        separator, field = self._patterns()
        counts = max(self.text, self.id or 0), self.width - 1
        row = rb"%s(?:%s%s){%d,%d}+%s*+" % (field, separator, field, *counts, separator)
        match = re.match(rb"(?:(?:%s|[ \t%s]*+)\r?\n)*+" % (row, separator), data)
        return match.end() if match else 0

    def is_unclosed(self, row: bytes) -> bool:
        """Whether the row runs into a quoted field that has no end yet."""
        separator, field = self._patterns()
        return self.quoted and bool(re.match(rb"(?:%s%s)*+%s" % (field, separator, _UNCLOSED), row))

    def cause(self, row: bytes) -> str:
        separator, field = self._patterns()
        if not re.match(rb"%s(?:%s%s)*+\r?\n" % (field, separator, field), row):
            return 'a quote is out of place. Put that field in quotes, and write its own as "".'
        return (
            f"this row does not have the header's {self.width} fields. A text that holds "
            f"{self.separator!r} or a line break must stand in quotes."
        )

    def _patterns(self) -> tuple[bytes, bytes]:
        separator = re.escape(self.separator.encode())
        if self.quoted:
            return separator, rb'(?:%s|[^"\n%s]*+)' % (_QUOTED, separator)
        # Without quoting, tabs still part fields safely. Commas may be inside a quoted one.
        return separator, rb"%s[^\n%s]*+" % (b'(?! *")' * (self.separator in ",;"), separator)

    def read(self, data: bytes) -> Rows:
        # This header also keeps polars from taking the first bytes for a sign of compression.
        header = self.separator.join(map(str, range(self.width))).encode() + b"\n"
        table = pl.read_csv(
            header + data,
            columns=sorted({str(self.text), str(self.text if self.id is None else self.id)}),
            separator=self.separator,
            quote_char='"' if self.quoted else None,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
        return rows_of(table[str(self.text)], None if self.id is None else table[str(self.id)])


def delimited_rows(
    chunks: Iterable[Chunk], source: str, columns: Columns, usual: str
) -> Iterator[Rows]:
    """`usual` is the separator to try first. The header shows which one the file has."""
    chunks = _with_line_feeds(iter(chunks))
    opening = b""
    for data, _ in chunks:
        if count_lines(opening := opening + data) > TITLE_ROWS + 1:
            break
    dialect, start = _read_header(opening, source, columns, usual)
    pending, line, has_quotes = b"", 1 + count_lines(opening[:start]), False
    for data in chain([opening[start:]], (data for data, _ in chunks)):
        decode(pending := pending + data, source, line)
        end = dialect.whole_rows(pending)
        if not has_quotes and b'"' in pending and not _goes_on(dialect, pending[end:]):
            # The first quotes break the rules of quoting, so they may be mere characters.
            plain = replace(dialect, quoted=False)
            if plain.whole_rows(pending) == len(pending):
                dialect, end = plain, len(pending)
        has_quotes = has_quotes or b'"' in pending[:end]
        rows, pending = pending[:end], pending[end:]
        line += count_lines(rows)
        if not _goes_on(dialect, pending):
            raise fault(source, line, dialect.cause(pending))
        if rows:
            yield dialect.read(rows)
    if pending:
        plain = replace(dialect, quoted=False)
        if has_quotes or plain.whole_rows(pending) < len(pending):
            raise fault(source, line, dialect.cause(pending))
        yield plain.read(pending)


def _goes_on(dialect: _Dialect, rest: bytes) -> bool:
    """Whether the next chunk may complete what follows the whole rows."""
    return not rest or (len(rest) < limits.LINE_BYTES and dialect.is_unclosed(rest))


def _with_line_feeds(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Excel for the Mac long ended lines with a carriage return alone."""
    first, line = next(chunks)
    chunks = chain([(first.removeprefix(BOM), line)], chunks)
    if _OLD_MAC.match(first):
        chunks = ((data.replace(b"\r", b"\n"), line) for data, line in chunks)
    return terminated(chunks)


def _read_header(opening: bytes, source: str, columns: Columns, usual: str) -> tuple[_Dialect, int]:
    """The dialect, and where the rows start."""
    skipped = declared.end() if (declared := _DECLARED.match(opening)) else 0
    lines = decode(opening, source, 1)[skipped:].split("\n", TITLE_ROWS + 1)[:-1]
    headers = []
    for separator in dict.fromkeys(usual + SEPARATORS):
        rows, ends = _first_rows(lines, separator)
        headers.append(likely_header(rows))
        if (at := columns.header_row(rows)) is None:
            continue
        text, id = columns.places(rows[at], source)
        start = skipped + sum(len(line.encode()) + 1 for line in lines[: ends[at]])
        width = len(rows[at])
        return _Dialect(separator if width > 1 else _NO_SEPARATOR, width, text, id), start
    widest = max(headers, key=len)
    raise DepbootError(f"{source}: {columns.missing(columns.text, widest)}")


def _first_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The cells of each, and the number of its last line."""
    rows, ends = [], []
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator)
    # A cell that is too long for the csv module is in no header.
    with suppress(csv.Error):
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends
