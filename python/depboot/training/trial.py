"""Whether a related treebank helps."""

from dataclasses import replace
from typing import TypedDict

from depboot.scoring import score_annotated
from depboot.training.trainer import Plan, Trainer


class Trial(TypedDict):
    metric: str
    without: float
    with_it: float
    on: str
    helps: bool


def try_related(trainer: Trainer, plan: Plan) -> Trial | None:
    """Sets `plan` beside the same without related trees, unless there is nothing to judge on."""
    split = trainer.split
    if not split.dev and not split.folds:
        return None

    def scores(plan: Plan) -> dict[str, float | None]:
        if split.dev and not split.folds:
            return score_annotated(split.dev, trainer.on_dev(trainer.fit(plan), plan)).percentages()
        return score_annotated(*trainer.cross_validated(plan)).percentages()

    alone = Plan("Without the related treebank", replace(plan.recipe, related=None))
    before, after = scores(alone), scores(plan)
    metric = "UAS" if before["LAS"] is None else "LAS"
    without, with_it = before[metric] or 0.0, after[metric] or 0.0
    return Trial(
        metric=metric,
        without=without,
        with_it=with_it,
        on="in cross-validation" if split.folds else "on dev",
        helps=with_it + (0 if split.folds else split.doubt) > without,
    )


def finding(trial: Trial) -> str:
    change = "{metric} {on} went from {without:.1f} to {with_it:.1f}".format_map(trial)
    if not trial["helps"]:
        return f"The related treebank did not help, so the model goes without it: {change}."
    if trial["with_it"] <= trial["without"]:
        return f"With the related treebank, {change}. It is kept, as dev is too small to tell."
    return f"The related treebank helped: {change}."
