"""The same phrase annotated in two ways: the variation n-grams of Dickinson and Meurers."""

from collections.abc import Iterator

import numpy as np

from depboot.annotation.words import LEAST_ODDS, Numbers, Words, findings, numbered, tally
from depboot.treebank import series
from depboot.treebank.series import pl

_SIZES = (2, 3, 4, 5, 7)
_QUOTED_WORDS = 7
_TRUST = np.array([0.02, 0.1, 0.7])
"""The odds of a slip where two occurrences differ, with the same words on 0, 1 or 2 sides."""


def variations(words: Words) -> Iterator["pl.DataFrame"]:
    columns = {
        name: words.described(name, str) for name in ("deprel", "upos", "xpos", "lemma", "feats")
    }
    for rows, groups, before, after in _repeated(words):
        for column, (values, names) in columns.items():
            annotated = (values[rows] > 0) & (words.attached[rows] | (column != "deprel"))
            place = (part[annotated] for part in (rows, groups, before, after))
            yield _minority(words, column, values, names, *place)


def _repeated(words: Words) -> Iterator[tuple[Numbers, ...]]:
    """For each size, the words of phrases that recur: their rows, a number for that place in that
    phrase, and how many of its words stand before and after."""
    treebank = words.treebank
    following = np.repeat(treebank.lengths, treebank.lengths) - treebank.ids
    starts, phrases = np.arange(treebank.word_count), words.keys

    def spread(starts: Numbers, phrases: Numbers, sizes: Numbers) -> tuple[Numbers, ...]:
        rows = series.ranges(starts, sizes)
        before = rows - np.repeat(starts, sizes)
        groups = numbered(np.repeat(phrases, sizes), np.repeat(sizes, sizes), before)
        return rows, groups, before, np.repeat(sizes, sizes) - 1 - before

    copies = []
    for size in range(2, int(treebank.lengths.max()) + 1):
        fits = following[starts] >= size - 1
        if size > _SIZES[-1]:
            # Of longer phrases, only whole sentences are compared.
            fits &= treebank.ids[starts] == 1
        starts = starts[fits]
        phrases = numbered(phrases[fits], words.keys[starts + size - 1])
        recurs = np.bincount(phrases)[phrases] > 1
        starts, phrases = starts[recurs], phrases[recurs]
        if not len(starts):
            break
        if size in _SIZES:
            yield spread(starts, phrases, np.full(len(starts), size))
        whole = (treebank.ids[starts] == 1) & (following[starts] == size - 1)
        copies.append(np.stack([starts[whole], phrases[whole], np.full(whole.sum(), size)]))
    if copies:
        rows, groups, before, after = spread(*np.hstack(copies))
        # The ends of a sentence count as words around it.
        yield rows, groups, before + 1, after + 1


def _minority(
    words: Words,
    column: str,
    values: Numbers,
    names: list[str],
    rows: Numbers,
    groups: Numbers,
    before: Numbers,
    after: Numbers,
) -> "pl.DataFrame":
    """The occurrences that are annotated otherwise than the commonest other way."""
    offsets = words.offsets[rows] * (column == "deprel")
    inside = (-before <= offsets) & (offsets <= after)
    if column == "deprel":
        # Whether a word is the root, and what it is to a head outside, depends on the rest.
        inside &= offsets != 0
    ways = numbered(groups, np.where(inside, offsets + before + 1, 0), values[rows] * inside)
    _, examples, counts = np.unique(ways, return_index=True, return_counts=True)
    ranked = np.lexsort((examples, -counts, groups[examples]))
    owners = groups[examples[ranked]]
    first = np.searchsorted(owners, groups)
    # With a tie, each side is set against the other.
    place = np.minimum(first + (ranked[first] == ways), len(ranked) - 1)
    rival = ranked[place]
    other, own, theirs = examples[rival], counts[ways], counts[rival]
    sides = (np.minimum(offsets[other], 0) > -before) * 1 + (np.maximum(offsets[other], 0) < after)
    odds = _TRUST[sides] * theirs / own**2
    differs = (owners[place] == groups) & (rival != ways) & (theirs >= own) & inside[other]
    found = np.flatnonzero(differs & (odds >= LEAST_ODDS))
    treebank, (codes, forms) = words.treebank, words.corpus.column("form")

    def reason(at: int) -> str:
        row = rows[at]
        start = row - min(before[at], treebank.ids[row] - 1, _QUOTED_WORDS - 1)
        length = treebank.lengths[np.searchsorted(treebank.starts, row, side="right") - 1]
        end = min(row + min(after[at], length - treebank.ids[row]) + 1, start + _QUOTED_WORDS)
        phrase = " ".join(forms[code] for code in codes[start:end].tolist())
        return tally(f'"{phrase}"', own[at] - 1, theirs[at])

    return findings(
        "phrase",
        column,
        rows[found],
        odds[found],
        proposed=[names[value] for value in values[rows[other[found]]].tolist()],
        heads=treebank.ids[rows[found]] + offsets[other[found]] if column == "deprel" else None,
        reasons=list(map(reason, found.tolist())),
        others=rows[other[found]],
    )
