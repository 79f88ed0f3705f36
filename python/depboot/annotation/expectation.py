"""Which value the rest of a treebank leads one to expect of each word.

Each context, such as the form or the label, gives the counts of the values that the *other* words
have in it. A log-linear model, fitted to the treebank itself, says how far to trust each context.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from depboot.annotation.words import LEAST_ODDS, Numbers, numbered, tally
from depboot.model.confidence import Floats

_SLIPS = 0.01
"""The share of values that is taken to be wrong."""
_TEMPER = 0.75
"""Language has more exceptions than the model expects."""
_FITTED_WORDS, _WORDS_AT_ONCE = 3_000, 20_000
_SHRINKAGE = 2.0


@dataclass(frozen=True)
class Surprise:
    word: int
    expected: int
    odds: float
    """That the word's own value is a slip."""
    reason: str


class _Counts:
    """How often each value occurs in each instance of one context."""

    def __init__(self, keys: Numbers, values: Numbers) -> None:
        self._keys, self._size = keys, int(values.max()) + 1
        self._pairs, self._counts = np.unique(keys * self._size + values, return_counts=True)
        owners = self._pairs // self._size
        self._ranked = self._pairs[np.lexsort((-self._counts, owners))] % self._size
        self._firsts = np.searchsorted(owners, np.arange(keys.max() + 2))

    def commonest(self, words: Numbers) -> list[Numbers]:
        """Two values for each word, since the first may owe its place to the word itself."""
        first, end = self._firsts[self._keys[words]], self._firsts[self._keys[words] + 1]
        return [self._ranked[first], self._ranked[np.minimum(first + 1, end - 1)]]

    def of(self, words: Numbers, candidates: Numbers) -> Numbers:
        pairs = self._keys[words, None] * self._size + candidates
        places = np.searchsorted(self._pairs, pairs) % len(self._pairs)
        counts: Numbers = self._counts[places] * (self._pairs[places] == pairs)
        return counts


class _Evidence:
    """For some words: candidate values, of which the first is their own, and what speaks for each.

    All other values are one further outcome, for which nothing speaks.
    """

    def __init__(self, words: Numbers, values: Numbers, contexts: list[_Counts]) -> None:
        totals, own = np.bincount(values), values[words, None]
        if len(totals) <= 2 * len(contexts):
            others = (own + np.arange(1, len(totals))) % len(totals)
        else:
            others = np.sort(np.column_stack([top for c in contexts for top in c.commonest(words)]))
        self.candidates = np.hstack([own, others])
        is_own = self.candidates == own
        repeated = is_own | (self.candidates == np.roll(self.candidates, 1, axis=1))
        repeated[:, 0] = False
        share = (totals[self.candidates] - is_own + 0.5) / (len(values) + len(totals))
        self.prior = share * ~repeated
        self.counts = np.stack([c.of(words, self.candidates) - is_own for c in contexts], axis=-1)
        self.features = np.log1p(self.counts / share[..., None])

    def probabilities(self, weights: Floats) -> Floats:
        scores = self.prior * np.exp(np.minimum(self.features @ weights, 200))
        rest = 1 - self.prior.sum(axis=1, keepdims=True)
        shares: Floats = scores / (scores.sum(axis=1, keepdims=True) + rest)
        return shares

    def fit(self) -> Floats:
        size = self.features.shape[-1]
        weights = start = np.full(size, 1 / size)
        for _ in range(12):
            weighted = self.features * self.probabilities(weights)[..., None]
            mean = weighted.sum(axis=1)
            gradient = (mean - self.features[:, 0]).sum(axis=0) + _SHRINKAGE * (weights - start)
            curvature = np.einsum("wci,wcj->ij", weighted, self.features) - mean.T @ mean
            step = np.linalg.solve(curvature + _SHRINKAGE * np.eye(size), gradient)
            weights = weights - step / max(1, 3 * np.abs(step).max())
        # Rounding hides the last digits, which depend on the number of threads.
        return weights.round(4)


def surprises(values: Numbers, contexts: Mapping[str, list[Numbers]]) -> list[Surprise]:
    """The words whose value is unlikely. Each context has a name, and the keys that make it up."""
    if not contexts or not len(values) or values.min() == values.max():
        return []
    counts = [_Counts(numbered(*keys), values) for keys in contexts.values()]
    everyone, names = np.arange(len(values)), list(contexts)
    weights = _Evidence(everyone[:: len(values) // _FITTED_WORDS + 1], values, counts).fit()
    found = []
    for words in np.array_split(everyone, len(values) // _WORDS_AT_ONCE + 1):
        evidence = _Evidence(words, values, counts)
        chances = evidence.probabilities(weights)
        best = chances.argmax(axis=1)
        # A slip is taken to give each value as often as the treebank has it.
        ratio = evidence.prior[:, 0] * chances.max(axis=1) / (chances[:, 0] + 1e-12)
        odds = (_SLIPS * ratio) ** _TEMPER
        for at in np.flatnonzero((best > 0) & (odds >= LEAST_ODDS)):
            features, seen = evidence.features[at, [0, best[at]]], evidence.counts[at]
            context = int(((features[1] - features[0]) * weights).argmax())
            reason = tally(names[context], seen[0, context], seen[best[at], context])
            found.append(Surprise(words[at], evidence.candidates[at, best[at]], odds[at], reason))
    return found
