"""Tables for the terminal, in which no text is taken for markup."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from depboot.report.text import printable

Cell = str | int | float | Text | None


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_parts(parts: Iterable[RenderableType]) -> None:
    """Prints to standard output, with blank lines between."""
    out = console()
    for at, part in enumerate(parts):
        out.line(min(at, 1))
        out.print(part)


def cell(value: Cell) -> Text:
    """Counts get separators, other numbers two decimals, and a missing value a dash."""
    if isinstance(value, Text):
        return value
    if isinstance(value, str):
        return Text(printable(value))
    return Text(
        "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
    )


def table(title: str, headers: Sequence[str], rows: Iterable[Iterable[Cell]]) -> Table:
    """The first column is flush left, and the others flush right."""
    result = Table(
        title=Text(printable(title), "bold", no_wrap=True, overflow="ignore") if title else None,
        title_justify="left",
        min_width=len(title),
        box=box.SIMPLE_HEAD,
        show_header=any(headers),
        show_edge=False,
        pad_edge=False,
    )
    for at, header in enumerate(headers):
        result.add_column(cell(header), justify="right" if at else "left", overflow="fold")
    for row in rows:
        result.add_row(*map(cell, row))
    return result


def rows_table(title: str, rows: Sequence[Mapping[str, Cell]]) -> Table:
    """A table whose headers are the keys of its rows."""
    headers = [key if key.isupper() else key.replace("_", " ").capitalize() for key in rows[0]]
    result = table(title, headers, (row.values() for row in rows))
    for column, value in zip(result.columns, rows[0].values(), strict=True):
        column.justify = "left" if isinstance(value, str) else "right"
    return result
