"""The arcs of a treebank that parsers trained on the rest of it contradict."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from depboot._native import ALTERNATIVES, UNKNOWN, Corpus
from depboot.annotation.words import LEAST_ODDS, Words, findings
from depboot.columns import codes_in, right_arcs
from depboot.errors import DepbootError
from depboot.model.confidence import Confidence, Floats
from depboot.parsers import KINDS, Recipe
from depboot.progress import Runner, result_of
from depboot.training import Plan, Split, Trainer
from depboot.training.split import distinct_trees
from depboot.treebank import Treebank, series
from depboot.treebank.series import pl

FOLDS, _FEWER_FOLDS = 5, 3
_THOROUGH_WORDS = 25_000
_WORDS_LEARNED = 1_000_000
"""Over all folds and passes: a larger treebank gets fewer of both, and so takes about as long."""


def doubtful_arcs(words: Words, recipe: Recipe, runner: Runner) -> Iterator["pl.DataFrame"]:
    gold, parsed = words.corpus, _cross_validate(words.treebank, recipe, runner)
    rows = np.flatnonzero(words.attached & ~right_arcs(gold, parsed))
    scores = (Confidence.fit(gold, parsed).of(parsed) * (1 - _support(gold, parsed)))[rows]
    yield findings(
        "arc",
        "deprel",
        rows,
        LEAST_ODDS * scores / np.maximum(1 - scores, 1e-6),
        proposed=series.take(series.decode(*parsed.column("deprel")), rows),
        heads=parsed.heads()[rows],
    )


def _cross_validate(whole: Treebank, recipe: Recipe, runner: Runner) -> Corpus:
    """A scored parse of each tree by a parser that never saw it, but reads its tags."""
    originals, annotated = distinct_trees(whole)
    if len(annotated) < FOLDS:
        raise DepbootError(
            f"{whole.source} has too few trees: each is checked against the others, "
            f"which takes at least {FOLDS}, and some hundreds to work well."
        )
    count = FOLDS if whole.word_count <= _THOROUGH_WORDS else _FEWER_FOLDS
    if count < FOLDS and recipe.parser is not KINDS["neural"]:
        epochs = _WORDS_LEARNED / ((count - 1) * whole.word_count)
        recipe = replace(recipe, epochs=int(np.clip(round(epochs), 2, 10)))
    # Copies share a fold. Sentences without heads are in the first, as nothing of theirs is listed.
    folds = np.zeros(len(whole), int)
    folds[np.random.default_rng(recipe.seed).permutation(annotated)] = np.arange(len(annotated))
    folds, gold = folds[originals] % count, whole.to_corpus()

    def parse(fold: int, rest: Treebank) -> Corpus:
        plan = Plan(f"Training parser {fold + 1} of {count}", recipe)
        parser = Trainer(Split(rest, rest, None), recipe.seed, runner).fit(plan)
        held = gold.select(np.flatnonzero(folds == fold).tolist())
        return parser.analyse(parser.readable(held), runner, scored=True)

    with runner.lanes(count) as lanes:
        rests = (whole.select(np.flatnonzero(folds != fold)) for fold in range(count))
        parts = list(map(result_of, [lanes.submit(parse, *item) for item in enumerate(rests)]))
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
