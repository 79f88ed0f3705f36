"""The models and figures of a run. Test data is first looked at here, once dev has chosen."""

import time
from typing import Any, TypedDict

from depboot.bootstrapping.outcome import Candidate, Facts, Outcome, Scores, Step
from depboot.bootstrapping.setup import Setup
from depboot.bootstrapping.verdict import needed_words, unmeasured, verdict
from depboot.columns import first_words
from depboot.model import Model
from depboot.progress import Runner
from depboot.scoring import Evaluation, score_annotated
from depboot.scoring.interval import interval
from depboot.training.split import describe


class ModelFigures(TypedDict):
    parser: str
    stage: str
    dev: Scores | None
    test: Scores | None
    interval: list[float] | None
    """That of LAS on test, or else on dev, at 95%."""
    words_per_second: int
    bytes: int


class Figures(TypedDict):
    verdict: str
    data: dict[str, Any]
    models: dict[str, ModelFigures]
    also_scored: dict[str, Any]
    steps: list[Step]
    gains: list[dict[str, str]]
    facts: Facts
    comparison: dict[str, Any] | None
    """None if there were no trees to score on."""


def conclude(setup: Setup, outcome: Outcome) -> tuple[dict[str, Model], Figures]:
    """Makes whole models of the chosen parsers, and scores them."""
    trainer, split = setup.trainer, setup.trainer.split
    chosen = {"model": outcome.best, "baseline": outcome.baseline, **outcome.others}
    without_raw = outcome.without_raw or outcome.baseline
    judged = dict.fromkeys([*chosen.values(), without_raw])
    raw = dict.fromkeys(judged, setup.raw.sentences) | {outcome.baseline: None, without_raw: None}
    whole = {one: trainer.finish(one.parser, one.plan, raw[one]) for one in judged}
    # The finished models may have learned a held-out dev set, so dev scores the earlier ones.
    scored = {one: _score(setup, whole[one] if split.test else Model(one.parser)) for one in judged}
    result, baseline, start = (
        scored[one][0] for one in (outcome.best, outcome.baseline, without_raw)
    )
    comparison, said = None, unmeasured(setup)
    if result and baseline and start:
        result.comparison = result.compare(baseline, trainer.seed)
        said = outcome.facts.get("verdict") or verdict(setup, outcome, baseline, start, result)
        on = "test" if split.test else "dev"
        comparison = {"on": on, "model": result.to_dict(), "baseline": baseline.to_dict()}

    def figures(one: Candidate) -> ModelFigures:
        evaluation, speed = scored[one]
        return ModelFigures(
            parser=one.parser.name,
            stage=one.name,
            dev=whole[one].about.get("dev_scores"),
            test=evaluation.percentages() if evaluation and split.test else None,
            interval=interval(evaluation, "LAS") if evaluation else None,
            words_per_second=round(speed),
            bytes=len(whole[one].to_bytes()),
        )

    def beside_baseline(one: Candidate) -> Any:
        ours, theirs = (_score(setup, Model(each.parser))[0] for each in (one, outcome.baseline))
        assert ours and theirs
        ours.comparison = ours.compare(theirs, trainer.seed)
        return ours.to_dict().get("against", {})

    return {name: whole[one] for name, one in chosen.items()}, Figures(
        verdict=said,
        data={
            "train": describe(split.whole),
            "dev": describe(split.dev) | {"held_out": split.held_out} if split.dev else None,
            "test": describe(split.test) if split.test else None,
            "borrowed": split.borrowed,
            "small_dev": split.doubt > 0,
            "related": setup.related and {**setup.related.figures, "trial": setup.trial},
            **setup.raw.tallies,
            "too_little_raw": needed_words(setup) is not None,
        },
        models={name: figures(one) for name, one in chosen.items()},
        also_scored={name: beside_baseline(one) for name, one in outcome.also_scored.items()},
        steps=setup.steps,
        gains=[{"source": what, "from": a.name, "to": b.name} for what, a, b in outcome.gains],
        facts=outcome.facts,
        comparison=comparison,
    )


def _score(setup: Setup, model: Model) -> tuple[Evaluation | None, float]:
    """On test or else dev, with the words a second on one thread. A slow parser gets them all."""
    split = setup.trainer.split
    trees = split.test or split.dev
    words = trees.to_corpus() if trees else first_words(split.gold, 5_000)
    corpus, began = model.parser.readable(words), time.perf_counter()
    parsed = model.analyse(corpus, setup.runner if model.parser.is_slow else Runner(1))
    speed = words.word_count / (time.perf_counter() - began)
    seen = split.whole if split.test else split.train
    return score_annotated(trees, parsed, seen) if trees else None, speed
