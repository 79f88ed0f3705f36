"""A tree in the terminal: one word a line, with its arcs in the left margin."""

import numpy as np
from rich.cells import cell_len

from depboot.report.text import printable
from depboot.report.trees.sentences import Sentence, Word

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_STROKES = np.array(list(" ╵╷│╴╯╮┤╶╰╭├─┴┬┼"))
_WIDEST_MARGIN = 40
"""Arcs stacked higher than this share the outermost lane; the head's number still tells."""


def _lanes(arcs: dict[int, int], size: int) -> dict[int, int]:
    """Each dependent's lane, from 1. Arcs in one lane never touch, or they would read as one."""
    taken, lanes = np.zeros((size + 1, _WIDEST_MARGIN), bool), {}
    for word, head in sorted(arcs.items(), key=lambda arc: abs(arc[0] - arc[1])):
        rows = taken[min(word, head) : max(word, head) + 1]
        lane = int(rows.any(axis=0).argmin())
        # The outermost lane always stays free.
        rows[:, lane] = lane < _WIDEST_MARGIN - 1
        lanes[word] = lane + 1
    return lanes


def _margin(words: list[Word]) -> list[str]:
    arcs = {at: word.arc.head for at, word in enumerate(words, 1) if word.arc.head}
    lanes = _lanes(arcs, len(words))
    width = max(lanes.values(), default=0) + 2
    grid = np.zeros((len(words) + 1, width), int)
    for word, head in arcs.items():
        low, high, lane = min(word, head), max(word, head), width - 1 - lanes[word]
        grid[low:high, lane] |= _DOWN
        grid[low + 1 : high + 1, lane] |= _UP
        grid[[low, high], lane:] |= _RIGHT
        grid[[low, high], lane + 1 :] |= _LEFT
    grid[[at for at, word in enumerate(words, 1) if word.arc.head == 0]] |= _LEFT | _RIGHT
    cells = _STROKES[grid[1:]]
    cells[[word.arc.head is not None for word in words], -1] = "▸"
    return ["".join(row) for row in cells.tolist()]


def draw(sentence: Sentence) -> list[tuple[str, bool]]:
    """The lines, each with whether it shows a difference.

    The form comes last, so that no script's width or direction can upset the columns.
    """
    words = sentence.words

    def head(number: int | None) -> str:
        return "_" if number is None else str(number)

    columns = [
        [str(at) for at in range(1, len(words) + 1)],
        [printable(f"{word.arc.label}({head(word.arc.head)})") for word in words],
        [
            printable(f"≠ {word.other.label}({head(word.other.head)})") if word.other else ""
            for word in words
        ],
        [printable(word.tag) for word in words],
    ]
    padded = [
        [text + " " * (width - cell_len(text)) for text in column]
        for column in columns
        if (width := max(map(cell_len, column)))
    ]
    return [
        (f"{margin} {'  '.join(cells)}  {printable(word.form)}", word.other is not None)
        for word, margin, *cells in zip(words, _margin(words), *padded, strict=True)
    ]
