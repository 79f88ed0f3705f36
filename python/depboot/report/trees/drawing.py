"""`show`, and the drawing that it returns."""

import os
import sys
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from depboot.files import atomic
from depboot.io import Trees, as_treebank
from depboot.report.text import printable
from depboot.report.trees import plain, svg
from depboot.report.trees.sentences import Sentences
from depboot.treebank import Treebank
from depboot.treebank.render import predicted_side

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
_IN_A_NOTEBOOK = 20


class Drawing:
    """Trees to look at: a notebook displays it, `print` writes it as text, `save` as a page."""

    def __init__(self, sentences: Sentences, chosen: list[int], against: Treebank | None) -> None:
        self._sentences, self._chosen, self._against = sentences, chosen, against
        self._source = sentences.treebank.source

    @property
    def summary(self) -> str:
        treebank, differs = self._sentences.treebank, self._sentences.differs
        shown = f"{len(self._chosen):,} of {len(treebank):,} sentences are drawn."
        if self._against is None:
            return shown
        return f"{shown} {differs.sum():,} of all {len(differs):,} words differ in head or label."

    def _lines(self, colour: bool) -> Iterator[str]:
        def styled(text: str, code: str) -> str:
            return f"\x1b[{code}m{text}\x1b[0m" if colour else text

        for sentence in map(self._sentences.__getitem__, self._chosen):
            lines = [
                styled(line, "31") if differs else line for line, differs in plain.draw(sentence)
            ]
            yield "\n".join([styled(printable(sentence.title), "1"), *lines, ""])
        if self._against is not None:
            yield printable(f"≠ gives the label and head in {self._against.source}. {self.summary}")

    def __repr__(self) -> str:
        return "\n".join(self._lines(colour=False))

    def print(self) -> None:
        encoding = sys.stdout.encoding or "utf-8"
        for text in self._lines(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")):
            print(text.encode(encoding, "replace").decode(encoding))

    def _html(self, chosen: Sequence[int]) -> Iterator[str]:
        if self._against is not None:
            yield f"<p>{svg.legend(self._source, self._against.source)} {self.summary}</p>\n"
        for sentence in map(self._sentences.__getitem__, chosen):
            title = escape(printable(sentence.title))
            yield f"<section><b>{title}</b>{svg.draw(sentence)}</section>\n"

    def _repr_html_(self) -> str:
        more = len(self._chosen) - _IN_A_NOTEBOOK
        note = f"<p>… and {more:,} more: choose some, or save a page.</p>" if more > 0 else ""
        # Without these classes, a notebook takes the text between two dollar signs for a formula.
        body = "".join(self._html(self._chosen[:_IN_A_NOTEBOOK]))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}{note}</div>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one HTML file, which needs no other."""
        with atomic(path) as file:
            file.write(_PAGE_START.format(title=escape(printable(self._source))).encode())
            file.writelines(part.encode() for part in self._html(self._chosen))


def show(
    trees: Trees,
    *,
    against: Trees | None = None,
    sentences: str | Sequence[int] | None = None,
    only_differences: bool = False,
) -> Drawing:
    """Draws trees.

    Args:
        trees: A treebank or its file.
        against: Another parse of the same text, whose differing arcs are marked.
        sentences: Numbers from 1, or a string of numbers, ranges and `sent_id`s: `"1-5,dev-12"`.
        only_differences: Leaves out the sentences on which the two parses agree.
    """
    treebank = as_treebank(trees)
    other = None if against is None else predicted_side(as_treebank(against))
    drawable = Sentences(treebank, other)
    chosen = drawable.choose(sentences)
    if only_differences and other is not None:
        differs = np.logical_or.reduceat(drawable.differs, treebank.starts)
        chosen = [index for index in chosen if differs[index]]
    return Drawing(drawable, chosen, other)
