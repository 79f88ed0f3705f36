"""`audit`: the arcs of a treebank that parsers trained on the rest of it contradict."""

from typing import Unpack

import numpy as np
import polars as pl

from depboot._native import ALTERNATIVES, UNKNOWN, Corpus
from depboot.columns import codes_in, right_arcs
from depboot.errors import DepbootError
from depboot.io import Trees
from depboot.model.confidence import Confidence, Floats
from depboot.options.declare import takes
from depboot.options.reading import Running, runner_of
from depboot.options.training import Auditing
from depboot.parsers import KINDS, Recipe
from depboot.progress import Runner
from depboot.training import Plan, Split, Trainer
from depboot.training.split import distinct_trees, with_trees
from depboot.treebank import Treebank, series

FOLDS = 5


class _Options(Auditing, Running): ...


@takes
def audit(treebank: Trees, **options: Unpack[_Options]) -> pl.DataFrame:
    """The arcs that may be mistakes, likeliest first, found by cross-validation.

    Returns:
        A row for each word whose head or label the parser would change: `file`, `line`, `sentence`
        (from 0), `id`, `form`; `head`, `head_form` and `deprel`; the same three after `proposed_`;
        and `score`, from 0 to 1.
    """
    whole = with_trees(treebank)
    recipe = Recipe(parser=KINDS[options["parser"]], seed=options["seed"], given_tags=True)
    gold, parsed = whole.to_corpus(), _cross_validate(whole, recipe, runner_of(options))
    scores = Confidence.fit(gold, parsed).of(parsed) * (1 - _support(gold, parsed))
    rows = np.flatnonzero((gold.heads() != UNKNOWN) & ~right_arcs(gold, parsed))
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    return whole.words[rows].select(
        pl.lit(whole.source).alias("file"),
        *("line", "sentence", "id", "form"),
        *_arcs(whole, rows, ""),
        *_arcs(whole.with_analysis(parsed), rows, "proposed_"),
        pl.Series("score", scores[rows].round(3)),
    )


def _cross_validate(whole: Treebank, recipe: Recipe, runner: Runner) -> Corpus:
    """A scored parse of each tree by a parser that never saw it, but reads its tags."""
    originals, annotated = distinct_trees(whole)
    if len(annotated) < FOLDS:
        raise DepbootError(
            f"{whole.source} has too few trees: each is checked against the others, "
            f"which takes at least {FOLDS}, and some hundreds to work well."
        )
    # Copies share a fold. Sentences without heads are in the first, as nothing of theirs is listed.
    folds = np.zeros(len(whole), int)
    folds[np.random.default_rng(recipe.seed).permutation(annotated)] = np.arange(len(annotated))
    folds, gold, parts = folds[originals] % FOLDS, whole.to_corpus(), []
    for fold in range(FOLDS):
        rest = whole.select(np.flatnonzero(folds != fold))
        plan = Plan(f"Training parser {fold + 1} of {FOLDS}", recipe)
        parser = Trainer(Split(rest, rest, None), recipe.seed, runner).fit(plan)
        held = gold.select(np.flatnonzero(folds == fold).tolist())
        parts.append(parser.analyse(parser.readable(held), runner, scored=True))
    return Corpus.concat(parts).select(np.argsort(np.argsort(folds, kind="stable")).tolist())


def _support(gold: Corpus, parsed: Corpus) -> Floats:
    """How likely the parser found each gold arc, beside its likeliest: 0 to 1."""
    heads, labels, probabilities, names = parsed.alternatives()
    shape = (-1, ALTERNATIVES)
    probabilities = probabilities.reshape(shape)
    unlabelled = gold.column("deprel")[0] == UNKNOWN
    same_label = (labels.reshape(shape) == codes_in(gold, "deprel", names)[:, None]) | unlabelled[
        :, None
    ]
    same = (heads.reshape(shape) == gold.heads()[:, None]) & same_label
    share: Floats = (probabilities * same).max(axis=1) / np.maximum(probabilities[:, 0], 1e-9)
    return share


def _arcs(trees: Treebank, rows: series.Integers, prefix: str) -> list[pl.Series]:
    heads = trees.heads[rows].astype(np.int64)
    governors = np.where(heads == 0, rows, trees.governors[rows])
    forms = series.take(trees.column("form"), governors).scatter(np.flatnonzero(heads == 0), None)
    return [
        series.from_numbers(heads).alias(f"{prefix}head"),
        forms.alias(f"{prefix}head_form"),
        series.take(trees.column("deprel"), rows).alias(f"{prefix}deprel"),
    ]
