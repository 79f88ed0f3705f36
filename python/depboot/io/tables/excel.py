"""Workbooks of Excel and LibreOffice, which polars reads whole."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import cast

from depboot.errors import DepbootError
from depboot.files.stream import Location, name_of, open_input
from depboot.io.tables.columns import TITLE_ROWS, Columns, Rows, likely_header, rows_of
from depboot.treebank.series import pl

# They would print a warning for each blank column and each chart.
for _library in ("fastexcel", "calamine"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def excel_rows(
    location: Location, columns: Columns, sheet: str | None, note: Callable[[str], None]
) -> Iterator[Rows]:
    """The rows of `sheet`, or of every sheet that has the text column."""
    source = name_of(location)
    if not find_spec("fastexcel"):
        raise DepbootError(
            f"{source}: workbooks need depboot's extra `documents`. In its source folder, run "
            "pip install '.[documents]', or save the sheet as CSV."
        )
    from fastexcel import FastExcelError

    with open_input(location) as file:
        data = file.read()
    try:
        yield from _read(data, source, columns, sheet, note)
    except (FastExcelError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise DepbootError(
            f"{source} is not a readable workbook ({cause}). Save it again, without a password."
        ) from error


def _read(
    data: bytes, source: str, columns: Columns, chosen: str | None, note: Callable[[str], None]
) -> Iterator[Rows]:
    read = partial(
        pl.read_excel,
        data,
        has_header=False,
        drop_empty_rows=False,
        drop_empty_cols=False,
        raise_if_empty=False,
    )
    # Unless told how many rows to skip, the reader starts at the first that is filled.
    texts = read(sheet_id=0, infer_schema_length=0, read_options={"skip_rows": 0})
    sheets = cast(dict[str, "pl.DataFrame"], texts)
    if chosen is not None and chosen not in sheets:
        raise DepbootError(f"{source}: there is no sheet {chosen!r} (found: {', '.join(sheets)}).")
    tops = {
        name: [[cell or "" for cell in row] for row in cells.head(TITLE_ROWS + 1).rows()]
        for name, cells in sheets.items()
        if chosen in (None, name) and len(cells)
    }
    headers = {name: at for name in tops if (at := columns.header_row(tops[name])) is not None}
    if tops and not headers:
        present = (cell for rows in tops.values() for cell in likely_header(rows))
        raise DepbootError(f"{source}: {columns.missing(columns.text, present)}")
    if others := [name for name in tops if name not in headers]:
        note(
            f"{source}: sheets without a column {columns.text!r} are left out: {', '.join(others)}."
        )
    for name, at in headers.items():
        text, id = columns.places(tops[name][at], f"{source}, sheet {name}")
        cells, ids = sheets[name][at + 1 :], None
        if id is not None:
            ids = cells.to_series(id)
            if ids.null_count() < len(ids):
                # Without its header, a column of numbers or dates is read as such.
                below = {"skip_rows": at + 1}
                typed = read(sheet_name=name, infer_schema_length=None, read_options=below)
                ids = typed.to_series(id)
        yield rows_of(cells.to_series(text), ids, name if len(headers) > 1 else None)
