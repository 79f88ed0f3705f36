"""Whether two systems differ by more than chance."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from depboot.scoring.metrics import Marks
from depboot.scoring.pairing import Pairing

COMPARED = ("LAS", "UAS", "LS")
_RESAMPLES = 2_000
_LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """One score of a system beside that of another, in percent."""

    system: float
    other: float
    wins: int
    """Gold words that only the system gets right."""
    losses: int
    """Gold words that only the other gets right."""
    p_value: float
    """McNemar's exact test on those words, two-sided."""
    interval: tuple[float, float]
    """The 95% interval of `gain`, from a paired bootstrap over sentences."""

    @property
    def gain(self) -> float:
        return self.system - self.other

    @property
    def significant(self) -> bool:
        """Both tests agree. McNemar's alone is too eager: errors in a sentence come together."""
        return self.p_value < _LEVEL and not self.interval[0] <= 0 <= self.interval[1]


def mcnemar(wins: int, losses: int) -> float:
    """The chance that fair coin tosses split at least this unevenly."""
    tosses, fewer = wins + losses, min(wins, losses)
    steps = np.arange(fewer)
    log_ways = np.concatenate([[0], np.cumsum(np.log((tosses - steps) / (steps + 1)))])
    return min(1.0, 2 * float(np.exp(log_ways - tosses * math.log(2)).sum()))


def _by_sentence(pairing: Pairing, marks: Marks) -> NDArray[np.float64]:
    """For each gold sentence, the numerator and denominator of F1."""
    gold = pairing.gold.treebank
    (gold_starts, _), (system_starts, _) = pairing.positions()
    homes = np.searchsorted(gold_starts[gold.starts], system_starts, side="right") - 1
    correct, total = (
        np.add.reduceat(flags.astype(np.int64), gold.starts)
        for flags in (marks.correct, marks.gold)
    )
    return np.stack([2.0 * correct, total + np.bincount(homes[marks.system], minlength=len(gold))])


def compare(
    ours: tuple[Pairing, Mapping[str, Marks]],
    theirs: tuple[Pairing, Mapping[str, Marks]],
    seed: int,
) -> dict[str, Difference]:
    names = [name for name in COMPARED if ours[1][name].gold.any()]
    if not names:
        return {}
    counts = np.array(
        [
            [_by_sentence(pairing, marks[name]) for pairing, marks in (ours, theirs)]
            for name in names
        ]
    )
    random, size = np.random.default_rng(seed), counts.shape[-1]
    flat = counts.reshape(-1, size)
    sums = np.array(
        [
            flat @ np.bincount(random.integers(size, size=size), minlength=size)
            for _ in range(_RESAMPLES)
        ]
    ).reshape(_RESAMPLES, len(names), 2, 2)
    scores = 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)
    bounds = np.quantile(scores[..., 0] - scores[..., 1], [_LEVEL / 2, 1 - _LEVEL / 2], axis=0)
    differences = {}
    for name, (low, high) in zip(names, bounds.T.tolist(), strict=True):
        a, b = ours[1][name], theirs[1][name]
        wins, losses = int((a.correct & ~b.correct).sum()), int((b.correct & ~a.correct).sum())
        differences[name] = Difference(
            a.score.f1 or 0.0, b.score.f1 or 0.0, wins, losses, mcnemar(wins, losses), (low, high)
        )
    return differences
