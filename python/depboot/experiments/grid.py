"""The runs of an experiment. Each is a small value that any process can turn into its result."""

import gc
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TypedDict

import numpy as np

from depboot._native import Corpus
from depboot.bootstrapping import Setup
from depboot.bootstrapping.outcome import Selected, Step
from depboot.bootstrapping.raw import Texts
from depboot.cache import JSON, Cache, Codec
from depboot.cluster import spread
from depboot.errors import DepbootError
from depboot.experiments.spec import BASELINE, Data, Method, Spec
from depboot.io import read
from depboot.options.declare import pick
from depboot.options.reading import RawReading
from depboot.options.training import TrainingOptions
from depboot.progress import Runner
from depboot.training.split import Split, distinct_trees, with_trees
from depboot.treebank import Treebank
from depboot.treebank.layout import ANALYSIS

_FEWEST_IN_A_FOLD = 5


@dataclass(frozen=True)
class Setting:
    """The trees and tags that a group of runs has in common."""

    treebank: str
    tags: str
    seed: int
    fold: int | None


@dataclass(frozen=True)
class Cell:
    setting: Setting
    corpus: str | None
    method: str

    def __str__(self) -> str:
        setting = self.setting
        fold = None if setting.fold is None else f"fold {setting.fold + 1}"
        names = setting.treebank, f"{setting.tags} tags", f"seed {setting.seed}", fold
        return ", ".join(filter(None, (*names, self.corpus, self.method)))


class RunFigures(TypedDict):
    stage: str
    dev_LAS: float
    steps: list[Step]
    selected: Selected | None
    notes: list[str]
    seconds: float


@dataclass(frozen=True)
class Result:
    parsed: Corpus
    """The test set, by the parser that dev chose."""
    figures: RunFigures


def _read_folds(
    data: Data, encoding: str
) -> dict[int | None, tuple[Treebank, Treebank | None, Treebank]]:
    """Train, dev and test. Folds are stretches, which keeps documents whole, with their copies."""

    def trees(path: Path) -> Treebank:
        return with_trees(read(path, encoding=encoding))

    train, dev, count = trees(data.train), trees(data.dev) if data.dev else None, data.folds or 1
    if data.test:
        return {None: (train, dev, trees(data.test))}
    originals = distinct_trees(train)[0].astype(np.int64)
    if (distinct := originals.max() + 1) < _FEWEST_IN_A_FOLD * count:
        raise DepbootError(f"{train.source} has too few trees for {count:,} folds.")
    folds = originals * count // distinct
    return {
        n: (train.select(np.flatnonzero(folds != n)), dev, train.select(np.flatnonzero(folds == n)))
        for n in range(count)
    }


@dataclass(frozen=True, eq=False)
class Grid:
    spec: Spec
    trees: dict[str, dict[int | None, tuple[Treebank, Treebank | None, Treebank]]]
    texts: dict[tuple[str, str | None], Texts]
    cache: Cache
    _latest: list[object] = field(default_factory=list)

    @staticmethod
    def of(spec: Spec, cache: Cache, runner: Runner) -> "Grid":
        """Reads the treebanks, and finds their faults before any work."""
        reading = pick(RawReading, spec.model_dump())
        trees = {n: _read_folds(data, reading["encoding"]) for n, data in spec.treebanks.items()}
        texts = {
            (name, corpus): Texts(paths, (), reading)
            for name, data in spec.treebanks.items()
            for corpus, paths in [(None, []), *data.raw.items()]
        }
        grid = Grid(spec, trees, texts, cache)
        firsts = (setting for setting in grid.settings() if setting.seed == spec.seeds[0])
        splits = [grid.split(setting) for setting in firsts]
        for note in dict.fromkeys(note for s in splits if not s.held_out for note in s.notes):
            runner.listener.note(note)
        return grid

    @cached_property
    def methods(self) -> dict[str, Method]:
        """The spec's methods, after a baseline for each parser among them."""
        asked = self.spec.methods
        baselines = {(m.kind, m.epochs): m.baseline for m in asked.values()}
        named = {}
        for (kind, epochs), baseline in baselines.items():
            if all(method.settings() != baseline.settings() for method in asked.values()):
                detail = f" ({kind}{f', {epochs} epochs' if epochs else ''})"
                plain = len(baselines) == 1 and BASELINE not in asked
                named[BASELINE + ("" if plain else detail)] = baseline
        if clash := named.keys() & asked.keys():
            raise DepbootError(f"The name {clash.pop()} is a baseline's. Rename that method.")
        return named | asked

    def baseline_of(self, name: str) -> str:
        wanted = self.methods[name].baseline.settings()
        return next(name for name, method in self.methods.items() if method.settings() == wanted)

    def settings(self) -> Iterator[Setting]:
        for (name, trees), tags, seed in product(
            self.trees.items(), self.spec.tags, self.spec.seeds
        ):
            for fold in trees:
                yield Setting(name, tags, seed, fold)

    def cells(self) -> Iterator[Cell]:
        """In the order that lets neighbours share the most."""
        for setting in self.settings():
            for corpus in (None, *self.spec.treebanks[setting.treebank].raw):
                for name, method in self.methods.items():
                    if method.made().reads_raw == (corpus is not None):
                        yield Cell(setting, corpus, name)

    def key(self, cell: Cell) -> str:
        """Changes with whatever the result depends on, so a grown grid finds its earlier runs."""
        setting, texts = cell.setting, self.texts[cell.setting.treebank, cell.corpus]
        trees, method = self.trees[setting.treebank][setting.fold], self.methods[cell.method]
        inputs = trees, texts.contents, texts.reading, setting.tags, setting.seed
        return self.cache.key(*inputs, method.made(), method.settings())

    def split(self, setting: Setting) -> Split:
        return self._setup(
            Cell(setting, None, self.baseline_of(next(iter(self.methods)))), Runner()
        ).trainer.split

    def _setup(self, cell: Cell, runner: Runner) -> Setup:
        setting, method = cell.setting, self.methods[cell.method]
        given = method.model_dump() | {"seed": setting.seed, "given_tags": setting.tags == "given"}
        trees, texts = (
            self.trees[setting.treebank][setting.fold],
            self.texts[setting.treebank, cell.corpus],
        )
        return Setup.of(
            trees, texts, method.made(), pick(TrainingOptions, given), self.cache, runner
        )

    def run(self, cell: Cell, runner: Runner) -> Result:
        if self._latest != [cell.setting, cell.corpus]:
            self._latest[:] = cell.setting, cell.corpus
            self.cache.forget_idle()
        # Python cannot see how much memory the last run's native objects hold.
        gc.collect()
        began, setup = time.monotonic(), self._setup(cell, runner)
        outcome = self.methods[cell.method].made().run(setup)
        chosen, test = outcome.contender or outcome.best, setup.trainer.split.test
        assert test is not None
        parsed = chosen.parser.analyse(chosen.parser.readable(test.to_corpus()), runner)
        figures = RunFigures(
            stage=chosen.name,
            dev_LAS=chosen.las,
            steps=setup.steps,
            selected=next(iter(outcome.facts.get("selected", {}).values()), None),
            notes=outcome.facts.get("notes", []),
            seconds=round(time.monotonic() - began, 1),
        )
        return Result(parsed.keep(ANALYSIS).with_classes(None).with_context(None), figures)

    def run_all(self, runner: Runner) -> dict[Cell, Result]:
        """On the runner's cluster, if it has one. Runs that the cache holds are not done again."""
        cache, trees, results = self.cache, Codec.native(Corpus), {}
        keys = {
            cell: [cache.key(n, self.key(cell)) for n in ("parse", "figures")]
            for cell in self.cells()
        }
        for cell, (parse_key, figures_key) in keys.items():
            parsed = cache.read(parse_key, trees, lasting=True)
            if (figures := cache.read(figures_key, JSON, lasting=True)) and parsed:
                results[cell] = Result(parsed, figures)
        missing = [cell for cell in keys if cell not in results]
        if results:
            runner.listener.note(f"{len(results):,} of the {len(keys):,} runs are already done.")
        with (
            runner.listener.task(f"{len(missing):,} runs") as progress,
            spread(Grid.run, self, missing, runner) as finished,
        ):
            for count, (cell, result) in enumerate(zip(missing, finished, strict=True), 1):
                results[cell] = result
                cache.write(keys[cell][0], trees, result.parsed)
                cache.write(keys[cell][1], JSON, result.figures)
                cache.tidy()
                progress(count / len(missing))
                runner.listener.note(f"Run {count:,} of {len(missing):,}: {cell}.")
        return {cell: results[cell] for cell in keys}
