"""A tree in the terminal: one word a line, with its arcs in the left margin."""

import numpy as np
from rich.cells import cell_len

from depboot.report.text import isolated
from depboot.report.trees.sentences import Arc, Sentence, Word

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


def _columns(words: list[Word]) -> list[list[str]]:
    def arc(arc: Arc) -> str:
        return f"{isolated(arc.label)}({'_' if arc.head is None else arc.head})"

    # The name stands between form and lemma for terminals that reorder text but know no isolates.
    return [
        [str(at) for at in range(1, len(words) + 1)],
        [arc(word.arc) for word in words],
        ["" if word.arc.doubt is None else f"? {word.arc.doubt:.2f}" for word in words],
        [f"≠ {arc(word.other)}" if word.other else "" for word in words],
        [isolated(word.tag) for word in words],
        [isolated(word.form) for word in words],
        [word.lemma and f"lemma={isolated(word.lemma)}" for word in words],
        [isolated(word.feats) for word in words],
        [f"◂ {isolated(word.proposal)}" if word.marked else "" for word in words],
    ]


def draw(sentence: Sentence) -> list[str]:
    """A line for each word. The form follows the arcs, which no script's width can then upset."""
    padded = [
        [text + " " * (width - cell_len(text)) for text in column]
        for column in _columns(sentence.words)
        if (width := max(map(cell_len, column)))
    ]
    return [
        f"{margin} {'  '.join(cells)}".rstrip(" ")
        for margin, *cells in zip(_margin(sentence.words), *padded, strict=True)
    ]
