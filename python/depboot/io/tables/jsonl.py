"""JSON Lines. Python reads them, as polars names no line and would settle each column's type."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from depboot.files.stream import Chunk, decode, fault
from depboot.io.tables.columns import Columns, Rows, places_of

# pandas marks a missing value as NaN, and Python writes that into JSON.
_decode = json.JSONDecoder(parse_constant=lambda name: None).decode
_TEXTS, _IDS = (str, type(None)), (str, int, float, type(None))


def jsonl_rows(chunks: Iterable[Chunk], source: str, columns: Columns) -> Iterator[Rows]:
    for data, first_line in chunks:
        texts, ids = [], []
        for number, line in enumerate(decode(data, source, first_line).split("\n"), first_line):
            if not (line := line.strip("\ufeff \t\r")):
                continue
            try:
                row = _decode(line)
                texts.append(_value(row, columns.text, _TEXTS, columns) or "")
                if columns.id is not None:
                    ids.append(_value(row, columns.id, _IDS, columns))
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise fault(source, number, f"each line must be a JSON object ({cause}).") from None
            except LookupError as error:
                raise fault(source, number, str(error)) from None
        if texts:
            yield Rows(_whole(texts), None if columns.id is None else _whole(ids))


def _value(row: Any, name: str, kinds: tuple[type, ...], columns: Columns) -> Any:
    row = row if isinstance(row, dict) else {}
    if isinstance(value := row.get(name, ...), kinds):
        return value
    usable = [key for key, value in row.items() if isinstance(value, kinds)]
    if len(found := places_of(name, usable)) != 1:
        raise LookupError(columns.missing(name, usable))
    return row[usable[found[0]]]


def _whole(values: list[Any]) -> list[Any]:
    """JSON can spell half of a surrogate pair, which is no character."""
    return [
        one.encode(errors="replace").decode() if isinstance(one, str) and not one.isascii() else one
        for one in values
    ]
