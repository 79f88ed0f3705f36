"""`bootstrap`: a treebank and raw text in, a better parser and its figures out."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from depboot._native import WordVectors, __version__
from depboot.bootstrapping.folder import FORMAT, digest, open_folder
from depboot.bootstrapping.material import Material, Sources
from depboot.bootstrapping.results import summarise
from depboot.bootstrapping.strategies import strategy as strategy_named
from depboot.bootstrapping.study import Strategy, Study
from depboot.cluster import Cluster, connected
from depboot.errors import DepbootError
from depboot.formats import Format
from depboot.io import RawSource
from depboot.model import Model, ParserKind
from depboot.model.context import Encoder
from depboot.pretrained import PretrainedEncoder
from depboot.progress import Runner
from depboot.runs.run import Run
from depboot.scoring.evaluation import Trees
from depboot.training import Recipe, Split
from depboot.training.checks import check_unseen, with_trees
from depboot.training.whole import PathLike, make_recipe
from depboot.treebank import Treebank
from depboot.word_classes import Classes


def bootstrap(
    treebank: Trees,
    *,
    raw: RawSource | Sequence[RawSource] = (),
    silver: RawSource | Sequence[RawSource] = (),
    dev: Trees | None = None,
    test: Trees | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    strategy: str | Strategy = "teach",
    parser: ParserKind | None = None,
    classes: Classes | PathLike | None = None,
    vectors: WordVectors | PathLike | None = None,
    encoder: Encoder | PathLike | None = None,
    budget: float | None = None,
    given_tags: bool = False,
    label_first: bool = False,
    max_labels: int | None = None,
    epochs: int | None = None,
    tokenized: bool = False,
    presegmented: bool = False,
    text_column: str = "text",
    encoding: str = "utf-8",
    format: Format | None = None,
    seed: int = 0,
    client: Cluster | None = None,
    threads: int | None = None,
    runner: Runner | None = None,
) -> Run:
    """Trains the best parser that the treebank and the raw text allow.

    `train` describes the options that it shares, and `read` those for reading the raw text.

    Args:
        raw: Files or folders of text in the treebank's language.
        silver: Trees that another parser made, beside or in place of raw text.
        dev: Trees that choose among models. Without them a tenth of the treebank serves.
        test: Trees that are only scored, once all is chosen.
        output: A folder for the models and reports. Given the same arguments again, a run that
            was interrupted continues, and one that finished is read back.
        overwrite: Replace a finished run in `output`.
        strategy: A name, what `depboot.strategy` makes of a name and options, or a `depboot.Loop`.
        budget: Minutes that the teacher may spend parsing raw text.
        client: A Dask client or the address of a scheduler, whose workers parse the raw text.
    """
    began, runner = time.monotonic(), runner or Runner(threads)
    method = strategy_named(strategy) if isinstance(strategy, str) else strategy
    sources = Sources(
        _listed(raw), _listed(silver), tokenized, presegmented, text_column, encoding, format
    )
    if not sources.raw and not sources.silver:
        raise DepbootError(
            "There is nothing to bootstrap from: give --raw or --silver, or use train."
        )
    if budget is not None and not 0 < budget < float("inf"):
        raise DepbootError(f"The budget must be a number of minutes above 0, not {budget}.")
    whole = with_trees(treebank)
    held, tested = (None if trees is None else with_trees(trees) for trees in (dev, test))
    kind = parser or method.parser
    recipe = make_recipe(
        "neural",
        seed,
        given_tags,
        label_first,
        epochs,
        classes,
        vectors,
        encoder,
        runner,
        max_labels,
    )
    recipe = replace(recipe, parser=kind)
    for seen in (whole, held):
        if tested and seen:
            check_unseen(tested, "test", seen, runner)
    split = Split.of(whole, held, recipe, runner)
    if split.dev is None:
        raise DepbootError(f"{whole.source} has too few trees to hold some out. Give a dev set.")

    settings = {
        "version": __version__,
        "seed": seed,
        "strategy": {"name": method.name, **method.settings()},
        "parser": kind,
        "given_tags": given_tags,
        "label_first": label_first,
        "max_labels": max_labels,
        "epochs": epochs,
        "encoder": _encoder_name(recipe),
        "budget": budget,
        **{k: v for k, v in vars(sources).items() if k not in ("raw", "silver")},
    }
    inputs: dict[str, Any] = {
        "treebank": whole,
        "dev": held,
        "test": tested,
        "raw": sources.raw,
        "silver": sources.silver,
    }
    inputs |= {"classes": recipe.classes, "vectors": recipe.vectors}
    identity = settings | {name: digest(thing) for name, thing in inputs.items()} if output else {}
    with (
        connected(runner, client) as runner,
        open_folder(output, identity, overwrite=overwrite, encoder=recipe.encoder) as folder,
    ):
        if output and folder.finished:
            runner.listener.note(f"{output} already holds this run. --overwrite runs it again.")
            return Run.load(output, encoder=recipe.encoder)
        material = Material(sources, split, tested, folder, runner)
        # Faults in the raw text should come to light before anything is trained.
        _ = material.tallies
        folder.begin()
        study = Study(split, recipe, material, folder, runner, budget)
        outcome = method.run(study)
        finished: dict[str, Model] = {}
        chosen = {"model": outcome.best, "baseline": outcome.baseline, **outcome.others}
        for one in chosen.values():
            if one.name not in finished:
                finished[one.name] = split.finish(one.model, one.recipe, one.silver)
        models = {name: finished[one.name] for name, one in chosen.items()}
        results = {"format": FORMAT, **summarise(study, outcome, models, tested)}
        results |= {"version": __version__, "seed": seed, "settings": settings}
        run = Run(models, results | {"seconds": round(time.monotonic() - began, 1)})
        if output:
            run.save(output)
            folder.tidy()
        return run


def _listed(sources: RawSource | Sequence[RawSource]) -> list[RawSource]:
    return [sources] if isinstance(sources, str | os.PathLike | Treebank) else list(sources)


def _encoder_name(recipe: Recipe) -> Any:
    encoder = recipe.encoder
    if encoder is None or isinstance(encoder, PretrainedEncoder):
        return encoder and asdict(encoder)
    return getattr(encoder, "__qualname__", type(encoder).__qualname__)
