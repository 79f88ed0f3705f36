"""What a strategy works with. `bootstrap` and `experiment` both set a run up here."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from depboot._native import Corpus
from depboot.bootstrapping.outcome import Candidate, Gain, Outcome, Scores, Step, merit
from depboot.bootstrapping.raw import RawText, Texts
from depboot.cache import Cache
from depboot.errors import DepbootError
from depboot.io import Trees
from depboot.options.training import TrainingOptions
from depboot.parsers import Parser, Recipe
from depboot.progress import Runner, result_of
from depboot.scoring import score_annotated
from depboot.training import Plan, Split, Trainer, recipe_of
from depboot.training.related import Related
from depboot.training.trial import Trial, try_related
from depboot.treebank import Treebank

Key = TypeVar("Key")

_TRAINED_AT_ONCE = 5
_BROUGHT = {
    "related": "the related treebank",
    "lexicon": "your lexicon",
    "classes": "your word classes",
    "vectors": "your vectors",
    "encoder": "the encoder",
}


@dataclass(frozen=True, eq=False)
class Setup:
    recipe: Recipe
    """All that the user asked for and brought. Its parser is the kind to deliver."""
    trainer: Trainer
    raw: RawText
    budget: float | None = None
    """Minutes that a teacher may spend on the raw text."""
    steps: list[Step] = field(default_factory=list)
    """Every parser that was scored on dev, in order: the learning curves."""
    related: Related | None = None
    trial: Trial | None = None

    @staticmethod
    def of(
        trees: tuple[Trees | None, Trees | None, Trees | None],
        texts: Texts,
        strategy: "Strategy",
        options: TrainingOptions,
        cache: Cache,
        runner: Runner,
        related: Sequence[Treebank] = (),
    ) -> "Setup":
        """Reads and checks the train, dev and test `trees`. The text is read when first needed.

        Without train, the first of `related` takes its place.
        """
        train, dev, test = trees
        if train is None:
            split, related = Split.borrowing(related[0], dev, test), related[1:]
        else:
            split = Split.of(
                train, dev, test, seed=options["seed"], given_tags=options["given_tags"]
            )
            if split.dev is None:
                source = split.whole.source
                raise DepbootError(f"{source} has too few trees to hold some out. Give a dev set.")
        if not strategy.reads_raw:
            texts = Texts((), (), texts.reading)
        elif not texts.raw and not texts.silver:
            raise DepbootError(
                "There is nothing to bootstrap from: give --raw or --silver, or use train."
            )
        recipe = recipe_of(options, strategy.parser, split.whole, runner)
        trainer = Trainer(split, recipe.seed, runner, cache)
        setup = Setup(recipe, trainer, RawText(texts, trainer, recipe.given_tags))
        if not related:
            return setup
        kept = Related.of(related, split, recipe.seed)
        return replace(setup, recipe=replace(recipe, related=kept.trees), related=kept)

    def tried(self) -> "Setup":
        """Without the related treebank, if it does not help the baseline."""
        if self.related is None:
            return self
        trial = try_related(self.trainer, self._with_related())
        kept = self.recipe.related if trial is None or trial["helps"] else None
        return replace(self, recipe=replace(self.recipe, related=kept), trial=trial)

    @property
    def dev(self) -> Treebank:
        assert self.trainer.split.dev is not None
        return self.trainer.split.dev

    @property
    def runner(self) -> Runner:
        return self.trainer.runner

    @property
    def cache(self) -> Cache:
        return self.trainer.cache

    @property
    def dev_corpus(self) -> Corpus:
        assert self.trainer.split.dev_corpus is not None
        return self.trainer.split.dev_corpus

    def baseline_plan(self) -> Plan:
        """The user's parser, from the treebank alone."""
        bare: dict[str, Any] = dict.fromkeys(_BROUGHT)
        return Plan("Baseline", replace(self.recipe, **bare))

    def _with_related(self) -> Plan:
        recipe = replace(self.baseline_plan().recipe, related=self.recipe.related)
        return Plan("With the related treebank", recipe)

    def without_raw(self, baseline: Candidate, **changes: Any) -> tuple[Candidate, list[Gain]]:
        """The user's parser with all that they brought besides the text, and what that adds."""
        recipe, latest, gains = self.recipe.for_parser(self.recipe.parser, **changes), baseline, []
        for stage in (self._with_related().recipe, recipe):
            added = [name for name in brought(stage) if name not in brought(latest.plan.recipe)]
            if names := " and ".join(added):
                before, latest = latest, self.train(Plan(f"With {names}", stage))
                gains.append((names.capitalize(), before, latest))
        return latest, gains

    def train(self, plan: Plan, *, lasting: bool = False) -> Candidate:
        """Trains a parser, or recovers it from an interrupted run, and scores it on dev."""
        return self.score(plan, self.trainer.fit(plan, lasting=lasting))

    def train_all(self, plans: Mapping[Key, Plan]) -> dict[Key, Candidate]:
        """`train` for each, side by side, since most trainers keep only one or two threads busy."""
        with self.runner.lanes(_TRAINED_AT_ONCE) as lanes:
            parsers = list(
                map(result_of, [lanes.submit(self.trainer.fit, p) for p in plans.values()])
            )
        return dict(zip(plans, map(self.score, plans.values(), parsers), strict=True))

    def score(self, plan: Plan, parser: Parser) -> Candidate:
        """Adds a parser to the learning curves."""
        if self.trainer.split.dev is None:
            return Candidate(plan, parser, 0, math.inf)
        self.steps.append(step := step_of(plan, parser.name, self.dev_scores(parser)))
        return Candidate(plan, parser, merit(step["dev"]), self.trainer.split.doubt)

    def dev_scores(self, parser: Parser) -> Scores:
        parsed = parser.analyse(parser.readable(self.dev_corpus), self.runner)
        scores = score_annotated(self.dev, parsed).percentages()
        return {metric: scores[metric] for metric in ("UPOS", "UAS", "LAS", "LS")}


def step_of(plan: Plan, parser: str, scores: Scores) -> Step:
    return Step(
        name=plan.title,
        series=plan.series,
        parser=parser,
        silver_sentences=sum(len(source.trees) for source in plan.others),
        silver_words=plan.taught_words,
        dev=scores,
    )


def brought(recipe: Recipe) -> list[str]:
    """What a recipe knows besides trees, named as the user's."""
    return [name for part, name in _BROUGHT.items() if getattr(recipe, part) is not None]


class Strategy(ABC):
    """A way to get a better parser from raw text."""

    name: str
    parser: str = "transition"
    """The parser that learns, unless the user names another."""
    reads_raw: bool = True

    def settings(self) -> Mapping[str, Any]:
        """For the report: what sets it apart from others of its name, ready for JSON."""
        return {}

    @abstractmethod
    def run(self, setup: Setup) -> Outcome: ...
