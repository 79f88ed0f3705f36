"""What a strategy works with, and what it hands back."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Protocol

from depboot import _native as native
from depboot._native import Corpus
from depboot.bootstrapping.folder import Folder
from depboot.bootstrapping.material import Material
from depboot.bootstrapping.shelf import Shelf
from depboot.cluster import spread
from depboot.model import Model, ParserKind
from depboot.model.pipeline import blocks_of
from depboot.progress import Runner, result_of
from depboot.scoring import evaluate
from depboot.training import Learner, Recipe, Split

_LABELLED_AT_ONCE = 100_000
_TRAINED_AT_ONCE = 5


@dataclass(frozen=True)
class Candidate:
    """A trained model, how it was made, and its LAS on dev."""

    name: str
    model: Model
    recipe: Recipe
    silver: Corpus | None
    las: float


@dataclass(frozen=True)
class Lesson:
    """The arguments of `Study.train`."""

    name: str
    learner: Learner
    silver: Corpus | None = None
    series: str = "model"
    options: Mapping[str, Any] = field(default_factory=dict)


def best_of(*candidates: Candidate) -> Candidate:
    """The best on dev; the earliest wins a tie."""
    return max(candidates, key=lambda candidate: candidate.las)


@dataclass(frozen=True)
class Outcome:
    baseline: Candidate
    best: Candidate
    others: Mapping[str, Candidate] = field(default_factory=dict)
    """`fast` and `teacher`, where the strategy makes them."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Anything more for results.json."""
    gains: Sequence[tuple[str, Candidate, Candidate]] = ()
    """For the report: a source of knowledge, a model without it, and one with it."""
    contender: Candidate | None = None
    """The method's own best, even if simpler stages beat it. Experiments compare these."""
    also_scored: Mapping[str, Candidate] = field(default_factory=dict)
    """Models to set beside the baseline in the report, without keeping them."""


@dataclass(eq=False)
class Study:
    split: Split
    recipe: Recipe
    """What the user asked for: the kind of parser that the run is to deliver."""
    material: Material
    folder: Folder
    runner: Runner
    budget: float | None = None
    """Minutes that a teacher may spend on the raw text."""
    steps: list[dict[str, Any]] = field(default_factory=list)
    """Every model that was scored on dev, in order: the learning curves."""
    shelf: Shelf = field(default_factory=Shelf)

    def learner(self, **changes: Any) -> Learner:
        """The user's recipe with these fields changed, on the gold trees."""
        return self.shelf.learner(replace(self.recipe, **changes), self.split.gold, self.runner)

    def baseline(self) -> Candidate:
        """The user's parser, from the treebank alone."""
        lesson = self.baseline_lesson()
        return self.train(lesson.name, lesson.learner)

    def baseline_lesson(self) -> Lesson:
        return Lesson("Baseline", self.learner(classes=None, vectors=None, encoder=None))

    def train_all(self, lessons: Mapping[str, Lesson]) -> dict[str, Candidate]:
        """`train` for each, side by side, since most trainers keep only one or two threads busy."""
        with self.runner.lanes(_TRAINED_AT_ONCE) as lanes:
            fits = {
                key: lanes.submit(self.fit, one.name, one.learner, one.silver, **one.options)
                for key, one in lessons.items()
            }
            models = {key: result_of(fit) for key, fit in fits.items()}
        return {
            key: self.score(
                one.name, models[key], one.learner.recipe, one.silver, series=one.series
            )
            for key, one in lessons.items()
        }

    def train(
        self,
        name: str,
        learner: Learner,
        silver: Corpus | None = None,
        *,
        series: str = "model",
        lasting: bool = False,
        **options: Any,
    ) -> Candidate:
        """Fits a model, or recovers it from an interrupted run, and scores it on dev.

        Args:
            name: Unique among the run's stages; progress and the report show it.
            series: Which curve it belongs to, such as `model`, `teacher` or `fast`.
            options: For `Learner.fit`.
        """
        model = self.fit(name, learner, silver, lasting=lasting, **options)
        return self.score(name, model, learner.recipe, silver, series=series)

    def fit(
        self,
        name: str,
        learner: Learner,
        silver: Corpus | None = None,
        *,
        lasting: bool = False,
        **options: Any,
    ) -> Model:
        """`train` without the score."""
        stage = f"{_file_name(name)}-{silver.word_count if silver else 0}"
        fit = partial(learner.fit, silver, title=name, **options)
        staged: Callable[[], Model] = partial(self.folder.stage, stage, Model, fit, lasting=lasting)
        return staged() if silver or options else self.shelf.once(learner, "model", staged)

    def score(
        self,
        name: str,
        model: Model,
        recipe: Recipe,
        silver: Corpus | None = None,
        *,
        series: str = "model",
    ) -> Candidate:
        """Adds a model to the learning curves."""
        dev = self.split.dev
        assert dev is not None
        parsed = model.analyse(model.readable(self._dev), self.runner)
        scores = evaluate(dev, dev.with_analysis(parsed)).percentages()
        self.steps.append(
            {
                "name": name,
                "series": series,
                "parser": model.kind,
                "silver_sentences": len(silver) if silver else 0,
                "silver_words": silver.word_count if silver else 0,
                "dev": {metric: scores[metric] for metric in ("UPOS", "UAS", "LAS", "LS")},
            }
        )
        las = scores["LAS"]
        return Candidate(name, model, recipe, silver, -math.inf if las is None else las)

    def label(self, model: Model, sentences: Corpus, title: str = "Parsing raw text") -> Corpus:
        """A scored parse of sentences from `pool`."""
        parts: list[Corpus] = []
        blocks = blocks_of(sentences, _LABELLED_AT_ONCE)
        with self.runner.listener.task(title) as progress, self.labelling(model, blocks) as parses:
            for parsed in parses:
                parts.append(parsed)
                progress(sum(part.word_count for part in parts) / max(sentences.word_count, 1))
        return Corpus.concat(parts)

    def labelling(
        self, model: Model, blocks: Iterable[Corpus]
    ) -> AbstractContextManager[Iterator[Corpus]]:
        """`label` for each block in turn, on the cluster if there is one."""
        return spread(_label, model, blocks, self.runner)

    @cached_property
    def pool(self) -> Corpus:
        """The cleaned raw sentences in random order, tagged if the parsers read tags."""
        raw = self.material.raw
        if not self.recipe.given_tags:
            return raw
        with self.runner.job("Tagging the raw text") as job:
            gold = self.split.gold.with_classes(self.material.classes)
            tagger = native.Tagger.train(job, gold, seed=self.recipe.seed)
            tagged = tagger.tag(job, raw.with_classes(self.material.classes))
            return self.split.lemmatizer.lemmatize(job, tagged)

    @cached_property
    def _dev(self) -> Corpus:
        assert self.split.dev is not None
        return self.split.dev.to_corpus()


def _label(model: Model, block: Corpus, runner: Runner) -> Corpus:
    return model.analyse(model.readable(block), runner, scored=True)


def _file_name(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower())


class Strategy(Protocol):
    """A way to get a better parser from raw text."""

    @property
    def name(self) -> str: ...

    @property
    def parser(self) -> ParserKind:
        """The parser that learns, unless the user names another."""
        ...

    def settings(self) -> Mapping[str, Any]:
        """All that sets it apart from others of its name, ready for JSON."""
        ...

    def run(self, study: Study) -> Outcome: ...
