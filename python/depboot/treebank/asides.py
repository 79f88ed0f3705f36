"""The lines that are not words: comments, multiword tokens and empty nodes, kept as written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from depboot.treebank.layout import HEADER, Layout
from depboot.treebank.series import Integers, ranges

_HEADER_LINE = re.compile(rf"^{re.escape(HEADER)}.*\n?", re.MULTILINE)


class Kind(IntEnum):
    COMMENT = 0
    MULTIWORD = 1
    EMPTY_NODE = 2


@dataclass(frozen=True)
class Asides:
    """Parallel arrays, in the order of the file. One text may hold several lines of comment."""

    places: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """Twice the row of the word that the line stands before, plus one if it stands after it."""
    kinds: Integers = field(default_factory=lambda: np.empty(0, np.int8))
    texts: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))

    @staticmethod
    def of(places: Integers, kind: Kind, texts: Sequence[str]) -> "Asides":
        return Asides(places, np.full(len(texts), kind, np.int8), np.array(texts, object))

    @staticmethod
    def merge(parts: Sequence["Asides"]) -> "Asides":
        """Lines at the same place keep the order of `parts`."""
        joined = Asides(
            np.concatenate([part.places for part in parts]),
            np.concatenate([part.kinds for part in parts]),
            np.concatenate([part.texts for part in parts]),
        )
        return joined[np.argsort(joined.places, kind="stable")]

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: Integers | NDArray[np.bool_]) -> "Asides":
        return Asides(self.places[chosen], self.kinds[chosen], self.texts[chosen])

    def only(self, kind: Kind) -> "Asides":
        return self[self.kinds == kind]

    def without(self, kind: Kind) -> "Asides":
        return self[self.kinds != kind] if len(self) else self

    def moved(self, rows: int | Integers) -> "Asides":
        return replace(self, places=self.places + 2 * rows)

    def select(self, starts: Integers, lengths: Integers) -> "Asides":
        """The lines of the given runs of words, placed as if those ran on from one another."""
        first = np.searchsorted(self.places, 2 * starts)
        counts = np.searchsorted(self.places, 2 * (starts + lengths)) - first
        shifts = np.cumsum(lengths) - lengths - starts
        return self[ranges(first, counts)].moved(np.repeat(shifts, counts))

    def rearranged(self, old: Layout, new: Layout, kept: Sequence[str] | None = None) -> "Asides":
        """The same lines with the columns of `new`, of which only `kept` keep their values."""

        def rearrange(line: str) -> str:
            fields = dict(zip(old.names, line.split("\t"), strict=False))
            if kept is not None:
                fields = {name: fields[name] for name in kept if name in fields}
            return "\t".join(fields.get(name, "_") for name in new.names)

        texts, rows = self.texts.copy(), self.kinds != Kind.COMMENT
        texts[rows] = [rearrange(line) for line in texts[rows]]
        if old.names != new.names:
            # Files that were joined repeat their header, which would now be wrong.
            texts[~rows] = [_HEADER_LINE.sub("", text).strip("\n") for text in texts[~rows]]
        return replace(self, texts=texts)[texts != ""]
