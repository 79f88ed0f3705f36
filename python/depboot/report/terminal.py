"""Tables for the terminal, in which no text is taken for markup."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from depboot.report.document import Value, shown
from depboot.report.text import printable

Cell = Value | Text


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_parts(parts: Iterable[RenderableType]) -> None:
    """Prints to standard output, with blank lines between."""
    out = console()
    for at, part in enumerate(parts):
        out.line(min(at, 1))
        out.print(part)


def cell(value: Cell) -> Text:
    return value if isinstance(value, Text) else Text(printable(shown(value)))


def table(
    title: str, headers: Sequence[str], rows: Iterable[Iterable[Cell]], names: int = 1
) -> Table:
    """The first `names` columns are flush left, and the others flush right."""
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
        result.add_column(cell(header), justify="left" if at < names else "right", overflow="fold")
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
