"""A tree as SVG: words in a row, their arcs above, and the other parse's differing arcs below."""

import unicodedata
from collections.abc import Iterator
from html import escape
from itertools import accumulate, pairwise

import numpy as np
from rich.cells import cell_len

from depboot.report.text import printable
from depboot.report.trees.sentences import Arc, Sentence

_FORM_SIZE, _SMALL_SIZE = 16, 11
_LEVEL, _GAP, _ROW = 22, 16, 44
_HIGHEST = 600
"""Very deep stacks of arcs are pressed together, to about this many pixels."""
_COLOURS = {"own": "#c2410c", "other": "#2563eb"}


def _text(text: str) -> str:
    return escape(printable(text))


def _width(text: str, size: int) -> float:
    """An estimate, on the wide side: the font is the reader's."""
    spacing_marks = sum(unicodedata.category(letter) == "Mc" for letter in text)
    return size * (0.66 * cell_len(text) + 0.3 * spacing_marks + 0.1 * sum(map(str.isupper, text)))


def _centres(sentence: Sentence) -> tuple[list[float], float]:
    """Where each word stands, and the whole width. Neighbours leave room for a label between."""
    words = sentence.words
    halves = [
        max(_width(printable(word.form), _FORM_SIZE), _width(word.tag, _SMALL_SIZE)) / 2
        for word in words
    ]
    steps = [halves[0], *(a + b + _GAP for a, b in pairwise(halves)), halves[-1]]
    for at, word in enumerate(words, 1):
        for arc in filter(None, (word.arc, word.other)):
            room = _width(arc.label, _SMALL_SIZE) + 2 * _GAP
            sides = (min(at, arc.head),) if arc.head else (at - 1, at)
            if not arc.head or abs(arc.head - at) == 1:
                for side in sides:
                    steps[side] = max(steps[side], room / len(sides))
    *centres, end = accumulate(steps, initial=_GAP / 2)
    width = end + _GAP / 2
    return [width - x for x in centres] if sentence.right_to_left else centres, width


def _stack(arcs: dict[int, int], size: int) -> dict[int, int]:
    """The level, from 1, of each dependent's arc: above every shorter arc that it overlaps."""
    heights, levels = np.zeros(size + 1, int), {}
    for word, head in sorted(arcs.items(), key=lambda arc: abs(arc[0] - arc[1])):
        gaps = heights[min(word, head) : max(word, head)]
        levels[word] = gaps[:] = int(gaps.max()) + 1
    return levels


class _Arcs:
    """The arcs on one side of the words. `upward` is -1 above them and 1 below."""

    def __init__(self, arcs: dict[int, Arc], centres: list[float], upward: int) -> None:
        self._arcs, self._centres, self._upward = arcs, centres, upward
        heads = {word: arc.head for word, arc in arcs.items() if arc.head}
        self._levels = _stack(heads, len(centres))
        self._top = max(self._levels.values(), default=0) + 1
        self._step = min(_LEVEL, _HIGHEST / self._top)
        self.height = self._top * self._step + _SMALL_SIZE if arcs else 0

    def draw(self, base: float, colours: dict[int, str]) -> Iterator[str]:
        for word, arc in self._arcs.items():
            x, up = self._centres[word], self._upward
            y = base + up * self._step * self._levels.get(word, self._top if arc.head == 0 else 0.1)
            label_x, path = x, f"M{x:.0f} {y:.0f}V{base:.0f}"
            if arc.head:
                way = 1 if x > self._centres[arc.head] else -1
                start = self._centres[arc.head] + 7 * way
                label_x, bend = (start + x) / 2, y - up * min(8, self._step)
                path = (
                    f"M{start:.0f} {base:.0f}V{bend:.0f}Q{start:.0f} {y:.0f} {start + 8 * way:.0f} "
                    f"{y:.0f}H{x - 8 * way:.0f}Q{x:.0f} {y:.0f} {x:.0f} {bend:.0f}V{base:.0f}"
                )
            colour = f' color="{colours[word]}" font-weight="bold"' if word in colours else ""
            line = (
                f'<path d="{path}" fill="none" stroke="currentColor" '
                f'stroke-width="{2 if colour else 1}" opacity=".75"/>'
                f'<path d="M{x:.0f} {base:.0f}l-3.5 {7 * up}h7z"/>'
            )
            yield (
                f'<g fill="currentColor"{colour}>{"" if arc.head is None else line}'
                f'<text x="{label_x:.0f}" y="{y + (-4 if up < 0 else 12):.0f}">{_text(arc.label)}'
                "</text></g>"
            )


def draw(sentence: Sentence) -> str:
    centres, width = _centres(sentence)
    numbered = list(enumerate(sentence.words, 1))
    own = {at: word.arc for at, word in numbered if word.arc != Arc(None, "_")}
    others = {at: word.other for at, word in numbered if word.other}
    above, below = _Arcs(own, centres, -1), _Arcs(others, centres, 1)
    top = above.height + 6
    parts = [
        *above.draw(top, dict.fromkeys(others, _COLOURS["own"])),
        *below.draw(top + _ROW, dict.fromkeys(others, _COLOURS["other"])),
    ]
    for at, word in numbered:
        tip = _text(f"word {at}\n{word.details}".strip())
        parts.append(
            f'<g transform="translate({centres[at]:.0f} {top:.0f})"><title>{tip}</title>'
            f'<text y="20" font-size="{_FORM_SIZE}">{_text(word.form)}</text>'
            f'<text y="37" opacity=".65">{_text(word.tag)}</text></g>'
        )
    direction = "rtl" if sentence.right_to_left else "ltr"
    return (
        f'<div style="overflow-x:auto;margin-bottom:1.5em" dir="{direction}">'
        f'<svg width="{width:.0f}" height="{top + _ROW + below.height + 6:.0f}" role="img" '
        f'aria-label="{_text(sentence.title)}" style="max-width:none" fill="currentColor" '
        f'font-family="sans-serif" font-size="{_SMALL_SIZE}" text-anchor="middle">'
        f"{''.join(parts)}</svg></div>"
    )


def legend(own: str, other: str) -> str:
    return (
        f'Where they differ, <b style="color:{_COLOURS["own"]}">{_text(own)}</b> is drawn above '
        f'the words and <b style="color:{_COLOURS["other"]}">{_text(other)}</b> below.'
    )
