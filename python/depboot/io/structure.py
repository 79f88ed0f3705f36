"""What the ID column says: which lines are words, where sentences end, where the rest belongs."""

import re

import numpy as np

from depboot._native import UNKNOWN
from depboot.io.lines import Lines
from depboot.treebank import series
from depboot.treebank.asides import Asides, Kind
from depboot.treebank.series import Integers, pl

_OTHER_ID = re.compile(r"([0-9]{1,9})([-.])([0-9]{1,9})")
_MISPLACED = {
    Kind.MULTIWORD: "the multiword token {} must stand right before its first word, end within "
    "the sentence, and overlap no other.",
    Kind.EMPTY_NODE: "the empty node {} must stand after the word whose number it starts with.",
}


def read_structure(
    lines: Lines, column: "pl.Series"
) -> tuple[Integers, Integers, Integers, Asides]:
    """The line and the ID of each word, the length of each sentence, and all other lines."""
    numbers = series.to_numbers(column)
    is_word = lines.is_row & (numbers != UNKNOWN)
    at, node_at = np.flatnonzero(is_word), np.flatnonzero(lines.is_row & ~is_word)
    kinds, first, last = _parse_other_ids(lines, column, node_at)
    ids = numbers[at].astype(np.int64)
    _check_sequence(lines, at, ids)
    lengths = np.diff(np.flatnonzero(ids == 1), append=len(ids))

    following = np.searchsorted(at, node_at)
    after = (kinds == Kind.EMPTY_NODE) & (first > 0)
    # A line before the first word or after the last gets a stand-in, which it cannot fit.
    words, padded = following - after, np.append(ids, -1)
    fits = padded[words] == np.maximum(first, 1)
    spans = np.flatnonzero(kinds == Kind.MULTIWORD)
    ends = words[spans] + last[spans] - first[spans]
    fits[spans] &= (first[spans] > 0) & (first[spans] <= last[spans])
    fits[spans] &= padded[np.clip(ends, 0, len(ids))] == last[spans]
    fits[spans[1:]] &= words[spans[1:]] > ends[:-1]
    if not fits.all():
        wrong = int(fits.argmin())
        line = int(node_at[wrong])
        raise lines.fault(line, _MISPLACED[Kind(kinds[wrong])].format(column[line]))
    texts = np.array(lines.texts(node_at, node_at), object)
    nodes = Asides(2 * following - after, kinds, texts)
    return at, ids, lengths, Asides.merge([_comments(lines, at), nodes])


def _parse_other_ids(lines: Lines, column: "pl.Series", at: Integers) -> Integers:
    """The kind and the two numbers of IDs such as 2-3 and 2.1, as three rows."""

    def parse(value: str) -> tuple[int, int, int]:
        if not (match := _OTHER_ID.fullmatch(value)):
            return -1, 0, 0
        return Kind.MULTIWORD if match[2] == "-" else Kind.EMPTY_NODE, int(match[1]), int(match[3])

    table: Integers = series.per_word(series.encode(series.take(column, at)), parse, parse("")).T
    for line in at[table[0] < 0][:1].tolist():
        raise lines.fault(
            line,
            f"the ID is {(column[line] or '_')[:40]!r}. It must be a number, a range such as 2-3, "
            "or a decimal such as 2.1. If this line holds column titles, start it with #.",
        )
    return table


def _check_sequence(lines: Lines, at: Integers, ids: Integers) -> None:
    """A sentence starts at each 1, whether or not a blank line comes before it."""
    expected = np.concatenate([[1], ids + 1])
    expected[np.searchsorted(at, np.flatnonzero(lines.is_blank))] = 1
    if (wrong := (ids != expected[:-1]) & (ids != 1)).any():
        row = int(wrong.argmax())
        raise lines.fault(
            at[row],
            f"the word's ID is {ids[row]}, where {expected[row]} should come. Words count up "
            "from 1 in each sentence, and a blank line ends a sentence.",
        )


def _comments(lines: Lines, at: Integers) -> Asides:
    """Each run of comments as one text. Only those at the very end follow their word."""
    edges = np.flatnonzero(np.diff(lines.is_comment, prepend=False, append=False))
    first, last = edges[::2], edges[1::2] - 1
    following = np.searchsorted(at, first)
    return Asides.of(2 * following - (following == len(at)), Kind.COMMENT, lines.texts(first, last))
