"""`show`, and the drawing that it returns."""

import os
import sys
from collections.abc import Iterator, Sequence
from html import escape
from typing import Unpack

import numpy as np

from depboot.files import atomic
from depboot.io import Trees, as_treebank
from depboot.options.annotating import Showing
from depboot.options.declare import takes
from depboot.report.text import isolated, printable
from depboot.report.trees import plain, svg
from depboot.report.trees.sentences import Sentences, Word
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
        self._source, self._threshold = sentences.treebank.source, sentences.view["doubtful_below"]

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

        def coloured(line: str, word: Word) -> str:
            if word.other:
                return styled(line, "31")
            return line if word.arc.doubt is None else styled(line, "33")

        doubts = False
        for sentence in map(self._sentences.__getitem__, self._chosen):
            doubts |= sentence.has_doubts
            lines = map(coloured, plain.draw(sentence), sentence.words)
            yield "\n".join([styled(isolated(sentence.title), "1"), *lines, ""])
        if doubts:
            yield f"? marks arcs with a confidence under {self._threshold:g}."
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
        explained = False
        for sentence in map(self._sentences.__getitem__, chosen):
            if sentence.has_doubts and not explained:
                yield f"<p>{svg.doubt_legend(self._threshold)}</p>\n"
                explained = True
            title = escape(isolated(sentence.title))
            yield f"<section><b>{title}</b>{svg.draw(sentence)}</section>\n"

    def to_html(self) -> str:
        """All the trees as a piece of a page: inline SVG, which needs no style sheet or script."""
        return "".join(self._html(self._chosen))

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


@takes
def show(
    trees: Trees,
    *,
    against: Trees | None = None,
    sentences: str | Sequence[int] | None = None,
    only_differences: bool = False,
    **options: Unpack[Showing],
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
    drawable = Sentences(treebank, other, options)
    chosen = drawable.choose(sentences)
    if only_differences and other is not None:
        differs = np.logical_or.reduceat(drawable.differs, treebank.starts)
        chosen = [index for index in chosen if differs[index]]
    return Drawing(drawable, chosen, other)
