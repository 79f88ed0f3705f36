"""A report in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from depboot.report import terminal
from depboot.report.document import Change, Curves, Document, Part, Stages, Table
from depboot.report.text import printable

_BAR_WIDTH = 24
_MOST_POINTS = 10


def print_document(document: Document) -> None:
    terminal.print_parts(_sections(document))


def _sections(document: Document) -> Iterator[RenderableType]:
    for section in document.sections:
        if not section.detail:
            first, *rest = (drawn for part in section.parts for drawn in _draw(part))
            yield Group(Text(printable(section.title), "bold"), first)
            yield from rest
    yield Text(printable(document.verdict), "bold")


def _draw(part: Part) -> Iterator[RenderableType]:
    if isinstance(part, Table):
        yield terminal.table("", part.headers, part.rows, part.names)
    elif isinstance(part, Stages):
        yield _bars("Stage", [(name, las) for name, _, las in part.points], part.baseline)
    elif isinstance(part, Curves):
        for name, points in part.lines.items():
            step, best = -(-len(points) // _MOST_POINTS), max(points, key=lambda point: point[1])
            some = sorted({*points[::step], points[-1], best})
            yield _bars(f"{name}: added", [(f"{x:,.0f}", y) for x, y in some], part.baseline)
    else:
        yield Text(printable(part), "dim")


def _bars(header: str, points: Sequence[tuple[str, float]], baseline: float) -> RenderableType:
    """Each bar is as long as the change from the baseline."""
    widest = max(1.0, *(abs(las - baseline) for _, las in points))

    def bar(gain: float) -> Text:
        mark, colour = ("+", "green") if gain > 0 else ("-", "red")
        return Text((mark * round(_BAR_WIDTH * abs(gain) / widest)).ljust(_BAR_WIDTH), colour)

    rows = ((name, las, Change(las - baseline), bar(las - baseline)) for name, las in points)
    drawn = terminal.table("", [header, "Dev LAS", "Change", ""], rows)
    drawn.columns[-1].justify = "left"
    return drawn
