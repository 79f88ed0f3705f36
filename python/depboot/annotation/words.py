"""A treebank as the checks of `audit` read it, and what each of them finds."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN, Corpus, word_keys
from depboot.model.confidence import Floats
from depboot.scoring.pairing import Flags, Numbering
from depboot.treebank import Treebank, series
from depboot.treebank.series import Integers, pl

Numbers = NDArray[np.int64]

LEAST_ODDS = 0.05
"""Of a mistake: those of a score of 0.5, as the parser is wrong far more often than an annotator.
With less, only arcs are listed."""


def numbered(*keys: Integers) -> Numbers:
    """Numbers from 0, which are equal where all the keys are."""
    joint = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        span = int(key.max(initial=0)) + 1
        if int(joint.max(initial=0)) * span >= 2**62:
            joint = numbered(joint)
        joint = joint * span + key
    return np.unique(joint, return_inverse=True)[1]


def keys_of(corpus: Corpus) -> Numbers:
    """A number for each form, whatever its case and digits."""
    codes, forms = corpus.column("form")
    return np.unique(np.array(word_keys(forms), object), return_inverse=True)[1][codes]


class Words:
    """Columns as small numbers, with 0 for a blank."""

    def __init__(self, treebank: Treebank) -> None:
        self.treebank, self.corpus = treebank, treebank.to_corpus()
        self.attached: Flags = treebank.heads != UNKNOWN

    def __getitem__(self, name: str) -> Numbers:
        return self.described(name, str)[0]

    def described(self, name: str, describe: Callable[[str], str]) -> tuple[Numbers, list[str]]:
        """Each word's description, as an index into a list that starts with the blank."""
        numbers = Numbering({"": 0})
        codes = series.per_word(
            self.corpus.column(name), lambda value: numbers[describe(value)], 0, np.int64
        )
        return codes, list(map(str, numbers))

    def ending(self, letters: int) -> Numbers:
        return self.described("form", lambda form: form[-letters:].lower())[0]

    @cached_property
    def keys(self) -> Numbers:
        return keys_of(self.corpus)

    @cached_property
    def tags(self) -> Numbers:
        """UPOS, or XPOS in a treebank without any."""
        return self["upos"] if self["upos"].any() else self["xpos"]

    @cached_property
    def offsets(self) -> Numbers:
        """How far to the right each word's head stands; 0 for a root or a word without one."""
        heads = self.treebank.heads.astype(np.int64)
        return np.where(self.attached & (heads > 0), heads - self.treebank.ids, 0)

    def of_head(self, values: Numbers) -> Numbers:
        return np.append(values, [0, 0])[self.treebank.governors]

    def of_neighbour(self, values: Numbers, step: int) -> Numbers:
        place, lengths = self.treebank.ids + step, self.treebank.lengths
        return np.roll(values, -step) * ((place > 0) & (place <= np.repeat(lengths, lengths)))

    def of_dependent(self, values: Numbers) -> Numbers:
        """The value of each word's first dependent that has one."""
        rows, found = np.flatnonzero(values), np.zeros(len(values) + 2, np.int64)
        heads, firsts = np.unique(self.treebank.governors[rows], return_index=True)
        found[heads] = values[rows[firsts]]
        return found[:-2]


def findings(
    kind: str,
    column: str,
    rows: Integers,
    odds: Floats,
    *,
    proposed: "Sequence[str | None] | pl.Series | None" = None,
    heads: Integers | None = None,
    reasons: Sequence[str] | None = None,
    others: Integers | Sequence[int | None] | None = None,
) -> "pl.DataFrame":
    """Suspect words, with the odds that their `column` is wrong. `deprel` stands for the arc.

    Args:
        proposed: Values for that column.
        heads: Heads to go with proposed labels.
        others: The row of a word to compare each with.
    """
    given: dict[str, tuple[Any, type[pl.DataType]]] = {
        "row": (rows, pl.Int64),
        "kind": ([kind] * len(rows), pl.String),
        "column": ([column] * len(rows), pl.String),
        "odds": (odds, pl.Float64),
        "proposed": (proposed, pl.String),
        "proposed_head": (heads, pl.Int32),
        "reason": (reasons, pl.String),
        "other": (others, pl.Int64),
    }
    return pl.DataFrame(
        pl.Series(name, [None] * len(rows) if values is None else values, dtype)
        for name, (values, dtype) in given.items()
    )


def tally(context: str, own: int, proposed: int) -> str:
    return f"elsewhere with {context}: {own:,} like this, {proposed:,} as proposed"
