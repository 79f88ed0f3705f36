"""The shape of trees, for all words of a treebank at once."""

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN
from depboot.treebank.series import Integers


def governor_rows(ids: Integers, heads: Integers) -> Integers:
    """The row of each word's head. Roots have the number of words, and missing heads one more."""
    rows = np.arange(len(ids)) - ids + heads
    return np.where(heads == UNKNOWN, len(ids) + 1, np.where(heads == 0, len(ids), rows))


def rows_on_cycles(ids: Integers, heads: Integers) -> Integers:
    """The words that are their own ancestors. All heads must lie inside their sentences."""
    top = len(ids)
    above = np.append(np.minimum(governor_rows(ids, heads), top), top)
    # Each round doubles how far a word looks up its tree, until it sees the top or a cycle.
    for _ in range(int(ids.max(initial=0)).bit_length()):
        if above.min() == top:
            break
        above = above[above]
    return np.unique(above[above != top])


def non_projective(ids: Integers, heads: Integers) -> NDArray[np.bool_]:
    """The words whose arc passes over a word that their head does not dominate.

    Without cycles. Sentences with a missing head are given the benefit of the doubt.
    """
    top = len(ids)
    parents = np.minimum(governor_rows(ids, heads), top)
    first, size = _subtree_ranks(parents)
    # An arc is projective if the ranks of the words under it lie within those of the head's tree.
    arcs = np.flatnonzero(parents != top)
    head = parents[arcs]
    spans = np.column_stack([np.minimum(arcs, head), np.maximum(arcs, head) + 1]).ravel()
    padded = np.append(first, 0)
    found = np.zeros(top, bool)
    if len(arcs):
        lowest, highest = (pick.reduceat(padded, spans)[::2] for pick in (np.minimum, np.maximum))
        found[arcs] = (lowest < first[head]) | (highest >= first[head] + size[head])
    sentences = np.cumsum(ids == 1)
    found[np.isin(sentences, sentences[heads == UNKNOWN])] = False
    return found


def _subtree_ranks(parents: Integers) -> tuple[Integers, Integers]:
    """The rank of each word in a depth-first walk, and the size of its subtree."""
    top = len(parents)
    size, above = np.ones(top + 1, np.int64), np.append(parents, top)
    jumps = []
    while above.min() != top:
        jumps.append(above)
        size += np.bincount(above, size, top + 1).astype(np.int64) * (np.arange(top + 1) != top)
        above = above[above]
    # A word comes one after its parent, and after the subtrees of its earlier siblings.
    order = np.argsort(parents, kind="stable")
    before = np.cumsum(size[order]) - size[order]
    rank = np.zeros(top + 1, np.int64)
    rank[order] = 1 + before - before[np.searchsorted(parents[order], parents[order])]
    for jump in jumps:
        rank += rank[jump]
    return rank[:top], size[:top]
