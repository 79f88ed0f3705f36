"""The graph and transition parsers, which read a perceptron tagger's tags."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

from depboot._native import Corpus, GraphParser, Job, TransitionParser
from depboot.columns import is_tagged
from depboot.parsers.native import (
    NativeParser,
    jackknife_guesser,
    jackknife_tagger,
    learn_rules,
    train_tagger,
)
from depboot.parsers.protocol import Recipe, Source, Training
from depboot.parsers.related import has_related, with_copies
from depboot.progress import Runner

_AMPLE_WORDS = 200_000
"""With this many well-tagged words, a hidden layer serves the transition parser better."""
_RELATED_WORDS, _RELATED_PASSES = 100_000, 1
_GOLD_WEIGHT = 4
"""Keeps a related treebank from drowning the user's."""


class _Pipeline(NativeParser):
    @classmethod
    def train(cls, training: Training) -> Self:
        recipe, runner = training.recipe, training.runner
        others = with_copies(training.others, _RELATED_WORDS, _RELATED_PASSES, recipe.seed)
        weight = _GOLD_WEIGHT if has_related(others) else 1
        tagger, gold = jackknife_tagger(training)
        if tagger and (trusted := [source for source in others if source.trusted_tags]):
            sources = [Source(training.gold, weight=weight), *trusted]
            tagger = train_tagger(sources, recipe.seed, runner, f"{training.title}: tagger")
        if tagger and not cls._has_hidden_layer(others):
            # A perceptron should learn from the tags that it will be given.
            job = runner.unseen_job()
            others = tuple(
                replace(s, trees=tagger.tag(job, s.trees.without_tags())) for s in others
            )
        sources = [Source(gold, weight=weight), *others]
        guesser, hinted = jackknife_guesser(training, sources, reads_tags=True)
        with runner.job(training.title) as job:
            core = cls._train_core(job, hinted, recipe)
        return cls(
            core=core,
            tagger=tagger,
            guesser=guesser,
            classes=recipe.classes,
            spelling=training.spelling,
            rules=learn_rules(training),
            lexicon=recipe.lexicon,
        )

    @classmethod
    def _has_hidden_layer(cls, sources: Sequence[Source]) -> bool:
        return False

    @classmethod
    @abstractmethod
    def _train_core(cls, job: Job, sources: Sequence[Source], recipe: Recipe) -> object: ...

    def guessable(self, corpus: Corpus, runner: Runner) -> Corpus:
        corpus = super().guessable(corpus, runner)
        return self.tagger.tag(runner.unseen_job(), corpus) if self.tagger else corpus

    def parse(self, corpus: Corpus, runner: Runner, scored: bool) -> Corpus:
        hinted = self.guess_labels(self.guessable(corpus, runner), runner)
        parsed: Corpus = self.core.parse(runner.unseen_job(), hinted, scored, self.rules)
        return parsed


class Graph(_Pipeline):
    name, core_type = "graph", GraphParser

    @property
    def words_per_second(self) -> float:
        return 160_000

    @classmethod
    def _train_core(cls, job: Job, sources: Sequence[Source], recipe: Recipe) -> GraphParser:
        return GraphParser.train(
            job, sources, seed=recipe.seed, epochs=recipe.epochs, lemmas=recipe.given_tags
        )


class Transition(_Pipeline):
    name, core_type = "transition", TransitionParser
    reverse: ClassVar[bool] = False

    @property
    def words_per_second(self) -> float:
        return 1_400_000

    @classmethod
    def _has_hidden_layer(cls, sources: Sequence[Source]) -> bool:
        taught = (one.trees for one in sources if one.trusted_tags and one.role == "taught")
        tagged = (is_tagged(trees).sum() for trees in taught)
        return bool(sum(tagged) >= _AMPLE_WORDS)

    @classmethod
    def _train_core(cls, job: Job, sources: Sequence[Source], recipe: Recipe) -> TransitionParser:
        return TransitionParser.train(
            job,
            sources,
            seed=recipe.seed,
            epochs=recipe.epochs,
            lemmas=recipe.given_tags,
            reverse=cls.reverse,
            hidden=cls._has_hidden_layer(sources),
        )


class Reverse(Transition):
    """Reads sentences from their end, and so errs in other places."""

    name, reverse = "reverse", True
