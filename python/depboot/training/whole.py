"""`train`: a whole model from a treebank alone."""

import os
from dataclasses import replace
from typing import TypeAlias, cast

from depboot._native import WordVectors
from depboot.errors import DepbootError
from depboot.model import Model, ParserKind, load
from depboot.model.context import Encoder
from depboot.pretrained import PretrainedEncoder
from depboot.progress import Runner
from depboot.scoring.evaluation import Trees
from depboot.training.checks import with_trees
from depboot.training.learner import Learner, Recipe
from depboot.training.split import Split
from depboot.vectors import read_vectors
from depboot.word_classes import Classes

PathLike: TypeAlias = str | os.PathLike[str]


def make_recipe(
    parser: ParserKind,
    seed: int,
    given_tags: bool,
    label_first: bool,
    epochs: int | None,
    classes: Classes | PathLike | None,
    vectors: WordVectors | PathLike | None,
    encoder: Encoder | PathLike | None,
    runner: Runner,
    max_labels: int | None = None,
) -> Recipe:
    """Checks the options of `train`, and opens the files that they name."""
    if epochs is not None and epochs < 1:
        raise DepbootError(f"epochs must be at least 1, not {epochs}.")
    if isinstance(classes, str | os.PathLike):
        classes = Classes.load(classes)
    if isinstance(vectors, str | os.PathLike):
        vectors = read_vectors(vectors, runner=runner)
    if isinstance(encoder, str | os.PathLike):
        encoder = PretrainedEncoder(os.fspath(encoder))
    settings = {} if epochs is None else {"epochs": epochs}
    recipe = Recipe(
        parser,
        seed,
        given_tags=given_tags,
        classes=classes.native if classes else None,
        vectors=vectors,
        encoder=encoder,
        label_first=label_first,
        settings=settings,
        max_labels=max_labels,
    )
    if isinstance(encoder, PretrainedEncoder):
        with runner.listener.task("Loading the encoder"):
            encoder.loaded()
    return recipe


def train(
    treebank: Trees,
    *,
    dev: Trees | None = None,
    parser: ParserKind | None = None,
    classes: Classes | PathLike | None = None,
    vectors: WordVectors | PathLike | None = None,
    encoder: Encoder | PathLike | None = None,
    given_tags: bool = False,
    label_first: bool = False,
    max_labels: int | None = None,
    init: Model | PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    runner: Runner | None = None,
) -> Model:
    """Trains a segmenter, tagger, lemmatiser and parser.

    Args:
        treebank: The trees, or their file. Heads, labels and tags may be missing in places.
        dev: Trees on which to score the model and calibrate its confidence. Without them a tenth
            of the treebank serves, and is then learned too.
        parser: `neural` (the default), `graph` or `transition`.
        classes: Word classes from `depboot.classes`, or their file.
        vectors: A word2vec or fastText text file, for the neural parser.
        encoder: A Hugging Face name, a folder, or a function from sentences to word vectors.
        given_tags: Read tags and lemmas from the input instead of predicting them.
        label_first: Guess each word's label before parsing, as a feature.
        max_labels: Keep so many of the commonest labels, and cut the others to their first part.
        init: A model to continue from, with its parser, classes, vectors and encoder.
        epochs: Passes over the treebank, in place of the parser's own choice.
        runner: Receives progress and notes, and overrides `threads`.
    """
    runner = runner or Runner(threads)
    whole, held = with_trees(treebank), None if dev is None else with_trees(dev)
    start = load(init) if isinstance(init, str | os.PathLike) else init
    kind = parser or "neural"
    recipe = make_recipe(
        kind, seed, given_tags, label_first, epochs, classes, vectors, encoder, runner, max_labels
    )
    if start is not None:
        recipe = _continuing(start, recipe, parser)
    if recipe.vectors is not None and recipe.parser != "neural":
        raise DepbootError(f"Only the neural parser reads vectors, not the {recipe.parser} parser.")
    split = Split.of(whole, held, recipe, runner)
    learner = Learner(recipe, split.gold, runner)
    title = f"Training the {recipe.parser} parser"
    model = learner.fit(title=title) if start is None else learner.resume(start, title=title)
    return split.finish(model, recipe)


def _continuing(start: Model, recipe: Recipe, parser: ParserKind | None) -> Recipe:
    """The recipe that `start` was made with, unless the options contradict it."""
    if start.kind != "neural":
        raise DepbootError(
            f"--init continues a neural model, and this one's parser is {start.kind}. "
            "Training the other parsers anew takes seconds."
        )
    changed = {
        "--parser": parser not in (None, start.kind),
        "--classes": recipe.classes is not None,
        "--vectors": recipe.vectors is not None,
        "--encoder": recipe.encoder is not None,
        "--given-tags": recipe.given_tags and not start.given_tags,
        "--label-first": recipe.label_first and not start.guesser,
    }
    if options := [option for option, differs in changed.items() if differs]:
        raise DepbootError(f"With --init, the model decides {', '.join(options)}. Leave that out.")
    return replace(
        recipe,
        parser=cast(ParserKind, start.kind),
        classes=start.classes,
        encoder=start.context.encoder if start.context else None,
        given_tags=start.given_tags,
        label_first=start.guesser is not None,
    )
