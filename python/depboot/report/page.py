"""A report as one HTML file that needs no network."""

from importlib import resources

import jinja2
from markupsafe import Markup

from depboot.report.document import Change, Document, Table, Value, shown
from depboot.report.text import printable


def _tone(value: Value) -> str:
    if not isinstance(value, Change) or not round(value, 2):
        return ""
    return "gain" if value > 0 else "loss"


def page(document: Document) -> bytes:
    from depboot.report import charts  # matplotlib takes half a second to import

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "text": lambda value: printable(shown(value)),
        "tone": _tone,
        "svg": lambda chart: Markup(charts.svg(chart)),
    }
    environment.tests["table"] = lambda part: isinstance(part, Table)
    template = resources.files("depboot.report").joinpath("page.html").read_text("utf-8")
    return environment.from_string(template).render(document=document).encode()
