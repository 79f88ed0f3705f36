"""The raw sentences of a loop: parsed block by block as needed, judged, and drawn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from depboot._native import UNKNOWN, Corpus
from depboot.bootstrapping.outcome import Parsed
from depboot.bootstrapping.setup import Setup
from depboot.columns import blocks_of, right_arcs
from depboot.errors import DepbootError
from depboot.model.confidence import Confidence
from depboot.parsers import Parser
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


Selector: TypeAlias = Callable[[Batch], ArrayLike]
"""Returns a truth for each sentence, a truth for each word, or a score for each sentence."""


class Labelling:
    """The pool as one parser parses it. No block is parsed before it is asked for, or twice."""

    def __init__(self, setup: Setup, parser: Parser) -> None:
        dev, self._parser, self._parses = setup.dev_corpus, parser, dict[int, Parse]()
        parsed = parser.analyse(parser.readable(dev), setup.runner, scored=True)
        self._confidence = Confidence.fit(dev, parsed)

    def blocks(self, setup: Setup) -> Iterator[Parse]:
        pool, cache = setup.raw.pool, setup.cache
        blocks = cache.get(cache.key("blocks", pool), lambda: list(blocks_of(pool, _BLOCK_WORDS)))
        for number, block in enumerate(blocks):
            if number not in self._parses:
                scored = self._parser.analyse(block, setup.runner, scored=True)
                trees = scored.keep(ANALYSIS).with_classes(None)
                self._parses[number] = trees, self._confidence.of(scored).astype(np.float32)
            yield self._parses[number]


def shared_labelling(setup: Setup, parser: Parser) -> Labelling:
    """For a parser that other methods of an experiment may use too."""
    key = setup.cache.key("labelling", parser, setup.raw.pool, setup.dev_corpus)
    return setup.cache.get(key, lambda: Labelling(setup, parser))


class Ranking:
    """What `keep` makes of the pool, as long as the labellers stay the same."""

    def __init__(self, setup: Setup, labellings: Sequence[Labelling], keep: Selector) -> None:
        self.labellings, self._setup, self._keep = list(labellings), setup, keep
        self._unseen = zip(*(labelling.blocks(setup) for labelling in labellings), strict=True)
        self._blocks: list[Corpus] = []
        self._scores = np.empty(0)
        self._ranked, self._agreed = False, 0

    def draw(self, count: int, taken: Sequence[int]) -> tuple[Corpus, list[int], Parsed]:
        """The best sentences that are not yet `taken`, with their places and a tally."""

        def left() -> NDArray[np.intp]:
            return np.setdiff1d(np.flatnonzero(~np.isnan(self._scores)), np.array(taken, np.intp))

        with self._setup.runner.listener.task("Parsing raw text") as progress:
            # The pool is in random order, so unless there are scores the first to pass will do.
            while self._ranked or len(left()) < count:
                if (parses := next(self._unseen, None)) is None:
                    break
                self._judge(parses)
                whole = len(self._scores) / len(self._setup.raw.pool)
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
        parsed = Parsed(
            parsed_sentences=len(self._scores),
            parsed_words=sum(block.word_count for block in self._blocks),
            agreed_sentences=self._agreed if len(self.labellings) > 1 else None,
        )
        return trees, places.tolist(), parsed

    def _judge(self, parses: Sequence[Parse]) -> None:
        trees, confidence = parses[0]
        agreed = np.logical_and.reduce([right_arcs(trees, other) for other, _ in parses])
        treebanks = [Treebank.from_corpus(parse) for parse, _ in parses]
        batch = Batch(treebanks, confidence, agreed, self._setup.trainer.split.train)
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
