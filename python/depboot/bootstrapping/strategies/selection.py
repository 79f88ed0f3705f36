"""What a loop keeps (Goutam and Ambati, "Exploring Self-training and Co-training")."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN
from depboot.bootstrapping.strategies.pool import Batch
from depboot.errors import DepbootError
from depboot.options.strategies import SentenceScore
from depboot.scoring.metrics import main_label
from depboot.scoring.pairing import Numbering
from depboot.treebank import Treebank, series

_THRESHOLDS = {"min": 0.7, "max": 0.99}
_CHUNK = re.compile(r"(?:^|\|)chunkid[=:-]([^|]+)", re.IGNORECASE)
_CHILDLESS_SHARE = 0.8


@dataclass(frozen=True)
class Everything:
    """Sentences at random."""

    def __call__(self, batch: Batch) -> NDArray[np.bool_]:
        return np.ones(len(batch.trees), bool)


@dataclass(frozen=True)
class Agreed:
    """Sentences to which all labellers give the same labelled tree."""

    def __call__(self, batch: Batch) -> NDArray[np.bool_]:
        return batch.per_sentence(np.logical_and, batch.agreed)


@dataclass(frozen=True)
class AgreedArcs:
    """Partial trees of the arcs on which all labellers agree."""

    def __call__(self, batch: Batch) -> NDArray[np.bool_]:
        return batch.agreed


@dataclass(frozen=True)
class ConfidentArcs:
    """Partial trees of the arcs that are at least this probable."""

    threshold: float = 0.9

    def __call__(self, batch: Batch) -> NDArray[np.bool_]:
        return batch.confidence >= self.threshold


@dataclass(frozen=True)
class Confident:
    """The sentences that score best or, given a threshold, any that reach it."""

    score: SentenceScore = "mean"
    threshold: float | None = None
    """`min` and `max` always have one."""
    chunk_labels: str | None = None
    """With commas between. By default the treebank shows which they are."""

    def __post_init__(self) -> None:
        if self.chunk_labels is not None and self.score != "inter-chunk":
            raise DepbootError("--chunk-labels applies only to --score inter-chunk.")

    def __call__(self, batch: Batch) -> NDArray[Any]:
        threshold = _THRESHOLDS.get(self.score) if self.threshold is None else self.threshold
        scores = self._scores(batch)
        return scores if threshold is None else scores >= threshold

    def _scores(self, batch: Batch) -> NDArray[np.float64]:
        confidence = batch.confidence.astype(np.float64)
        if self.score in ("min", "max"):
            return batch.per_sentence(np.minimum if self.score == "min" else np.maximum, confidence)
        counted = np.ones(len(confidence))
        if self.score == "inter-chunk":
            inner = self._inner_labels(batch.gold)
            codes, labels = batch.trees.coded("deprel")
            is_inner = [label in inner or main_label(label) in inner for label in labels]
            counted[np.array(is_inner)[codes] & (batch.trees.heads != 0)] = 0
        values = np.log(confidence.clip(1e-12)) if self.score == "product" else confidence
        mean = batch.per_sentence(np.add, values * counted) / batch.per_sentence(np.add, counted)
        return np.asarray(np.exp(mean) if self.score == "product" else mean)

    def _inner_labels(self, gold: Treebank) -> set[str]:
        if self.chunk_labels is None:
            return chunk_labels(gold)
        given, known = set(re.findall(r"[^,\s]+", self.chunk_labels)), gold.coded("deprel")[1]
        if strange := given - {*known, *map(main_label, known)}:
            raise DepbootError(
                f"--chunk-labels names {', '.join(sorted(strange))}, which {gold.source} does not "
                f"use. Its labels are: {', '.join(sorted(known)[:60])}."
            )
        return given


def chunk_labels(gold: Treebank) -> set[str]:
    """The labels of arcs inside chunks, for raw text marks no chunks of its own.

    If the treebank marks chunks, these are the labels that mostly stay within one. Otherwise they
    are those of words that seldom have dependents, such as determiners and auxiliaries.
    """
    codes, labels = gold.coded("deprel")
    rows = np.flatnonzero((gold.heads != UNKNOWN) & (gold.heads != 0) & (codes != UNKNOWN))
    governors = gold.governors[rows]
    if (chunks := _chunks(gold)) is not None:
        inside, share = (chunks[rows] == chunks[governors]) & (chunks[rows] >= 0), 0.5
    else:
        inside, share = ~np.isin(rows, governors), _CHILDLESS_SHARE
    counts = [np.bincount(codes[some], minlength=len(labels)) for some in (rows[inside], rows)]
    return {label for label, part, all in zip(labels, *counts, strict=True) if part > share * all}


def _chunks(gold: Treebank) -> NDArray[np.int64] | None:
    """A number for each word's `ChunkId` in MISC or FEATS, or -1."""
    numbers = Numbering()

    def number(value: str) -> int:
        return numbers[match[1]] if (match := _CHUNK.search(value)) else -1

    columns = (series.per_word(gold.coded(name), number, -1) for name in ("misc", "feats"))
    return next((chunks for chunks in columns if numbers), None)
