"""The front page, for people. It has no script, and loads nothing."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import jinja2
import numpy as np
from markupsafe import Markup

from depboot.model import Model
from depboot.report.trees import show
from depboot.serving import inputs, work
from depboot.serving.order import Order
from depboot.treebank.asides import Kind

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
}
_DRAWN_WORDS = 4_000
_PAGE = jinja2.Environment(
    loader=jinja2.PackageLoader("depboot.serving", ""), autoescape=True, trim_blocks=True
).get_template("front.html")


def order_of(form: Mapping[str, str], models: Mapping[str, Model]) -> tuple[Order, str]:
    """What the page's form asks for, and its text without the line ends that browsers add."""
    everything = {"data": "", "tokenizer": "", "tagger": "", "parser": "confidence"}
    return Order.of(everything | dict(form), models), form.get("data", "").replace("\r\n", "\n")


def trees(order: Order, text: str, threads: int | None) -> Markup:
    """Only the sentences that are drawn are parsed."""
    treebank, _ = inputs.read(order, [text], threads)
    if not len(treebank):
        return Markup("<p>The text has no words.</p>")
    drawn = treebank[: int(np.searchsorted(treebank.starts, _DRAWN_WORDS))]
    rest = f"<p>These are the first {len(drawn):,} of {len(treebank):,} sentences. "
    note = f"{rest}The download has all.</p>" if len(drawn) < len(treebank) else ""
    # Without their comments, as a title would give each `sent_id` beside the same number.
    parsed = work.analysed(
        order, replace(drawn, asides=drawn.asides.without(Kind.COMMENT)), threads
    )
    return Markup(note + show(parsed).to_html())


def page(names: Collection[str], form: Mapping[str, str], result: str = "", fault: str = "") -> str:
    return _PAGE.render(names=names, form=form, result=result, fault=fault)
