"""The text column of a JSON Lines or Parquet file, as plain text with rows for paragraphs."""

import json
from collections.abc import Iterable, Iterator

from depboot.errors import DepbootError
from depboot.files.stream import Chunk, Location, Progress, as_path, decode, fault
from depboot.treebank.series import pl

_ROWS = 2_000


def _as_text(documents: Iterable[str | None]) -> bytes:
    # JSON can spell half of a surrogate pair, which is no character.
    return "".join(f"{text}\n\n" for text in documents if text).encode(errors="replace")


def _no_column(column: str, present: Iterable[str]) -> str:
    names = ", ".join(present) or "none"
    return f"there is no text column {column!r}. Name one with --text-column (found: {names})."


def jsonl_chunks(chunks: Iterable[Chunk], source: str, column: str) -> Iterator[bytes]:
    for data, first_line in chunks:
        documents = []
        for number, line in enumerate(decode(data, source, first_line).split("\n"), first_line):
            if not (line := line.strip("\ufeff \t\r")):
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise fault(source, number, f"each line must be a JSON object ({cause}).") from None
            row = row if isinstance(row, dict) else {}
            if not isinstance(row.get(column, False), str | None):
                texts = [name for name, value in row.items() if isinstance(value, str)]
                raise fault(source, number, _no_column(column, texts))
            documents.append(row[column])
        if text := _as_text(documents):
            yield text


def parquet_chunks(location: Location, column: str, progress: Progress | None) -> Iterator[bytes]:
    path = as_path(location)
    if path is None:
        raise DepbootError("Parquet cannot be read from standard input. Name the file.")
    try:
        # polars takes no name that is not UTF-8.
        with path.open("rb") as file:
            table = pl.scan_parquet(file)
            texts = [
                name
                for name, kind in table.collect_schema().items()
                if kind in (pl.String, pl.Categorical, pl.Enum)
            ]
            if column not in texts:
                raise DepbootError(f"{path}: {_no_column(column, texts)}")
            total, done = table.select(pl.len()).collect().item(), 0
            for batch in table.select(column).collect_batches(chunk_size=_ROWS):
                if text := _as_text(batch.to_series()):
                    yield text
                done += len(batch)
                if progress:
                    progress(done / max(total, 1))
    except pl.exceptions.PolarsError as error:
        raise DepbootError(f"{path} is not a readable Parquet file ({error}).") from error
