"""`train`: a whole model from a treebank alone."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from depboot.errors import DepbootError
from depboot.io import Trees
from depboot.lexicon import lexicon_for, read_lexicon
from depboot.model import Model, load
from depboot.model.core import About
from depboot.options.declare import flag, takes
from depboot.options.reading import Running, runner_of
from depboot.options.training import PathLike, TrainingOptions
from depboot.parsers import KINDS, Recipe
from depboot.pretrained import PretrainedEncoder
from depboot.progress import Runner
from depboot.training.related import Related, related_treebanks
from depboot.training.release import unpacked
from depboot.training.split import Split, with_trees
from depboot.training.trainer import CONTINUING, Plan, Trainer
from depboot.training.trial import finding, try_related
from depboot.treebank import Treebank
from depboot.vectors import read_vectors
from depboot.word_classes import Classes

_FIXED_BY_INIT = ("parser", "classes", "vectors", "encoder", "given_tags", "label_first")


class _Options(TrainingOptions, Running): ...


@takes
def train(
    treebank: Trees,
    *,
    dev: Trees | None = None,
    related: Trees | Sequence[Trees] = (),
    init: Model | PathLike | None = None,
    **options: Unpack[_Options],
) -> Model:
    """Trains a segmenter, tagger, lemmatiser and parser.

    Args:
        treebank: The trees, their file, or a UD treebank's folder. Heads, labels and tags may be
            missing in places.
        dev: Trees on which to score the model and calibrate its confidence. Without them a tenth
            of the treebank serves, and is then learned too, or a small one is cross-validated;
            with `init`, nothing is scored.
        related: Treebanks of another language, domain or scheme to learn from as well.
        init: A model to continue from, with its parser, classes, vectors and encoder.
    """
    runner = runner_of(options)
    treebank, found = unpacked(treebank, runner.listener, dev=dev)
    whole, others = with_trees(treebank), related_treebanks(related, runner.listener)
    if others and init is not None:
        raise DepbootError("With --init, the model decides --related. Leave one of them out.")
    start = load(init) if isinstance(init, str | os.PathLike) else init
    kind = KINDS[options["parser"] or "neural"]
    if not kind.reads_vectors and (options["vectors"] or options["encoder"]):
        raise DepbootError(
            f"Only the neural parser reads vectors or an encoder, not the {kind.name}."
        )
    plan = Plan(f"Training the {kind.name} parser", recipe_of(options, kind.name, whole, runner))
    if start:
        plan = Plan(
            plan.title, _continuing(start, plan.recipe, options), (), start.parser, CONTINUING
        )
    split = Split.of(
        whole,
        found["dev"],
        seed=options["seed"],
        given_tags=plan.recipe.given_tags,
        learned=start.learned if start else None,
        needs_dev=False,
    )
    for note in split.notes:
        runner.listener.note(note)
    trainer = Trainer(split, options["seed"], runner)
    if others:
        plan = _with_related(plan, Related.of(others, split, options["seed"]), trainer)
    model = trainer.finish(trainer.fit(plan), plan)
    if start is None:
        return model
    if model.segmenter and start.segmenter:
        model = replace(model, segmenter=model.segmenter.inheriting(start.segmenter))
    if model.style and start.style:
        model = replace(model, style=model.style.inheriting(start.style))
    known = start.about.get("dev_known")
    inherited = About(dev_known=known) if known else About()
    return replace(
        model,
        confidence=model.confidence or start.confidence,
        about=inherited | model.about | {"taught_words": start.about.get("taught_words", 0)},
        learned=np.unique(np.frombuffer(model.learned + start.learned, "<u8")).tobytes(),
    )


def _with_related(plan: Plan, related: Related, trainer: Trainer) -> Plan:
    """Unless it does not help."""
    helped = replace(plan, recipe=replace(plan.recipe, related=related.trees))
    trial = try_related(trainer, helped)
    for note in related.notes + ([finding(trial)] if trial else []):
        trainer.runner.listener.note(note)
    return plan if trial and not trial["helps"] else helped


def recipe_of(options: TrainingOptions, parser: str, treebank: Treebank, runner: Runner) -> Recipe:
    """Opens the files that the options name. `parser` serves unless they name another."""
    classes, vectors, encoder = options["classes"], options["vectors"], options["encoder"]
    if isinstance(lexicon := options["lexicon"], str | os.PathLike):
        lexicon = read_lexicon(lexicon)
    if isinstance(classes, str | os.PathLike):
        classes = Classes.load(classes)
    if isinstance(vectors, str | os.PathLike):
        vectors = read_vectors(vectors, runner=runner)
    if isinstance(encoder, str | os.PathLike):
        encoder = PretrainedEncoder(os.fspath(encoder))
    if isinstance(encoder, PretrainedEncoder):
        with runner.listener.task("Loading the encoder"):
            encoder = encoder.pinned(treebank.coded("form")[1])
    return Recipe(
        parser=KINDS[options["parser"] or parser],
        seed=options["seed"],
        epochs=options["epochs"],
        given_tags=options["given_tags"],
        lexicon=lexicon_for(treebank, lexicon, runner) if lexicon else None,
        classes=classes.native if classes else None,
        vectors=vectors,
        encoder=encoder,
        max_labels=options["max_labels"],
        label_first=options["label_first"],
    )


def _continuing(start: Model, asked: Recipe, options: TrainingOptions) -> Recipe:
    """The recipe that `start` was made with, unless the options contradict it."""
    recipe = start.parser.own_recipe(asked)
    given = [name for name in _FIXED_BY_INIT if options.get(name)]
    if clashes := [flag(name) for name in given if getattr(recipe, name) != getattr(asked, name)]:
        raise DepbootError(f"With --init, the model decides {', '.join(clashes)}. Leave that out.")
    return recipe
