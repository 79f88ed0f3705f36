"""A tree as SVG: words in a row, their arcs above, and the other parse's differing arcs below."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import accumulate, pairwise

import numpy as np
from rich.cells import cell_len

from depboot.report.text import isolated, printable
from depboot.report.trees.direction import from_the_left, is_right_to_left
from depboot.report.trees.sentences import Arc, Sentence, Word

_FORM_SIZE, _LEMMA_SIZE, _SMALL_SIZE = 16, 13, 11
_LEVEL, _GAP, _LEADING = 22, 16, 5
_HIGHEST = 600
"""Very deep stacks of arcs are pressed together, to about this many pixels."""
_COLOURS = {"own": "#c2410c", "other": "#2563eb", "doubt": "#a16207"}
_PROPOSED = f' fill="{_COLOURS["other"]}" font-weight="bold"'


def _text(text: str) -> str:
    return escape(isolated(text))


def _width(text: str, size: int) -> float:
    """An estimate, on the wide side: the font is the reader's."""
    spacing_marks = sum(unicodedata.category(letter) == "Mc" for letter in text)
    cells = cell_len(printable(text))
    return size * (0.66 * cells + 0.3 * spacing_marks + 0.1 * sum(map(str.isupper, text)))


@dataclass(frozen=True)
class _Line:
    """A line of the text at a word's place."""

    text: str
    size: int = _SMALL_SIZE
    attributes: str = ' opacity=".65"'


def _lines(word: Word, leftward: bool) -> list[_Line]:
    # This turns brackets round, as in running text.
    direction = ' direction="rtl"' if leftward else ""
    return [
        _Line(word.form, _FORM_SIZE, direction),
        *([_Line(word.lemma, _LEMMA_SIZE, f'{direction} opacity=".8"')] if word.lemma else []),
        _Line(word.tag),
        *(_Line(feature) for feature in word.feats.split("|") if feature),
        *([_Line(f"→ {word.proposal}", _LEMMA_SIZE, _PROPOSED)] if word.proposal else []),
    ]


def _caption(arc: Arc) -> str:
    return arc.label if arc.doubt is None else f"{arc.label}?"


def _rearranged(words: list[Word], order: list[int]) -> list[Word]:
    """The words with these numbers, with heads that count places in that order."""
    places = {number: place for place, number in enumerate(order, 1)}

    def moved(arc: Arc) -> Arc:
        return replace(arc, head=places[arc.head]) if arc.head else arc

    if order == sorted(order):
        return words
    return [
        replace(word, arc=moved(word.arc), other=word.other and moved(word.other))
        for word in (words[number - 1] for number in order)
    ]


def _centres(words: list[Word], texts: list[list[_Line]]) -> tuple[list[float], float]:
    """Where each word stands, and the whole width. Neighbours leave room for a label between."""
    halves = [_breadth(lines) / 2 for lines in texts]
    steps = [halves[0], *(a + b + _GAP for a, b in pairwise(halves)), halves[-1]]
    for at, word in enumerate(words, 1):
        for arc in filter(None, (word.arc, word.other)):
            room = _width(_caption(arc), _SMALL_SIZE) + 2 * _GAP
            sides = (min(at, arc.head),) if arc.head else (at - 1, at)
            if not arc.head or abs(arc.head - at) == 1:
                for side in sides:
                    steps[side] = max(steps[side], room / len(sides))
    *centres, end = accumulate(steps, initial=_GAP / 2)
    return centres, end + _GAP / 2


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
            colour = colours.get(word, None if arc.doubt is None else _COLOURS["doubt"])
            look, tip = f' color="{colour}" font-weight="bold"' if colour else "", ""
            if arc.doubt is not None:
                look += ' class="doubtful" stroke-dasharray="5 3"'
                tip = f"<title>confidence {arc.doubt:.2f}</title>"
            line = (
                f'<path d="{path}" fill="none" stroke="currentColor" '
                f'stroke-width="{2 if colour else 1}" opacity=".75"/>'
                f'<path d="M{x:.0f} {base:.0f}l-3.5 {7 * up}h7z"/>'
            )
            yield (
                f'<g fill="currentColor"{look}>{tip}{"" if arc.head is None else line}'
                f'<text x="{label_x:.0f}" y="{y + (-4 if up < 0 else 12):.0f}">'
                f"{_text(_caption(arc))}</text></g>"
            )


def _height(lines: list[_Line]) -> int:
    return sum(line.size + _LEADING for line in lines) + 7


def _breadth(lines: list[_Line]) -> float:
    return max(_width(line.text, line.size) for line in lines)


def _column(lines: list[_Line], marked: bool) -> Iterator[str]:
    if marked:
        width = _breadth(lines) + _GAP / 2
        yield (
            f'<rect class="marked" x="{-width / 2:.0f}" y="2" width="{width:.0f}" '
            f'height="{_height(lines) - 3}" rx="4" fill="#facc15" opacity=".35"/>'
        )
    for line, y in zip(lines, accumulate(line.size + _LEADING for line in lines), strict=True):
        size = "" if line.size == _SMALL_SIZE else f' font-size="{line.size}"'
        yield f'<text y="{y}"{size}{line.attributes}>{escape(printable(line.text))}</text>'


def draw(sentence: Sentence) -> str:
    line = from_the_left(sentence.forms)
    words = _rearranged(sentence.words, [number for number, _ in line])
    texts = [_lines(word, leftward) for word, (_, leftward) in zip(words, line, strict=True)]
    centres, width = _centres(words, texts)
    own = {at: word.arc for at, word in enumerate(words, 1) if word.arc != Arc(None, "_")}
    others = {at: word.other for at, word in enumerate(words, 1) if word.other}
    above, below = _Arcs(own, centres, -1), _Arcs(others, centres, 1)
    top = above.height + 6
    bottom = top + max(map(_height, texts))
    parts = [
        *above.draw(top, dict.fromkeys(others, _COLOURS["own"])),
        *below.draw(bottom, dict.fromkeys(others, _COLOURS["other"])),
    ]
    # In the order of reading, for whoever copies the text or has it read out.
    for number, at in sorted((number, at) for at, (number, _) in enumerate(line)):
        tip = escape(printable(f"word {number}\n{words[at].details}".strip()))
        parts.append(
            f'<g transform="translate({centres[at + 1]:.0f} {top:.0f})"><title>{tip}</title>'
            f"{''.join(_column(texts[at], words[at].marked))}</g>"
        )
    # The frame scrolls from where the sentence starts; the labels in it must not turn with it.
    direction = "rtl" if is_right_to_left(sentence.forms) else "ltr"
    return (
        f'<div style="overflow-x:auto;margin-bottom:1.5em" dir="{direction}">'
        f'<svg width="{width:.0f}" height="{bottom + below.height + 6:.0f}" role="img" '
        f'aria-label="{_text(sentence.title)}" style="max-width:none" direction="ltr" '
        f'fill="currentColor" font-family="sans-serif" font-size="{_SMALL_SIZE}" '
        f'text-anchor="middle">{"".join(parts)}</svg></div>'
    )


def legend(own: str, other: str) -> str:
    return (
        f'Where they differ, <b style="color:{_COLOURS["own"]}">{_text(own)}</b> is drawn above '
        f'the words and <b style="color:{_COLOURS["other"]}">{_text(other)}</b> below.'
    )


def doubt_legend(threshold: float) -> str:
    return (
        f'<b style="color:{_COLOURS["doubt"]}">Dashed arcs with a question mark</b> have a '
        f"confidence under {threshold:g}. Point at one to see it."
    )
