"""What a strategy works with. `bootstrap` and `experiment` both set a run up here."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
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
from depboot.treebank import Treebank

Key = TypeVar("Key")

_TRAINED_AT_ONCE = 5


@dataclass(frozen=True, eq=False)
class Setup:
    recipe: Recipe
    """All that the user asked for and brought. Its parser is the kind to deliver."""
    trainer: Trainer
    dev: Treebank
    raw: RawText
    budget: float | None = None
    """Minutes that a teacher may spend on the raw text."""
    steps: list[Step] = field(default_factory=list)
    """Every parser that was scored on dev, in order: the learning curves."""

    @staticmethod
    def of(
        trees: tuple[Trees, Trees | None, Trees | None],
        texts: Texts,
        strategy: "Strategy",
        options: TrainingOptions,
        cache: Cache,
        runner: Runner,
    ) -> "Setup":
        """Reads and checks the train, dev and test `trees`. The text is read when first needed."""
        split = Split.of(*trees, seed=options["seed"], given_tags=options["given_tags"])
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
        return Setup(recipe, trainer, split.dev, RawText(texts, trainer, recipe.given_tags))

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
        return Plan("Baseline", replace(self.recipe, classes=None, vectors=None, encoder=None))

    def without_raw(self, baseline: Candidate, **changes: Any) -> tuple[Candidate, list[Gain]]:
        """The user's parser with all that they brought besides the text, and what that adds."""
        recipe = self.recipe.for_parser(self.recipe.parser, **changes)
        if not (names := " and ".join(brought(recipe))):
            return baseline, []
        candidate = self.train(Plan(f"With {names}", recipe))
        return candidate, [(names.capitalize(), baseline, candidate)]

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
        self.steps.append(step := step_of(plan, parser.name, self.dev_scores(parser)))
        return Candidate(plan, parser, merit(step["dev"]))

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
    parts = {
        "your word classes": recipe.classes,
        "your vectors": recipe.vectors,
        "the encoder": recipe.encoder,
    }
    return [name for name, part in parts.items() if part is not None]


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
