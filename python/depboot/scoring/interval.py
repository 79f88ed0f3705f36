"""How far a score on few sentences may be from that on all text like them."""

from collections.abc import Sequence

import numpy as np

from depboot.scoring.evaluation import Evaluation


def interval(evaluation: Evaluation, metric: str) -> list[float] | None:
    """The 95% interval in percent, for a parse of the gold words.

    It is Wilson's, with Student's quantile and as many words as are worth as much as these: errors
    in a sentence come together. Resampling three sentences would give far too narrow a one.
    """
    marks, starts = evaluation.marks[metric], evaluation.gold.starts
    right, counted = (
        np.add.reduceat(one.astype(float), starts) for one in (marks.correct, marks.gold)
    )
    words, freedom = counted.sum(), np.count_nonzero(counted) - 1
    if not words:
        return None
    if not freedom:
        return [0.0, 100.0]
    share = right.sum() / words
    variance = np.square(right - share * counted).sum() / words**2 * (freedom + 1) / freedom
    worth = min(words, share * (1 - share) / variance) if variance else words
    # The start of the quantile's series in one over the degrees of freedom.
    slack = np.polyval([3.6, 2.82, 2.37, 1.96], 1 / freedom) ** 2 / worth
    reach = np.sqrt(slack * share * (1 - share) + slack**2 / 4)
    low, high = 100 * (share + slack / 2 + np.array([-reach, reach])) / (1 + slack)
    return [float(low), float(high)]


def span(bounds: Sequence[float] | None) -> str | None:
    return " to ".join(f"{bound:.1f}" for bound in bounds) if bounds else None
