"""`audit`: the arcs of a treebank that parsers trained on the rest of it contradict."""

import numpy as np
import polars as pl

from depboot._native import ALTERNATIVES, UNKNOWN, Corpus
from depboot.errors import DepbootError
from depboot.model import ParserKind
from depboot.model.confidence import Confidence, Floats, labels_in, right_arcs
from depboot.progress import Runner
from depboot.scoring.evaluation import Trees
from depboot.training import Learner, Recipe
from depboot.training.checks import with_trees
from depboot.treebank import Treebank, series

FOLDS = 5


def audit(
    treebank: Trees,
    *,
    parser: ParserKind = "graph",
    seed: int = 0,
    threads: int | None = None,
    runner: Runner | None = None,
) -> pl.DataFrame:
    """The arcs that may be mistakes, likeliest first, found by cross-validation.

    Returns:
        A row for each word whose head or label the parser would change: `file`, `line`, `sentence`
        (from 0), `id`, `form`; `head`, `head_form` and `deprel`; the same three after `proposed_`;
        and `score`, from 0 to 1.
    """
    runner = runner or Runner(threads)
    whole = with_trees(treebank)
    gold = whole.to_corpus()
    parsed = _cross_validate(whole, Recipe(parser, seed, given_tags=True), runner)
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
    annotated = np.logical_or.reduceat(whole.heads != UNKNOWN, whole.starts)
    if annotated.sum() < FOLDS:
        raise DepbootError(
            f"{whole.source} has too few trees: each is checked against the others, "
            f"which takes at least {FOLDS}, and some hundreds to work well."
        )
    # Sentences without heads are dealt last, so that every fold has its share of trees.
    shuffled = np.random.default_rng(recipe.seed).permutation(len(whole))
    order = shuffled[np.argsort(~annotated[shuffled], kind="stable")]
    folds = [order[fold::FOLDS] for fold in range(FOLDS)]
    gold, parts = whole.to_corpus(), []
    for number, fold in enumerate(folds, 1):
        rest = gold.select(np.setdiff1d(order, fold).tolist())
        model = Learner(recipe, rest, runner).fit(title=f"Training parser {number} of {FOLDS}")
        parts.append(model.analyse(model.readable(gold.select(fold.tolist())), runner, scored=True))
    return Corpus.concat(parts).select(np.argsort(np.concatenate(folds)).tolist())


def _support(gold: Corpus, parsed: Corpus) -> Floats:
    """How likely the parser found each gold arc, beside its likeliest: 0 to 1."""
    heads, labels, probabilities, names = parsed.alternatives()
    shape = (-1, ALTERNATIVES)
    probabilities = probabilities.reshape(shape)
    unlabelled = gold.column("deprel")[0] == UNKNOWN
    same_label = (labels.reshape(shape) == labels_in(gold, names)[:, None]) | unlabelled[:, None]
    same = (heads.reshape(shape) == gold.heads()[:, None]) & same_label
    share: Floats = (probabilities * same).max(axis=1) / np.maximum(probabilities[:, 0], 1e-9)
    return share


def _arcs(trees: Treebank, rows: series.Integers, prefix: str) -> list[pl.Series]:
    heads = trees.heads[rows].astype(np.int64)
    governors = np.where(heads == 0, rows, rows - trees.ids[rows] + heads)
    forms = series.take(trees.column("form"), governors).scatter(np.flatnonzero(heads == 0), None)
    return [
        series.from_numbers(heads).alias(f"{prefix}head"),
        forms.alias(f"{prefix}head_form"),
        series.take(trees.column("deprel"), rows).alias(f"{prefix}deprel"),
    ]
