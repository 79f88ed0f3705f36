"""The gold trees of a run: those to learn from, to choose on and to test on, kept apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN, Corpus, Spelling
from depboot.errors import DepbootError
from depboot.io import Trees, as_treebank
from depboot.model.core import Described
from depboot.model.inputs import require_tags
from depboot.treebank import Treebank

_HELD_OUT_SHARE = 0.1
_HELD_OUT_SENTENCES = 500
_FEWEST_TO_SPLIT = 5
_ENOUGH_WORDS = 1_000
"""On fewer, the scores of two parsers differ by chance as much as by their merit."""
_FOLDS = 5
_CHANCE_OVERLAP = 0.02
"""Short sentences recur in any text. More than this share of words was copied."""


@dataclass(frozen=True, eq=False)
class Split:
    whole: Treebank
    """The treebank as it was given."""
    train: Treebank
    dev: Treebank | None
    test: Treebank | None = None
    notes: list[str] = field(default_factory=list, compare=False)
    folds: Sequence["Split"] = field(default=(), compare=False)
    """If a held-out tenth is too little to judge by, other ways to split the treebank."""
    borrowed: bool = False
    """The user has no trees to learn from, and these are a related treebank."""

    @staticmethod
    def of(
        treebank: Trees,
        dev: Trees | None,
        test: Trees | None = None,
        *,
        seed: int,
        given_tags: bool,
        learned: bytes | None = None,
        needs_dev: bool = True,
    ) -> "Split":
        """Reads and checks the trees. Without `dev`, a tenth is held out, if there are enough.

        Args:
            learned: `Model.learned` of a model to continue. It may know any tree, also if it has
                no record of them, so none is held out.
            needs_dev: Otherwise, where there are `folds`, they take the place of dev.
        """
        train = whole = with_trees(treebank)
        held, tested = (None if trees is None else with_trees(trees) for trees in (dev, test))
        # Counts the labels now, since the part that is learned first may stay under the limit.
        whole.to_corpus(["deprel"])
        for trees in filter(None, (whole, held, tested) if given_tags else ()):
            require_tags(trees, trees.to_corpus())
        notes: list[str] = []
        folds: list[Split] = []
        for seen in filter(None, (whole, held)):
            tested = tested and _unseen(tested, "test", fingerprints(seen), seen.source, notes)
        if held:
            held = _unseen(held, "dev", fingerprints(whole), whole.source, notes)
            known = np.frombuffer(learned or b"", "<u8")
            held = _unseen(held, "dev", known, "the trees that the model has learned", notes)
        elif learned is None:
            folds = _folds(whole, seed)
            if needs_dev or not folds:
                train, held = _hold_out(whole, seed, notes)
            else:
                notes.append("No dev set was given, so the scores come from cross-validation.")
        return Split(whole, train, held, tested, notes, folds)

    @staticmethod
    def borrowing(related: Treebank, dev: Trees | None, test: Trees | None) -> "Split":
        """A related treebank in the place of the user's, without what is scored."""
        scored = [None if trees is None else with_trees(trees) for trees in (dev, test)]
        for trees in filter(None, scored):
            related = related.select(
                np.flatnonzero(~np.isin(fingerprints(related), fingerprints(trees)))
            )
        return replace(
            Split.of(related, *scored, seed=0, given_tags=False, learned=b""), borrowed=True
        )

    @property
    def doubt(self) -> float:
        """On a small dev set, by how much LAS two equally good parsers may differ. Otherwise 0."""
        words = int((self.dev.heads != UNKNOWN).sum()) if self.dev else _ENOUGH_WORDS
        # Two standard errors, where one word in four is right in only one of two parses, and half
        # as much again, as errors in a sentence come together.
        return 150 / math.sqrt(max(words, 1)) if words < _ENOUGH_WORDS else 0

    @property
    def held_out(self) -> bool:
        """Whether dev was taken from the treebank."""
        return self.train is not self.whole

    @cached_property
    def gold(self) -> Corpus:
        return self.train.to_corpus().with_spelling(self.spelling)

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling.learn(self.whole.to_corpus(()))

    def in_all_styles(self, trees: Corpus) -> Corpus:
        """With a copy as most text is written, if the treebank has vowel marks."""
        trees = trees.with_spelling(self.spelling)
        return Corpus.concat([trees, trees.unmarked()]) if self.spelling.marked else trees

    @cached_property
    def dev_corpus(self) -> Corpus | None:
        return self.dev.to_corpus() if self.dev else None


def with_trees(trees: Trees) -> Treebank:
    """The treebank, read if need be, unless it has no heads."""
    treebank = as_treebank(trees)
    if (treebank.heads == UNKNOWN).all():
        raise DepbootError(
            f"{treebank.source} has no heads: its HEAD column is blank. Trees are needed here; "
            "text without them goes after --raw."
        )
    return treebank


def fingerprints(treebank: Treebank) -> NDArray[np.uint64]:
    return treebank.to_corpus(()).fingerprints()


def distinct_trees(treebank: Treebank) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """A number for each sentence, which its copies share, and the numbers of those with heads."""
    originals = treebank.to_corpus(()).originals()
    annotated = np.logical_or.reduceat(treebank.heads != UNKNOWN, treebank.starts)
    return originals, np.unique(originals[annotated])


def describe(treebank: Treebank) -> Described:
    """Without its folder, which is nobody's business once a model is shared."""
    name = treebank.source.replace("\\", "/").rpartition("/")[2]
    return Described(source=name, sentences=len(treebank), words=treebank.word_count)


def _unseen(
    scored: Treebank, role: str, seen: NDArray[np.uint64], place: str, notes: list[str]
) -> Treebank:
    """Dev or test without the sentences that were learned from, whose scores would mislead."""
    is_seen = np.isin(fingerprints(scored), seen)
    share = scored.lengths[is_seen].sum() / scored.word_count
    overlap = f"{share:.0%} of the {role} set, {scored.source}, is also in {place}"
    if share > 0.5:
        raise DepbootError(
            f"{overlap}, so its scores would mean nothing. Use other sentences, or no {role} set."
        )
    if share <= _CHANCE_OVERLAP:
        return scored
    notes.append(f"{overlap}. Those {is_seen.sum():,} sentences are not scored.")
    return scored.select(np.flatnonzero(~is_seen))


def _hold_out(whole: Treebank, seed: int, notes: list[str]) -> tuple[Treebank, Treebank | None]:
    originals, annotated = distinct_trees(whole)
    if len(annotated) < _FEWEST_TO_SPLIT:
        return whole, None
    count = min(max(1, round(_HELD_OUT_SHARE * len(annotated))), _HELD_OUT_SENTENCES)
    held = np.isin(originals, np.random.default_rng(seed).permutation(annotated)[:count])
    notes.append(
        f"No dev set was given, so {held.sum():,} of the {len(whole):,} trees are held out as one. "
        "The final model learns from them too."
    )
    return _parted(whole, held)


def _folds(whole: Treebank, seed: int) -> list[Split]:
    """As many of five as it takes to score enough words."""
    originals, annotated = distinct_trees(whole)
    heads = np.add.reduceat(whole.heads != UNKNOWN, whole.starts, dtype=np.int64)
    words = int(heads[np.unique(originals, return_index=True)[1]].sum())
    if len(annotated) < _FEWEST_TO_SPLIT or _HELD_OUT_SHARE * words >= _ENOUGH_WORDS:
        return []
    parts = np.array_split(np.random.default_rng(seed).permutation(annotated), _FOLDS)
    count = math.ceil(_FOLDS * _ENOUGH_WORDS / words)
    return [Split(whole, *_parted(whole, np.isin(originals, part))) for part in parts[:count]]


def _parted(whole: Treebank, held: NDArray[np.bool_]) -> tuple[Treebank, Treebank]:
    return whole.select(np.flatnonzero(~held)), whole.select(np.flatnonzero(held))
