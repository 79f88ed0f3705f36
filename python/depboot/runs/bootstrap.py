"""`bootstrap`: a treebank and raw text in, a better parser and its figures out."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from depboot._native import __version__
from depboot.bootstrapping import Setup, Strategy, strategies
from depboot.bootstrapping.raw import Texts
from depboot.bootstrapping.results import conclude
from depboot.bootstrapping.strategies.teach import Teach
from depboot.bootstrapping.strategies.transfer import Transfer
from depboot.cache import Cache, digest
from depboot.cluster import Cluster, connected
from depboot.errors import DepbootError
from depboot.files.folders import REPORT, RESULTS, WORK
from depboot.io import RawSource, Trees, listed
from depboot.options.declare import pick, takes
from depboot.options.reading import RawReading, Running, runner_of
from depboot.options.strategies import Budgeting
from depboot.options.training import ParserOptions, PathLike, TrainingOptions
from depboot.pretrained import PretrainedEncoder
from depboot.runs.folder import FORMAT, claim, refuse_other_run
from depboot.runs.run import Run
from depboot.training.related import related_treebanks
from depboot.training.release import unpacked
from depboot.treebank import Treebank

_OUTPUTS = [RESULTS, REPORT, *(f"{n}.depboot" for n in ("model", "baseline", "fast", "teacher"))]


class _Options(TrainingOptions, Budgeting, RawReading, Running): ...


@takes
def bootstrap(
    treebank: Trees | None = None,
    *,
    raw: RawSource | Sequence[RawSource] = (),
    silver: RawSource | Sequence[RawSource] = (),
    related: Trees | Sequence[Trees] = (),
    dev: Trees | None = None,
    test: Trees | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    strategy: str | Strategy = "teach",
    client: Cluster | None = None,
    **options: Unpack[_Options],
) -> Run:
    """Trains the best parser that the treebank and the raw text allow.

    Args:
        treebank: The trees, their file, or a UD treebank's folder. With `related` and `encoder`,
            there may be none.
        raw: Files or folders of text in the treebank's language. The options for reading are for
            these; read a treebank that needs any with `depboot.read`.
        silver: Trees that another parser made, beside or in place of raw text.
        related: Treebanks of another language, domain or scheme to learn from as well.
        dev: Trees that choose among models. Without them a tenth of the treebank serves.
        test: Trees that are only scored, once all is chosen.
        output: A folder for the models and reports. Given the same arguments again, a run that
            was interrupted continues, and one that finished is read back.
        overwrite: Replace a finished run in `output`.
        strategy: A name, what `depboot.strategy` makes of a name and options, or a `depboot.Loop`.
        client: A Dask client or the address of a scheduler, whose workers parse the raw text.
    """
    method = strategies.strategy(strategy) if isinstance(strategy, str) else strategy
    texts = Texts(listed(raw), listed(silver), pick(RawReading, options))
    cache = Cache(Path(output, WORK) if output else None)
    with connected(runner_of(options), client) as runner:
        others = related_treebanks(related, runner.listener)
        if treebank is None:
            method = _without_trees(method, others, options)
        else:
            treebank, found = unpacked(treebank, runner.listener, dev=dev, test=test)
            dev, test = found["dev"], found["test"]
        setup = Setup.of((treebank, dev, test), texts, method, options, cache, runner, others)
        setup = replace(setup, budget=options["budget"])
        for note in setup.trainer.split.notes + (setup.related.notes if setup.related else []):
            runner.listener.note(note)
        settings = _settings(setup, method, options)
        if not output:
            return _run(setup, method, settings)
        return _run_in(Path(output), setup, method, settings, overwrite)


def _without_trees(method: Strategy, related: list[Treebank], options: TrainingOptions) -> Strategy:
    if not related or options["encoder"] is None:
        raise DepbootError(
            "Name the treebank to learn from. Without one, bootstrap needs --related, --encoder "
            "and --raw."
        )
    if not isinstance(method, Teach) or method.labellers or options["given_tags"]:
        raise DepbootError(
            "Without a treebank of your own, leave out --strategy, --labeller and --given-tags."
        )
    return Transfer()


def _run(setup: Setup, method: Strategy, settings: dict[str, Any]) -> Run:
    began = time.monotonic()
    # Faults in the raw text should come to light before anything is trained.
    _ = setup.raw.tallies
    setup = setup.tried()
    models, figures = conclude(setup, method.run(setup))
    about = {"version": __version__, "seed": setup.recipe.seed, "settings": settings}
    seconds = round(time.monotonic() - began, 1)
    return Run(models, {"format": FORMAT, **figures, **about, "seconds": seconds})


def _run_in(
    folder: Path, setup: Setup, method: Strategy, settings: dict[str, Any], overwrite: bool
) -> Run:
    """Code of the user's own can be shown to be unchanged only by running it again."""
    split, recipe, own_code = setup.trainer.split, setup.recipe, list[object]()
    inputs = {
        "treebank": split.whole,
        "dev": None if split.held_out else split.dev,
        "test": split.test,
        **setup.raw.texts.contents,
        "classes": recipe.classes,
        "vectors": recipe.vectors,
        "strategy": [settings["strategy"], method],
        "encoder": [settings["encoder"], recipe.encoder],
    }
    inputs |= {name: one for name in ("related", "lexicon") if (one := getattr(recipe, name))}
    identity = {name: digest(value, own_code.append) for name, value in (settings | inputs).items()}
    with claim(folder, _OUTPUTS) as finished:
        if finished and not overwrite:
            refuse_other_run(folder, finished, identity)
            earlier = Run.load(folder, encoder=recipe.encoder)
            if own_code and not _is_same(earlier, _run(setup, method, settings)):
                raise DepbootError(
                    f"{folder} holds a finished run with other results, so your own code has "
                    "changed since. Choose another folder, or add --overwrite."
                )
            setup.runner.listener.note(
                f"{folder} already holds this run. --overwrite runs it again."
            )
            return earlier
        run = _run(setup, method, settings)
        run = replace(run, results={**run.results, "identity": identity})
        run.save(folder)
        setup.cache.tidy(keep_used=bool(own_code))
        return run


def _is_same(earlier: Run, again: Run) -> bool:
    ours, theirs = (
        [run.results["steps"], {name: model.to_bytes() for name, model in run.models.items()}]
        for run in (earlier, again)
    )
    return ours == theirs


def _settings(setup: Setup, method: Strategy, options: Mapping[str, Any]) -> dict[str, Any]:
    """For the report."""
    encoder: Any = setup.recipe.encoder
    if isinstance(encoder, PretrainedEncoder):
        encoder = asdict(encoder)
    elif encoder is not None:
        encoder = getattr(encoder, "__qualname__", type(encoder).__qualname__)
    return {
        "version": __version__,
        "seed": setup.recipe.seed,
        "strategy": {"name": method.name, **method.settings()},
        **pick(ParserOptions, options),
        "parser": setup.recipe.parser.name,
        "given_tags": setup.recipe.given_tags,
        "encoder": encoder,
        "budget": setup.budget,
        **setup.raw.texts.reading,
    }
