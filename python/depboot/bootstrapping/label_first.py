"""Labels before structure (Cerisara, "Semi-supervised experiments at LORIA", section 4.3)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from depboot._native import UNKNOWN, Corpus, Job
from depboot.bootstrapping.start import Clustering, start
from depboot.bootstrapping.study import Candidate, Outcome, Study, best_of
from depboot.class_options import require_range
from depboot.model import Model, ParserKind
from depboot.model.confidence import labels_in


@dataclass(frozen=True, kw_only=True)
class LabelFirst:
    """The parser reads guessed labels, and the guesser learns from its own surest guesses."""

    margin: float = 2.0
    iterations: int = 1
    classes: Clustering | None = field(default_factory=Clustering)
    name: str = "label-first"
    parser: ParserKind = "transition"

    def __post_init__(self) -> None:
        require_range("margin", self.margin, 0, 1000)
        require_range("iterations", self.iterations, 0, 10_000)

    def settings(self) -> Mapping[str, Any]:
        return vars(self) | {"classes": self.classes and self.classes.settings()}

    def run(self, study: Study) -> Outcome:
        begun = start(study, self.classes)
        first, raw = begun.first, study.material.raw

        def train(name: str, guesses: Corpus | None) -> Candidate:
            changes = {"classes": first.recipe.classes, "label_first": True, "guesses": guesses}
            return study.train(name, study.learner(**changes), first.silver)

        tried = [train("With guessed labels", None)]
        gains = [*begun.gains, ("Guessed labels", first, tried[0])]
        notes = [f"The guesser gives {_accuracy(study, tried[0].model):.2f}% of dev its label."]
        for number in range(1, self.iterations + 1) if len(raw) else ():
            guesses = self._surest(study, tried[-1].model)
            tried.append(train(f"With a self-trained guesser ({number})", guesses))
            notes.append(
                f"After learning its surest {(guesses.column('deprel')[0] != UNKNOWN).sum():,} of "
                f"{raw.word_count:,} raw words: {_accuracy(study, tried[-1].model):.2f}%."
            )
        contender = best_of(*tried[1:] or tried)
        if tried[1:]:
            gains.append(("Raw text, for the guesser", tried[0], contender))
        best = best_of(begun.baseline, *(after for _, _, after in gains))
        return Outcome(begun.baseline, best, {}, {"notes": notes}, gains, contender=contender)

    def _surest(self, study: Study, model: Model) -> Corpus:
        assert model.guesser is not None
        with study.runner.job("Guessing labels in the raw text") as job:
            tagged = model.prepare(model.readable(study.pool), Job(study.runner.threads))
            return model.guesser.label_confident(job, tagged, self.margin)


def _accuracy(study: Study, model: Model) -> float:
    assert study.split.dev is not None
    dev = study.split.dev.to_corpus()
    hints = model.prepare(model.readable(dev), Job(study.runner.threads)).column("hint")
    codes, labels = dev.column("deprel")
    right = labels_in(dev.with_column("deprel", *hints), labels) == codes
    return 100 * int(right.sum()) / max(int((codes != UNKNOWN).sum()), 1)


@dataclass(frozen=True, kw_only=True)
class OracleLabels:
    """How well the parser would do if every guess were right. Its model is scored, never kept."""

    name: str = "oracle-labels"
    parser: ParserKind = "transition"

    def settings(self) -> Mapping[str, Any]:
        return {"oracle": True}

    def run(self, study: Study) -> Outcome:
        baseline = study.baseline()
        learner = study.learner(label_first=False, oracle_labels=True)
        name = "Oracle: gold labels given"
        oracle = study.score(name, learner.fit(title=name), learner.recipe, series="oracle")
        verdict = (
            f"This is an oracle: given each word's gold label, the parser goes from "
            f"{baseline.las:.2f} to {oracle.las:.2f} LAS on dev. Real text has no gold labels, so "
            "that model is not saved, and model.depboot is the baseline."
        )
        facts = {"verdict": verdict}
        return Outcome(baseline, baseline, {}, facts, contender=oracle, also_scored={name: oracle})
