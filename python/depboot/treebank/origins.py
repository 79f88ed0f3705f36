"""Which document each sentence came from, and where in it each word stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from depboot.treebank import series
from depboot.treebank.series import Integers, pl

Ids: TypeAlias = "Sequence[Any] | pl.Series"
"""One for each document. A polars column keeps its exact type, and a list needs no polars."""


@dataclass(frozen=True)
class Origins:
    ids: Ids
    documents: Integers
    """For each sentence, the place of its document in `ids`."""
    numbers: Mapping[str, NDArray[Any]]
    """What is known of each word: `start` and `end` in its document, and `confidence`."""
    empty: int = 0
    """How many documents gave no words."""

    def select(self, sentences: Integers, rows: Integers) -> "Origins":
        numbers = {name: column[rows] for name, column in self.numbers.items()}
        return Origins(self.ids, self.documents[sentences], numbers)

    @staticmethod
    def concat(parts: Sequence["Origins"]) -> "Origins":
        # Parts of one treebank share its ids, which must not pile up.
        distinct = {id(part.ids): part.ids for part in parts}
        firsts = dict(zip(distinct, np.cumsum([0, *map(len, distinct.values())]), strict=False))
        shared = [name for name in parts[0].numbers if all(name in p.numbers for p in parts)]
        return Origins(
            parts[0].ids if len(distinct) == 1 else join_ids(list(distinct.values())),
            np.concatenate([part.documents + firsts[id(part.ids)] for part in parts]),
            {name: np.concatenate([part.numbers[name] for part in parts]) for name in shared},
            sum(part.empty for part in parts),
        )

    def with_confidence(self, confidence: NDArray[np.float64] | None) -> "Origins":
        numbers = {name: column for name, column in self.numbers.items() if name != "confidence"}
        if confidence is not None:
            numbers["confidence"] = confidence.round(4)
        return replace(self, numbers=numbers)

    def moved(self, characters: int, lengths: Integers) -> "Origins":
        """Those of a block whose first document began so many characters earlier."""
        shift = np.repeat(characters * (self.documents == 0), lengths) if characters else 0
        numbers = {name: column + shift for name, column in self.numbers.items()}
        return Origins(self.ids, self.documents, numbers)

    def id_column(self, lengths: Integers) -> "pl.Series":
        """Each word's document, given the lengths of the sentences."""
        return series.take(as_column(self.ids), np.repeat(self.documents, lengths))


def plain_ids(ids: Ids) -> Sequence[Any]:
    return ids if isinstance(ids, Sequence) else ids.to_list()


def as_column(ids: Ids) -> "pl.Series":
    """Ids of mixed types, and numbers of over 64 bits, become text."""
    if isinstance(ids, pl.Series):
        return ids
    if isinstance(ids, range):
        return pl.Series(np.arange(ids.start, ids.stop, ids.step))
    kinds = set(map(type, ids)) - {type(None)}
    if len(kinds) > 1 or (kinds == {int} and any(one and abs(one) >> 63 for one in ids)):
        ids = [None if one is None else str(one) for one in ids]
    column = pl.Series(list(ids))
    # polars cannot write what it holds only as Python's objects, such as paths and UUIDs.
    return (
        series.strings([one and str(one) for one in ids]) if column.dtype == pl.Object else column
    )


def join_ids(parts: Sequence[Ids]) -> Ids:
    columns = [part for part in parts if not isinstance(part, Sequence)]
    if len(columns) == len(parts) and len({column.dtype for column in columns}) == 1:
        return series.chain(columns)
    return [one for part in parts for one in plain_ids(part)]


def empty_note(count: int) -> list[str]:
    if not count:
        return []
    return [f"{count:,} text{'s are' if count > 1 else ' is'} empty, and gave no words."]
