"""`show`, and the drawing that it returns."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Unpack

import numpy as np

from depboot.errors import DepbootError
from depboot.files import atomic
from depboot.io import Trees, as_treebank
from depboot.options.annotating import Showing
from depboot.options.declare import takes
from depboot.report.findings import Finding
from depboot.report.text import fenced, printable
from depboot.report.trees import plain, svg
from depboot.report.trees.proposals import require_fit, with_proposal
from depboot.report.trees.sentences import Sentence, Sentences, Word, choose
from depboot.treebank.render import predicted_side
from depboot.treebank.series import pl

_PAGE_START = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font-family: sans-serif; margin: 1.5em; color: #1f2328; background: #fff }}
section {{ content-visibility: auto; contain-intrinsic-height: auto 250px }}
</style>
<h1>{title}</h1>
"""
_TO_THE_MARKS = """<script>
for (const frame of document.querySelectorAll("div:has(.marked)")) {
  const word = frame.querySelector(".marked").getBoundingClientRect();
  frame.scrollLeft += word.x - frame.getBoundingClientRect().x - frame.clientWidth / 2;
}
</script>
"""
"""A marked word may lie beyond the edge of the window."""
_IN_A_NOTEBOOK = 20


@dataclass(frozen=True, repr=False)
class Drawing:
    """Trees to look at: a notebook displays it, `print` writes it as text, `save` as a page."""

    _sentences: Sentences
    _count: int
    _sentence: Callable[[int], Sentence]
    summary: str
    _other: str | None = None
    """What the second arcs are."""

    @property
    def _threshold(self) -> float:
        return self._sentences.view["doubtful_below"]

    def _lines(self, colour: bool) -> Iterator[str]:
        def styled(text: str, code: str) -> str:
            return f"\x1b[{code}m{text}\x1b[0m" if colour else text

        def coloured(line: str, word: Word) -> str:
            if word.other or word.marked:
                return styled(line, "31")
            return line if word.arc.doubt is None else styled(line, "33")

        doubts = False
        for first in map(self._sentence, range(self._count)):
            doubts |= first.has_doubts
            for sentence in filter(None, (first, first.compared)):
                note = [fenced(sentence.note)] if sentence.note else []
                lines = map(coloured, plain.draw(sentence), sentence.words)
                yield "\n".join([styled(fenced(sentence.title), "1"), *note, *lines, ""])
        if doubts:
            yield f"? marks arcs with a confidence under {self._threshold:g}."
        if self._other:
            yield printable(f"≠ gives the label and head in {self._other}. {self.summary}")

    def __repr__(self) -> str:
        return "\n".join(self._lines(colour=False))

    def print(self) -> None:
        encoding = sys.stdout.encoding or "utf-8"
        for text in self._lines(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")):
            print(text.encode(encoding, "replace").decode(encoding))

    def _html(self, count: int) -> Iterator[str]:
        if self._other:
            legend = svg.legend(self._sentences.treebank.source, self._other)
            yield f"<p>{legend} {self.summary}</p>\n"
        explained = False
        for sentence in map(self._sentence, range(count)):
            if sentence.has_doubts and not explained:
                yield f"<p>{svg.doubt_legend(self._threshold)}</p>\n"
                explained = True
            note = f"<br>{escape(fenced(sentence.note))}" if sentence.note else ""
            other = sentence.compared
            compared = f"Compare: {escape(fenced(other.title))}{svg.draw(other)}" if other else ""
            title = escape(fenced(sentence.title))
            yield f"<section><b>{title}</b>{note}{svg.draw(sentence)}{compared}</section>\n"

    def to_html(self) -> str:
        """All the trees as a piece of a page: inline SVG, which needs no style sheet or script."""
        return "".join(self._html(self._count))

    def _repr_html_(self) -> str:
        more = self._count - _IN_A_NOTEBOOK
        note = f"<p>… and {more:,} more: choose some, or save a page.</p>" if more > 0 else ""
        # Without these classes, a notebook takes the text between two dollar signs for a formula.
        body = "".join(self._html(min(self._count, _IN_A_NOTEBOOK)))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}{note}</div>'

    def page(self) -> Iterator[bytes]:
        """What `save` writes, piece by piece."""
        yield _PAGE_START.format(title=escape(printable(self._sentences.treebank.source))).encode()
        yield from map(str.encode, self._html(self._count))
        if self._count and any(word.marked for word in self._sentence(0).words):
            yield _TO_THE_MARKS.encode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one HTML file, which needs no other."""
        with atomic(path) as file:
            file.writelines(self.page())


@takes
def show(
    trees: Trees,
    *,
    against: Trees | None = None,
    findings: "pl.DataFrame | None" = None,
    sentences: str | Sequence[int] | None = None,
    only_differences: bool = False,
    **options: Unpack[Showing],
) -> Drawing:
    """Draws trees.

    Args:
        trees: A treebank or its file.
        against: Another parse of the same text, whose differing arcs are marked.
        findings: Rows of an `audit` of these trees: each is drawn with its proposal.
        sentences: Numbers from 1, or a string of numbers, ranges and `sent_id`s: `"1-5,dev-12"`.
        only_differences: Leaves out the sentences on which the two parses agree.
    """
    treebank = as_treebank(trees)
    other = None if against is None else predicted_side(as_treebank(against))
    drawable, chosen = Sentences(treebank, other, options), choose(treebank, sentences)
    if findings is not None:
        if other is not None:
            raise DepbootError("Draw either findings or another parse, not both.")
        rows: list[Finding] = [*findings.filter(findings["sentence"].is_in(chosen)).to_dicts()]
        require_fit(drawable, rows)
        summary = f"{len(rows):,} doubtful words are drawn."
        return Drawing(
            drawable,
            len(rows),
            lambda at: with_proposal(drawable, rows[at]),
            summary,
            "the proposal",
        )
    differs = drawable.differs
    if only_differences and other is not None:
        has_difference = np.logical_or.reduceat(differs, treebank.starts)
        chosen = [index for index in chosen if has_difference[index]]
    summary = f"{len(chosen):,} of {len(treebank):,} sentences are drawn."
    if other is not None:
        summary += f" {differs.sum():,} of all {len(differs):,} words differ in head or label."
    name = None if other is None else other.source
    return Drawing(
        drawable, len(chosen), lambda at: drawable.get(chosen[at], options), summary, name
    )
