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
    """For each word: `start` and `end` in characters of its document, and perhaps `confidence`."""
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
        numbers = {name: self.numbers[name] for name in ("start", "end")}
        if confidence is not None:
            numbers["confidence"] = confidence.round(4)
        return replace(self, numbers=numbers)

    def id_column(self, lengths: Integers) -> "pl.Series":
        """Each word's document, given the lengths of the sentences."""
        return series.take(as_column(self.ids), np.repeat(self.documents, lengths))


def plain_ids(ids: Ids) -> Sequence[Any]:
    return ids if isinstance(ids, Sequence) else ids.to_list()


def as_column(ids: Ids) -> "pl.Series":
    """Ids of mixed types become text."""
    if isinstance(ids, pl.Series):
        return ids
    if len(set(map(type, ids)) - {type(None)}) > 1:
        ids = [None if one is None else str(one) for one in ids]
    return pl.Series(list(ids))


def join_ids(parts: Sequence[Ids]) -> Ids:
    columns = list(map(as_column, parts))
    if len({column.dtype for column in columns}) == 1:
        return series.chain(columns)
    return [one for column in columns for one in column.to_list()]


def empty_note(count: int) -> list[str]:
    if not count:
        return []
    return [f"{count:,} text{'s are' if count > 1 else ' is'} empty, and gave no words."]
