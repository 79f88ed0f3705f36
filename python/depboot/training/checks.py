"""Ordinary mistakes in a treebank or its split, caught before any work."""

import numpy as np

from depboot._native import UNKNOWN
from depboot.errors import DepbootError
from depboot.progress import Runner
from depboot.scoring.evaluation import Trees, as_treebank
from depboot.treebank import Treebank

_HELD_OUT_SHARE = 0.1
_HELD_OUT_SENTENCES = 500
_FEWEST_TO_SPLIT = 5


def with_trees(trees: Trees) -> Treebank:
    """The treebank, read if need be, unless it has no heads."""
    treebank = as_treebank(trees)
    if (treebank.heads == UNKNOWN).all():
        raise DepbootError(
            f"{treebank.source} has no heads: its HEAD column is blank. Trees are needed here; "
            "text without them goes after --raw."
        )
    return treebank


def check_unseen(held_out: Treebank, role: str, seen: Treebank, runner: Runner) -> None:
    """Refuses dev or test sentences that were learned from, as their scores would mislead."""
    ours, theirs = (part.to_corpus(()).fingerprints() for part in (held_out, seen))
    share = held_out.lengths[np.isin(ours, theirs)].sum() / held_out.word_count
    overlap = f"{share:.0%} of the {role} set, {held_out.source}, is also in {seen.source}"
    if share > 0.5:
        raise DepbootError(
            f"{overlap}, so its scores would mean nothing. Use other sentences, or no {role} set."
        )
    if share > 0.1:
        runner.listener.note(f"{overlap}, which flatters its scores.")


def hold_out(treebank: Treebank, seed: int, runner: Runner) -> tuple[Treebank, Treebank | None]:
    """Splits off a tenth of the trees as a dev set, and says so, unless there are too few."""
    annotated = np.flatnonzero(np.logical_or.reduceat(treebank.heads != UNKNOWN, treebank.starts))
    if len(annotated) < _FEWEST_TO_SPLIT:
        return treebank, None
    count = min(max(1, round(_HELD_OUT_SHARE * len(annotated))), _HELD_OUT_SENTENCES)
    chosen = np.sort(np.random.default_rng(seed).permutation(annotated)[:count])
    runner.listener.note(
        f"No dev set was given, so {count:,} of the {len(treebank):,} trees are held out as one. "
        "The final model learns from them too."
    )
    return treebank.select(np.setdiff1d(np.arange(len(treebank)), chosen)), treebank.select(chosen)
