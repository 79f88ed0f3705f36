"""The probability that an arc is right: a classifier of right and wrong arcs, after Cerisara."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from depboot._native import ALTERNATIVES, UNKNOWN, Corpus
from depboot.columns import codes_in, right_arcs
from depboot.treebank import series

_CATEGORIES = ("deprel", "upos")
_MEASURES = 9
_SHRINKAGE = 3.0
"""How hard weights are pulled towards trusting the parser's own estimate."""

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Confidence:
    """A logistic regression on the parser's scores, the shape of the tree, the label and tag."""

    weights: list[float]
    offsets: dict[str, dict[str, float]]
    """For each column in `_CATEGORIES`, what each of its values adds."""

    def __post_init__(self) -> None:
        """Checks numbers that may come from a file."""
        offsets = [offset for name in _CATEGORIES for offset in self.offsets[name].values()]
        if len(self.weights) != _MEASURES or not np.isfinite([*self.weights, *offsets]).all():
            raise ValueError("the weights of the confidence are not as expected")

    @staticmethod
    def uncalibrated() -> "Confidence":
        """The parser's own estimate, as it is."""
        return Confidence([1.0] + [0.0] * (_MEASURES - 1), {name: {} for name in _CATEGORIES})

    @staticmethod
    def fit(gold: Corpus, parsed: Corpus) -> "Confidence":
        """Learns from a scored parse of sentences that the parser was not trained on."""
        known = gold.heads() != UNKNOWN
        right = right_arcs(gold, parsed)[known]
        columns, names = [_measures(parsed)[known]], []
        for name in _CATEGORIES:
            codes, values = parsed.column(name)
            common = [code for code in range(len(values)) if (codes[known] == code).sum() >= 10]
            columns.append((codes[known, None] == np.array(common)).astype(np.float64))
            names += [(name, values[code]) for code in common]
        features = np.hstack(columns)
        prior = np.zeros(features.shape[1])
        prior[0] = 0.5
        weights = prior.copy()

        def loss(weights: Floats) -> float:
            misses = np.logaddexp(0, np.where(right, -1, 1) * (features @ weights))
            return float(misses.sum() + _SHRINKAGE / 2 * np.square(weights - prior).sum())

        for _ in range(25):
            estimate = _sigmoid(features @ weights)
            gradient = features.T @ (estimate - right) + _SHRINKAGE * (weights - prior)
            spread = np.maximum(estimate * (1 - estimate), 0.02)
            curvature = (features.T * spread) @ features + _SHRINKAGE * np.eye(len(weights))
            step, before = np.linalg.solve(curvature, gradient), loss(weights)
            # Newton's method overshoots where a weak parser is sure of itself.
            while loss(weights - step) > before + 1e-6:
                step /= 2
            weights -= step
        # Rounding hides the last digits, which depend on the number of threads.
        fitted = weights.round(4).tolist()
        offsets: dict[str, dict[str, float]] = {name: {} for name in _CATEGORIES}
        for (name, value), weight in zip(names, fitted[_MEASURES:], strict=True):
            offsets[name][value] = weight
        return Confidence(fitted[:_MEASURES], offsets)

    def of(self, parsed: Corpus) -> Floats:
        """One probability for each word of a scored parse."""
        odds = _measures(parsed) @ np.array(self.weights)
        for name, offsets in self.offsets.items():
            odds += series.per_word(
                parsed.column(name), defaultdict(float, offsets).__getitem__, 0.0
            )
        return _sigmoid(odds)


def _sigmoid(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def _measures(parsed: Corpus) -> Floats:
    heads, labels, scores, names = parsed.alternatives()
    shape = (-1, ALTERNATIVES)
    head, lengths = parsed.heads().astype(np.int64), parsed.lengths().astype(np.int64)
    same_head = heads.reshape(shape) == head[:, None]
    same_arc = same_head & (labels.reshape(shape) == codes_in(parsed, "deprel", names)[:, None])
    own, of_head = ((scores.reshape(shape) * same).sum(axis=1) for same in (same_arc, same_head))
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    first = (np.cumsum(lengths) - lengths)[sentence]
    rows = np.arange(len(head))
    governor = np.where(head == 0, rows, first + head - 1)
    return np.column_stack(
        [
            _log_odds(own),
            np.ones(len(head)),
            own,
            _log_odds(of_head),
            of_head,
            own[governor],
            (np.bincount(sentence, own, len(lengths)) / lengths)[sentence],
            np.log1p(np.abs(governor - rows)),
            np.log(lengths)[sentence] - 3,
        ]
    )


def _log_odds(probability: Floats) -> Floats:
    held = np.clip(probability.astype(np.float64), 1e-4, 1 - 1e-4)
    return np.log(held / (1 - held))
