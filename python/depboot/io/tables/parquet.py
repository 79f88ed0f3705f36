"""Parquet, of which only the wanted columns are read."""

from collections.abc import Iterator

from depboot.errors import DepbootError
from depboot.files.stream import Location, Progress, as_path, name_of
from depboot.io.tables.columns import Columns, Rows, rows_of
from depboot.treebank.series import pl

_ROWS = 2_000


def parquet_rows(location: Location, columns: Columns, progress: Progress | None) -> Iterator[Rows]:
    path, source = as_path(location), name_of(location)
    if path is None:
        raise DepbootError("Parquet cannot be read from standard input. Name the file.")
    try:
        # polars takes no name that is not UTF-8.
        with path.open("rb") as file:
            table = pl.scan_parquet(file)
            text, id = _names(table.collect_schema(), columns, source)
            wanted = table.select(pl.col(text).alias("text"), pl.col(id or text).alias("id"))
            total, done = table.select(pl.len()).collect().item(), 0
            for batch in wanted.collect_batches(chunk_size=_ROWS):
                yield rows_of(batch["text"], None if id is None else batch["id"])
                done += len(batch)
                if progress:
                    progress(done / max(total, 1))
    except pl.exceptions.PolarsError as error:
        raise DepbootError(f"{source} is not a readable Parquet file ({error}).") from error


def _names(schema: "pl.Schema", columns: Columns, source: str) -> tuple[str, str | None]:
    texts = [
        n for n, kind in schema.items() if kind in (pl.String, pl.Categorical, pl.Enum, pl.Null)
    ]
    text = texts[Columns(columns.text, None).places(texts, source)[0]]
    ids = [name for name, kind in schema.items() if not kind.is_nested()]
    id = Columns(text, columns.id).places(ids, source)[1]
    return text, None if id is None else ids[id]
