"""Where the papers' strategies start: the treebank, with word classes and any silver trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from depboot._native import Corpus, WordClasses
from depboot.bootstrapping.outcome import Candidate, Outcome, best_of
from depboot.bootstrapping.setup import Setup, brought
from depboot.bootstrapping.strategies.pool import shared_labelling
from depboot.bootstrapping.verdict import needed_words
from depboot.cache import Codec
from depboot.errors import DepbootError
from depboot.model.core import with_confidence
from depboot.options.classes import ClassOptions, checked_sizes, context_of
from depboot.options.declare import changed, pick
from depboot.parsers import Parser, ParserKind, Source
from depboot.training import Plan
from depboot.treebank import Treebank
from depboot.word_classes import classes


@dataclass(frozen=True)
class Clustering:
    """How to find word classes in a run's raw text."""

    options: ClassOptions = field(default_factory=lambda: pick(ClassOptions, {}))

    def __post_init__(self) -> None:
        checked_sizes(self.options, parses=True)

    def settings(self) -> dict[str, Any]:
        return {"method": self.options["method"], **changed(ClassOptions, self.options)}

    def of(self, setup: Setup, baseline: Parser) -> WordClasses:
        if self == Clustering():
            return setup.raw.classes
        key = setup.cache.key("classes", self, setup.raw.key, baseline)
        return setup.cache.get(
            key, lambda: self._induce(setup, baseline), Codec.native(WordClasses)
        )

    def _induce(self, setup: Setup, baseline: Parser) -> WordClasses:
        raw, options = setup.raw, self.options.copy()
        options["seed"], options["context"] = setup.recipe.seed, context_of(options, parses=True)
        parts = [setup.trainer.split.gold, raw.silver]
        sure = [np.ones(part.word_count) for part in parts]
        if raw.sentences and (options["context"] != "neighbours" or options["backoff"]):
            with setup.runner.listener.task("Parsing raw text for LDA") as progress:
                for trees, confidence in shared_labelling(setup, baseline).blocks(setup):
                    parts.append(trees)
                    sure.append(confidence.astype(np.float64))
                    progress(sum(map(len, parts[2:])) / len(raw.sentences))
        else:
            parts.append(raw.sentences)
        text = Treebank.from_corpus(Corpus.concat(parts))
        if options["min_confidence"]:
            text = with_confidence(text, np.concatenate(sure))
        return classes(text, runner=setup.runner, **options).native


def start(
    setup: Setup, clustering: Clustering | None, labellers: Sequence[ParserKind] = ()
) -> tuple[Candidate, Outcome]:
    """The learner with all but the sentences that a strategy is going to add, and the way there.

    Classes that the user brings take the place of `clustering`.
    """
    recipe, raw = setup.recipe, setup.raw
    if setup.budget is not None:
        raise DepbootError("--budget applies only to the strategy teach. Use --iterations.")
    reads_vectors = any(kind.reads_vectors for kind in (recipe.parser, *labellers))
    if recipe.encoder and not reads_vectors:
        raise DepbootError(
            "Only the neural parser can use an encoder: make it learner or labeller."
        )
    baseline = setup.train(setup.baseline_plan())
    without_raw, gains = setup.without_raw(baseline)
    helpers = [name for name in brought(recipe) if name not in brought(without_raw.plan.recipe)]
    if helpers and not reads_vectors:
        setup.runner.listener.note("Only the neural parser reads vectors, so they are not used.")
    first = without_raw

    def add(source: str, plan: Plan) -> Candidate:
        gains.append((source, first, after := setup.train(plan)))
        return after

    if recipe.classes is None and clustering is not None:
        informed = replace(first.plan.recipe, classes=clustering.of(setup, baseline.parser))
        first = add("Word classes", Plan("With word classes", informed))
    if raw.silver:
        silver = (Source(raw.silver, "taught"),)
        first = add("Silver trees", Plan("With the silver trees", first.plan.recipe, silver))
    return first, Outcome(
        baseline=baseline,
        best=chosen(setup, without_raw, baseline, *(after for _, _, after in gains)),
        without_raw=without_raw,
        helpers=helpers if reads_vectors else (),
        gains=gains,
        contender=first,
    )


def chosen(setup: Setup, safe: Candidate, *candidates: Candidate) -> Candidate:
    """`best_of`. From too little text these strategies may do harm, so dev must show a gain."""
    return best_of(*candidates, usual=safe if needed_words(setup) else None)
