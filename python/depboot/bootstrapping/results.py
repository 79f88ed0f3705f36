"""The figures of a run. Test data is first looked at here, after dev has chosen every model."""

import time
from collections.abc import Mapping
from typing import Any

from depboot.bootstrapping.study import Candidate, Outcome, Study
from depboot.model import Model
from depboot.model.file import to_bytes
from depboot.progress import Runner
from depboot.scoring import Difference, Evaluation, evaluate
from depboot.training.split import describe
from depboot.treebank import Treebank

_LEAST_RAW_WORDS = 50_000
"""Below this, or below the treebank's own size, gains are within the spread between seeds."""


def summarise(
    study: Study, outcome: Outcome, models: Mapping[str, Model], test: Treebank | None
) -> dict[str, Any]:
    split, material = study.split, study.material
    assert split.dev is not None
    chosen = {"model": outcome.best, "baseline": outcome.baseline, **outcome.others}
    # The finished models may have learned a held-out dev set, so dev is scored on the earlier ones.
    judged = models if test else {name: candidate.model for name, candidate in chosen.items()}
    trees = test or split.dev
    evaluations, entries = {}, {}
    for name, model in models.items():
        parsed, speed = _timed_parse(judged[name], trees, study.runner)
        evaluations[name] = evaluate(trees, parsed, train=split.whole if test else split.train)
        entries[name] = {
            "parser": model.kind,
            "stage": chosen[name].name,
            "dev": model.about["dev_scores"],
            "test": evaluations[name].percentages() if test else None,
            "words_per_second": round(speed),
            "bytes": len(to_bytes(model)),
        }
    result = evaluations["model"]
    result.comparison = result.compare(evaluations["baseline"], split.seed)
    too_little = material.kept_words < max(_LEAST_RAW_WORDS, split.whole.word_count)
    return {
        "verdict": _verdict(
            outcome, result, tested=test is not None, study=study, too_little=too_little
        ),
        "data": {
            "train": describe(split.whole),
            "dev": describe(split.dev) | {"held_out": split.held_out},
            "test": describe(test) if test else None,
            **material.tallies,
            "too_little_raw": too_little,
        },
        "models": entries,
        "also_scored": _beside_baseline(study, outcome, trees),
        "steps": study.steps,
        "gains": [
            {"source": source, "from": before.name, "to": after.name}
            for source, before, after in outcome.gains
        ],
        "facts": dict(outcome.facts),
        "comparison": {
            "on": "test" if test else "dev",
            "model": result.to_dict(),
            "baseline": evaluations["baseline"].to_dict(),
        },
    }


def _beside_baseline(study: Study, outcome: Outcome, trees: Treebank) -> dict[str, Any]:
    def score(one: Candidate) -> Evaluation:
        return evaluate(trees, _timed_parse(one.model, trees, study.runner)[0])

    if not outcome.also_scored:
        return {}
    baseline = score(outcome.baseline)
    scores = {name: score(one) for name, one in outcome.also_scored.items()}
    for evaluation in scores.values():
        evaluation.comparison = evaluation.compare(baseline, study.split.seed)
    return {name: evaluation.to_dict()["against"] for name, evaluation in scores.items()}


def _timed_parse(model: Model, trees: Treebank, runner: Runner) -> tuple[Treebank, float]:
    """The parse, and words a second on one thread. An encoder uses all threads."""
    corpus = model.readable(trees.to_corpus())
    began = time.perf_counter()
    parsed = model.analyse(corpus, runner if model.context else Runner(1))
    return trees.with_analysis(parsed), trees.word_count / (time.perf_counter() - began)


def _verdict(
    outcome: Outcome, result: Evaluation, *, tested: bool, study: Study, too_little: bool
) -> str:
    if "verdict" in outcome.facts:
        return str(outcome.facts["verdict"])
    source = "The raw text" if len(study.material.raw) else "The silver trees"
    teacher = outcome.others.get("teacher")
    if teacher and outcome.facts.get("teacher") == teacher.name and outcome.best.silver:
        source += " and the encoder"
    if outcome.best is outcome.baseline:
        verdict = f"{source} did not help: nothing beat the baseline on dev, so it is the result."
    else:
        verdict = _change(source, result.comparison["LAS"], tested)
    if too_little:
        verdict += (
            f" {study.material.kept_words:,} words are too little text to expect much from: "
            "give ten times as many as the treebank has, or more."
        )
    return verdict


def _change(source: str, las: Difference, tested: bool) -> str:
    change = f"from {las.other:.2f} to {las.system:.2f} ({las.gain:+.2f})"
    if not tested:
        return (
            f"{source} may have helped: dev LAS went {change}, but dev chose the model and so "
            "flatters it; only a test set can show significance."
        )
    if not las.significant:
        return (
            f"{source} made no clear difference: test LAS went {change}, which is not significant."
        )
    effect = "helped" if las.gain > 0 else "did harm"
    return f"{source} {effect}: test LAS went {change}, and that is significant."
