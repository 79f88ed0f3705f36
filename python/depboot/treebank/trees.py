"""The shape of trees, for all words of a treebank at once."""

import numpy as np

from depboot._native import UNKNOWN
from depboot.treebank.series import Integers


def rows_on_cycles(ids: Integers, heads: Integers) -> Integers:
    """The words that are their own ancestors. All heads must lie inside their sentences."""
    top = len(ids)
    has_parent = (heads != UNKNOWN) & (heads > 0)
    above = np.append(np.where(has_parent, np.arange(top) - ids + heads, top), top)
    # Each round doubles how far a word looks up its tree, until it sees the top or a cycle.
    for _ in range(int(ids.max(initial=0)).bit_length()):
        if above.min() == top:
            break
        above = above[above]
    return np.unique(above[above != top])
