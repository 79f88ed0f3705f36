"""Labels before structure (Cerisara, "Semi-supervised experiments at LORIA", section 4.3)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from depboot._native import UNKNOWN, Corpus
from depboot.bootstrapping.outcome import Candidate, Facts, Outcome, best_of
from depboot.bootstrapping.setup import Setup, Strategy
from depboot.bootstrapping.strategies.start import Clustering, chosen, start
from depboot.columns import agree
from depboot.parsers import Parser
from depboot.parsers.native import NativeParser
from depboot.progress import Runner
from depboot.training import Plan


@dataclass(frozen=True, kw_only=True)
class LabelFirst(Strategy):
    """The parser reads guessed labels, and the guesser learns from its own surest guesses."""

    margin: float = 2.0
    iterations: int = 1
    classes: Clustering | None = field(default_factory=Clustering)
    name: str = "label-first"

    def settings(self) -> Mapping[str, Any]:
        return vars(self) | {"classes": self.classes and self.classes.settings()}

    def run(self, setup: Setup) -> Outcome:
        (first, outcome), pool = start(setup, self.classes), setup.raw.pool

        def train(title: str, guessed: Corpus | None) -> Candidate:
            recipe = replace(first.plan.recipe, label_first=True, guessed_labels=guessed)
            return setup.train(Plan(title, recipe, first.plan.others))

        tried = [train("With guessed labels", None)]
        gains = [*outcome.gains, ("Guessed labels", first, tried[0])]
        notes = [f"The guesser gives {_accuracy(setup, tried[0]):.2f}% of dev its label."]
        for number in range(1, self.iterations + 1) if pool else ():
            with setup.runner.listener.task("Guessing labels in the raw text"):
                guessed = _surest(tried[-1], pool, self.margin, setup.runner)
            tried.append(train(f"With a self-trained guesser ({number})", guessed))
            notes.append(
                f"After learning its surest {(guessed.column('deprel')[0] != UNKNOWN).sum():,} of "
                f"{pool.word_count:,} raw words: {_accuracy(setup, tried[-1]):.2f}%."
            )
        contender = best_of(*tried[1:] or tried)
        if tried[1:]:
            gains.append(("Raw text, for the guesser", tried[0], contender))
        best = chosen(setup, outcome.best, outcome.best, tried[0], contender)
        helpers = ["guessed labels"] if best in tried and not setup.recipe.label_first else []
        return replace(
            outcome,
            best=best,
            helpers=helpers,
            facts=Facts(notes=notes),
            gains=gains,
            contender=contender,
        )


def _surest(candidate: Candidate, words: Corpus, margin: float, runner: Runner) -> Corpus:
    """The words, with a label where the guesser's best one wins by `margin`."""
    parser = candidate.parser
    assert isinstance(parser, NativeParser) and parser.guesser
    return parser.guesser.label_confident(
        runner.unseen_job(), parser.guessable(words, runner), margin
    )


def _accuracy(setup: Setup, candidate: Candidate) -> float:
    dev = setup.dev_corpus
    guessed = _surest(candidate, candidate.parser.readable(dev), 0, setup.runner)
    labelled = dev.column("deprel")[0] != UNKNOWN
    return 100 * int(agree(dev, guessed, "deprel")[labelled].sum()) / max(int(labelled.sum()), 1)


@dataclass(frozen=True, eq=False)
class _Oracle(Parser):
    """A parser that is told the gold labels, and so is good only for an experiment."""

    name = "oracle"

    parser: Parser

    def readable(self, gold: Corpus) -> Corpus:
        return self.parser.readable(gold).with_column("hint", *gold.column("deprel"))

    def parse(self, corpus: Corpus, runner: Runner, scored: bool) -> Corpus:
        return self.parser.parse(corpus, runner, scored)


@dataclass(frozen=True)
class OracleLabels(Strategy):
    """How well the parser would do if every guess were right. It is scored, and never kept."""

    name, reads_raw = "oracle-labels", False

    def settings(self) -> Mapping[str, Any]:
        return {"oracle": True}

    def run(self, setup: Setup) -> Outcome:
        baseline, recipe = setup.train(setup.baseline_plan()), setup.recipe
        recipe = recipe.for_parser(recipe.parser, label_first=False, oracle_labels=True)
        plan = Plan("Oracle: gold labels given", recipe, series="oracle")
        oracle = setup.score(plan, _Oracle(setup.trainer.fit(plan)))
        verdict = (
            f"This is an oracle: given each word's gold label, the parser goes from "
            f"{baseline.las:.2f} to {oracle.las:.2f} LAS on dev. Real text has no gold labels, so "
            "that model is not saved, and model.depboot is the baseline."
        )
        return Outcome(
            baseline=baseline,
            best=baseline,
            facts=Facts(verdict=verdict),
            contender=oracle,
            also_scored={oracle.name: oracle},
        )
