"""The raw sentences of a loop: parsed block by block as needed, judged, and drawn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from depboot._native import UNKNOWN, Corpus
from depboot.bootstrapping.study import Study
from depboot.errors import DepbootError
from depboot.model import Model
from depboot.model.confidence import Confidence, right_arcs
from depboot.model.pipeline import blocks_of
from depboot.treebank import Treebank
from depboot.treebank.layout import ANALYSIS
from depboot.treebank.series import pl

_BLOCK_WORDS = 25_000

Parse: TypeAlias = tuple[Corpus, NDArray[np.float32]]
"""Trees, and the probability of each arc."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Some raw sentences as the labellers parsed them. The first labeller's trees are learned."""

    parses: Sequence[Treebank]
    """One for each labeller."""
    confidence: NDArray[np.float32]
    """For each word, the probability that the first labeller's head and label are right."""
    agreed: NDArray[np.bool_]
    """For each word, whether all labellers gave it the same head and label."""
    gold: Treebank
    """The treebank that the parsers learn from."""

    @property
    def trees(self) -> Treebank:
        return self.parses[0]

    @cached_property
    def words(self) -> "pl.DataFrame":
        """`trees.words`, with the columns `confidence` and `agreed`."""
        return self.trees.words.with_columns(
            confidence=pl.Series(self.confidence), agreed=pl.Series(self.agreed)
        )

    def per_sentence(self, operation: np.ufunc, values: ArrayLike) -> NDArray[Any]:
        """Folds a value for each word into one for each sentence, with `np.add` or the like."""
        return operation.reduceat(np.asarray(values), self.trees.starts)


Keep: TypeAlias = Callable[[Batch], ArrayLike]
"""Returns a truth for each sentence, a truth for each word, or a score for each sentence."""


def parsed_blocks(study: Study, model: Model) -> Iterator[Parse]:
    """The pool as `model` parses it. No block is parsed before it is asked for, or twice."""
    once = study.shelf.once
    blocks = once(study.material, "blocks", lambda: list(blocks_of(study.pool, _BLOCK_WORDS)))
    by_model = once(study.material, "parses", WeakKeyDictionary[Model, dict[int, Parse]])
    parses = by_model.setdefault(model, {})
    confidence = once(model, "confidence", partial(_calibrate, study, model))
    for number, block in enumerate(blocks):
        if number not in parses:
            scored = model.analyse(model.readable(block), study.runner, scored=True)
            trees = scored.keep(ANALYSIS).with_classes(None)
            parses[number] = trees, confidence.of(scored).astype(np.float32)
        yield parses[number]


def _calibrate(study: Study, model: Model) -> Confidence:
    assert study.split.dev is not None
    dev = study.split.dev.to_corpus()
    return Confidence.fit(dev, model.analyse(model.readable(dev), study.runner, scored=True))


class Offer:
    """What `keep` makes of the pool, as long as the labellers stay the same."""

    def __init__(self, study: Study, labellers: Sequence[Model], keep: Keep) -> None:
        self.labellers, self._study, self._keep = list(labellers), study, keep
        self._unseen = zip(*(parsed_blocks(study, model) for model in labellers), strict=True)
        self._blocks: list[Corpus] = []
        self._scores = np.empty(0)
        self._ranked, self._agreed = False, 0

    def draw(self, count: int, taken: Sequence[int]) -> tuple[Corpus, dict[str, Any]]:
        """The best sentences that are not yet `taken`, with their places and a tally."""

        def left() -> NDArray[np.intp]:
            return np.setdiff1d(np.flatnonzero(~np.isnan(self._scores)), np.array(taken, np.intp))

        with self._study.runner.listener.task("Parsing raw text") as progress:
            # The pool is in random order, so unless there are scores the first to pass will do.
            while self._ranked or len(left()) < count:
                if (parses := next(self._unseen, None)) is None:
                    break
                self._judge(parses)
                whole = len(self._scores) / len(self._study.material.raw)
                progress(whole if self._ranked else min(1, max(whole, len(left()) / count)))
        places = left()
        places = np.sort(places[np.argsort(-self._scores[places], kind="stable")[:count]])
        ends = np.cumsum([len(block) for block in self._blocks])
        shares = np.split(places, np.searchsorted(places, ends[:-1]))
        trees = Corpus.concat(
            [
                block.select((share - (end - len(block))).tolist())
                for block, share, end in zip(self._blocks, shares, ends, strict=True)
            ]
        )
        return trees, {
            "places": places.tolist(),
            "parsed_sentences": len(self._scores),
            "parsed_words": sum(block.word_count for block in self._blocks),
            "agreed_sentences": self._agreed if len(self.labellers) > 1 else None,
        }

    def _judge(self, parses: Sequence[Parse]) -> None:
        trees, confidence = parses[0]
        agreed = np.logical_and.reduce([right_arcs(trees, other) for other, _ in parses])
        treebanks = [Treebank.from_corpus(parse) for parse, _ in parses]
        batch = Batch(treebanks, confidence, agreed, self._study.split.train)
        self._agreed += int(batch.per_sentence(np.logical_and, agreed).sum())
        verdict = np.asarray(self._keep(batch))
        is_truth = verdict.dtype == bool
        if is_truth and verdict.shape == (trees.word_count,):
            trees, verdict = _only(trees, verdict), batch.per_sentence(np.logical_or, verdict)
        if verdict.shape != (len(trees),) or verdict.dtype.kind not in "biuf":
            raise DepbootError(
                f"keep must return a truth or a score for each of the {len(trees):,} sentences, "
                f"or a truth for each of their {trees.word_count:,} words, and none may be null. "
                f"It returned {verdict.dtype} values of shape {verdict.shape}."
            )
        self._ranked = not is_truth
        self._blocks.append(trees)
        scores = np.where(verdict, 0, np.nan) if is_truth else verdict
        self._scores = np.concatenate([self._scores, scores])


def _only(trees: Corpus, kept: NDArray[np.bool_]) -> Corpus:
    """Partial trees: the other words stay, without head or label."""
    codes, labels = trees.column("deprel")
    unknown = np.uint32(UNKNOWN)
    cut = trees.with_heads(np.where(kept, trees.heads(), unknown))
    return cut.with_column("deprel", np.where(kept, codes, unknown), labels)
