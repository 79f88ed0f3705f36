"""Writing a table with a row for each word, block by block."""

import io
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from depboot.errors import DepbootError
from depboot.formats import TableFormat
from depboot.treebank.layout import CONLLU
from depboot.treebank.series import pl
from depboot.treebank.table import WordTable

_FORMULA = r"^(?:'+[-+＋－]|'*(?:\s*[=@＝＠]|\s+[-+＋－]|[-+＋－](?s:.)))"
"""What a spreadsheet would compute, also behind apostrophes, so that the guard can be undone."""
_ROW_GROUP = 100_000


class TableWriter:
    is_table = True

    def __init__(self, file: BinaryIO, format: TableFormat, scratch: Path | None) -> None:
        self.file, self.format = file, format
        self.dropped: list[str] = []
        self.notes: list[str] = []
        # polars writes Parquet in one go, so the blocks wait in a file that has no name.
        self.spool = TemporaryFile(dir=scratch) if format == "parquet" else io.BytesIO()  # noqa: SIM115
        self._sizes: list[int] = []
        self._schema: pl.Schema | None = None
        self._sentences = 0

    def close(self) -> None:
        self.spool.close()

    def write(self, block: WordTable) -> None:
        """The first block settles the columns, even if it has no words."""
        rows = self._rows(block)
        self._sentences += len(block)
        for part in rows.iter_slices(_ROW_GROUP) if len(rows) else [rows]:
            self._write_rows(part)

    def _write_rows(self, rows: "pl.DataFrame") -> None:
        is_first, self._schema = self._schema is None, self._schema or rows.schema
        out = io.BytesIO()
        if self.format == "parquet":
            self._conformed(rows, self._schema).write_ipc_stream(out, compression="lz4")
            self._sizes.append(self.spool.write(out.getbuffer()))
            return
        rows = rows.with_columns(pl.col(pl.Binary).bin.encode("hex"))
        if self.format == "jsonl":
            rows.write_ndjson(out)
        else:
            separator = "," if self.format == "csv" else "\t"
            _guarded(rows).write_csv(out, separator=separator, include_header=is_first)
        self.file.write(out.getbuffer())

    def finish(self) -> None:
        if self._schema is None:
            self.write(WordTable.from_words([]))
        if self.format == "parquet":
            from polars.io.plugins import register_io_source

            assert self._schema
            blocks = register_io_source(self._spooled, schema=self._schema)
            blocks.sink_parquet(self.file, row_group_size=_ROW_GROUP)

    def _spooled(self, *pushed_down: object) -> Iterator["pl.DataFrame"]:
        self.spool.seek(0)
        for size in self._sizes:
            yield pl.read_ipc_stream(io.BytesIO(self.spool.read(size)))

    def _rows(self, block: WordTable) -> "pl.DataFrame":
        words = block.words
        document = words.get_column("document", default=None)
        known = document is not None and document.dtype != pl.Null
        blank = pl.lit(None, pl.Int64)
        return words.select(
            pl.col("document") if known else pl.lit(None, pl.String).alias("document"),
            pl.col("sentence") + self._sentences,
            *CONLLU.names,
            *(name if name in words else blank.alias(name) for name in ("start", "end")),
            *["confidence"] * ("confidence" in words),
        )

    @staticmethod
    def _conformed(rows: "pl.DataFrame", schema: "pl.Schema") -> "pl.DataFrame":
        """A Parquet column has one type, which the first ids have settled."""
        ids, kind = rows["document"], schema["document"]
        fits = ids.dtype == kind or kind == pl.String or ids.null_count() == len(ids)
        if fits or (ids.dtype.is_integer() and kind.is_integer()):
            cast = ids.cast(kind, strict=False)
            if cast.null_count() == ids.null_count():
                return rows.with_columns(cast)
        raise DepbootError(
            f"The first ids are of type {kind}, and later ones {ids.dtype}, but a Parquet column "
            "has one type. Give all ids the same type, or write .jsonl or .csv."
        )


def _guarded(rows: "pl.DataFrame") -> "pl.DataFrame":
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    texts = rows.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    return texts.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$0"))
