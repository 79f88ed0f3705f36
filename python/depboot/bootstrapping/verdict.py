"""Whether the raw text helped, in plain words."""

from depboot.bootstrapping.outcome import Outcome
from depboot.bootstrapping.setup import Setup, brought
from depboot.scoring import Difference, Evaluation
from depboot.training.split import describe
from depboot.training.trial import finding

_LEAST_RAW_WORDS = 50_000
"""Below this, or below the treebank's own size, gains are within the spread between seeds."""


def _kept_words(setup: Setup) -> int:
    return sum(tally["kept_words"] for tally in setup.raw.tallies.values())


def needed_words(setup: Setup) -> int | None:
    """How much text to advise, if there is some but too little."""
    treebank = setup.trainer.split.whole.word_count
    too_little = 0 < _kept_words(setup) < max(_LEAST_RAW_WORDS, treebank)
    return 10 * max(_LEAST_RAW_WORDS, round(treebank, -4)) if too_little else None


def unmeasured(setup: Setup) -> str:
    source = describe(setup.trainer.split.whole)["source"]
    return (
        f"Nothing was measured in your language: the models learned from {source} and from a "
        "teacher's parse of the raw text, and there were no trees of yours to score them on. "
        "Give some with --test."
    )


def verdict(
    setup: Setup,
    outcome: Outcome,
    baseline: Evaluation,
    without_raw: Evaluation,
    result: Evaluation,
) -> str:
    """The text is credited only with what it adds to all else that the user brought."""
    texts = {"the raw text": setup.raw.sentences, "the silver trees": setup.raw.silver}
    sources = [*(name for name, text in texts.items() if text), *outcome.helpers]
    source, tested = " and ".join(sources).capitalize(), setup.trainer.split.test is not None
    start = outcome.without_raw or outcome.baseline
    metric = "LAS" if result.scores["LAS"].gold else "UAS"
    score = f"{'test' if tested else 'dev'} {metric}"
    if outcome.best in (outcome.baseline, start) and setup.trainer.split.doubt:
        said = f"{source} did not clearly help on so small a dev set, so the result does without."
    elif outcome.best is outcome.baseline:
        said = f"{source} did not help: nothing beat the baseline on dev, so it is the result."
    elif outcome.best is start:
        said = f"{source} did not help: the parser that did without was the best on dev."
    else:
        difference = result.compare(without_raw, setup.trainer.seed)[metric]
        said = _change(source, score, difference, tested, setup.trainer.split.doubt > 0)
    if start is not outcome.baseline:
        alone = without_raw.compare(baseline)[metric]
        names = " and ".join(brought(start.plan.recipe))
        said += f" With only {names}, {score} went {_from_to(alone)}."
    if setup.trial and not setup.trial["helps"]:
        said += f" {finding(setup.trial)}"
    if setup.trainer.split.borrowed:
        said += " The baseline learned from the related treebank alone."
    if needed := needed_words(setup):
        said += (
            f" The {_kept_words(setup):,} words that were kept are too little text to expect much "
            f"from: give {needed:,} or more."
        )
    return said


def _from_to(score: Difference) -> str:
    return f"from {score.other:.2f} to {score.system:.2f} ({score.gain:+.2f})"


def _change(source: str, score: str, difference: Difference, tested: bool, is_small: bool) -> str:
    change = f"{score} went {_from_to(difference)}"
    if not tested and is_small:
        return f"{source} may have helped, but dev is too small to tell: {change}."
    if not tested:
        return (
            f"{source} may have helped: {change}, but dev chose the model and so flatters it; only "
            "a test set can show significance."
        )
    if not difference.significant:
        return f"{source} made no clear difference: {change}, which is not significant."
    effect = "helped" if difference.gain > 0 else "did harm"
    return f"{source} {effect}: {change}, and that is significant."
