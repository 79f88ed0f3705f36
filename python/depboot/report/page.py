"""A report as HTML that needs no network: a file of its own, or the output of a cell."""

import jinja2
from markupsafe import Markup

from depboot.report.document import Change, Document, Table, Value, shown
from depboot.report.text import printable


def _tone(value: Value) -> str:
    if not isinstance(value, Change) or not round(value, 2):
        return ""
    return "gain" if value > 0 else "loss"


def page(document: Document) -> bytes:
    return _render("page.html", document, brief=False).encode()


def fragment(document: Document) -> str:
    """For a notebook, with the details folded away."""
    return _render("fragment.html", document, brief=True)


def _render(template: str, document: Document, *, brief: bool) -> str:
    from depboot.report import charts  # matplotlib takes half a second to import

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("depboot.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "text": lambda value: printable(shown(value)),
        "tone": _tone,
        "svg": lambda chart: Markup(charts.svg(chart)),
    }
    environment.tests["table"] = lambda part: isinstance(part, Table)
    return environment.get_template(template).render(document=document, brief=brief)
