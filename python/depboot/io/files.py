"""What one file holds, in whatever format: texts to be cut, or sentences."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import cast

from depboot.errors import DepbootError
from depboot.files.stream import GZIP, Chunk, Location, Progress, name_of, read_chunks, terminated
from depboot.formats import ConllFormat
from depboot.io import detection, tables, text
from depboot.io.conll import read_conll
from depboot.io.documents import Documents
from depboot.io.inputs import Input
from depboot.options.reading import ColumnReading
from depboot.treebank import Treebank
from depboot.treebank.origins import Ids, plain_ids

_SMALL_FILE = 1 << 16
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)


@dataclass(frozen=True)
class FileReader:
    options: ColumnReading
    block_bytes: int
    note: Callable[[str], None]
    lazy: bool
    """Whether most columns of CoNLL may never be looked at."""
    several: bool
    """Whether other files go into the same output, so that a row's number is no id."""
    text_ids: bool
    """Whether they are of other kinds, whose ids can share a column only as text."""

    def small_text(self, input: Input) -> Documents | None:
        """A short file of plain text, in one read. For any other, and any fault, `parts` is due."""
        location, size = input.location, input.size
        if size is None or size > min(_SMALL_FILE, self.block_bytes) or location is None:
            return None
        try:
            file = os.open(location, _READ_BYTES)
            try:
                data = os.read(file, size + 1)
            finally:
                os.close(file)
            if len(data) != size or data.startswith(GZIP):
                return None
            whole = data.decode(self.options["encoding"])
            is_text = self._is_text(location, whole.encode())
        except (OSError, UnicodeError, LookupError, DepbootError):
            return None
        return Documents([whole], [input.name], name_of(location), 1) if is_text else None

    def _is_text(self, location: Location, opening: bytes) -> bool:
        is_plain = detection.detect(location, self.options, opening) == "text"
        return is_plain and (self.several or not detection.names_rows(self.options))

    def parts(self, input: Input, progress: Progress | None) -> Iterator[Documents | Treebank]:
        location, source, options = input.location, name_of(input.location), self.options
        columns = tables.Columns(options["text_column"], options["id_column"])
        if binary := detection.binary_format(location, options):
            if binary == "parquet":
                return self._documents(tables.parquet_rows(location, columns, progress), input)
            rows = tables.excel_rows(location, columns, options["sheet"], self.note)
            return self._documents(rows, input)
        chunks = read_chunks(location, options["encoding"], self.block_bytes, progress)
        if not (opening := next(chunks, None)):
            return iter(
                [Documents([""], [input.name], source)] if self._is_text(location, b"") else []
            )
        format = detection.detect(location, options, opening[0])
        chunks = chain([opening], chunks)
        if format in ("csv", "tsv"):
            usual = "," if format == "csv" else "\t"
            return self._documents(tables.delimited_rows(chunks, source, columns, usual), input)
        if format == "jsonl":
            return self._documents(tables.jsonl_rows(chunks, source, columns), input)
        if detection.names_rows(options) and not self.several:
            raise DepbootError(
                f"--id-column and --sheet are for tables, but {source} is read as {format}. "
                "If it is a table, name its --text-column and its --format."
            )
        if format == "text":
            by_line = options["tokenized"] or options["presegmented"]
            return text.parts_of(chunks, source, input.name, by_line)
        return self._conll(chunks, source, cast(ConllFormat, format))

    def _conll(
        self, chunks: Iterable[Chunk], source: str, format: ConllFormat
    ) -> Iterator[Treebank]:
        pos, side = self.options["pos"], self.options["columns"]
        return read_conll(terminated(chunks), source, format, pos, side, self.lazy)

    def _documents(self, table: Iterable[tables.Rows], input: Input) -> Iterator[Documents]:
        source = name_of(input.location)
        for sheet, batches in groupby(table, lambda rows: rows.sheet):
            prefix = "".join(f"{name}:" for name in (self.several and input.name, sheet) if name)
            done = 0
            for texts, given, _ in batches:
                ids: Ids = range(done, done + len(texts)) if given is None else given
                if given is None and prefix:
                    ids = [f"{prefix}{number}" for number in ids]
                elif given is not None and self.text_ids:
                    ids = [None if one is None else str(one) for one in plain_ids(given)]
                done += len(texts)
                yield Documents(texts, ids, source)
