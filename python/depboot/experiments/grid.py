"""The runs of an experiment. Each is a small value that any process can turn into its result."""

import gc
import hashlib
import json
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from depboot._native import Corpus, __version__
from depboot.bootstrapping import Study
from depboot.bootstrapping.folder import Folder, digest
from depboot.bootstrapping.material import Material, Sources
from depboot.bootstrapping.shelf import Shelf
from depboot.errors import DepbootError
from depboot.experiments.spec import BASELINE, Data, Method, Spec
from depboot.io import read
from depboot.model.pipeline import require_tags
from depboot.progress import Runner
from depboot.training import Recipe, Split
from depboot.training.checks import check_unseen, with_trees
from depboot.treebank import Treebank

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


@dataclass(frozen=True)
class Result:
    parsed: Corpus
    """The test set, by the model that dev chose."""
    figures: dict[str, Any]


@dataclass(frozen=True)
class Trees:
    train: Treebank
    dev: Treebank | None
    test: Treebank | None
    folds: int | None

    @staticmethod
    def read(data: Data, encoding: str, runner: Runner) -> "Trees":
        def trees(path: Path) -> Treebank:
            return with_trees(read(path, encoding=encoding))

        train = trees(data.train)
        dev, test = (trees(path) if path else None for path in (data.dev, data.test))
        for held, role, seen in ((test, "test", train), (test, "test", dev), (dev, "dev", train)):
            if held and seen:
                check_unseen(held, role, seen, runner)
        if data.folds and len(train) < _FEWEST_IN_A_FOLD * data.folds:
            raise DepbootError(f"{train.source} has too few trees for {data.folds:,} folds.")
        return Trees(train, dev, test, data.folds)

    def of(self, fold: int | None) -> tuple[Treebank, Treebank]:
        """What to learn from and to score on. Folds are stretches, which keeps documents whole."""
        if self.test is not None:
            return self.train, self.test
        folds = np.arange(len(self.train)) * (self.folds or 1) // len(self.train)
        learned, scored = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        return self.train.select(learned), self.train.select(scored)


@dataclass
class _Bench:
    """What consecutive runs in one setting share."""

    setting: Setting
    split: Split
    test: Treebank
    shelf: Shelf = field(default_factory=Shelf)
    corpus: str | None = None
    material: Material | None = None


@dataclass(frozen=True, eq=False)
class Grid:
    spec: Spec
    trees: dict[str, Trees]
    folder: Folder = field(default_factory=Folder)
    _benches: dict[int, _Bench] = field(default_factory=dict)
    """One for each thread that does runs."""

    @staticmethod
    def of(spec: Spec, runner: Runner) -> "Grid":
        """Reads the treebanks, and finds their faults before any work."""
        trees = {n: Trees.read(data, spec.encoding, runner) for n, data in spec.treebanks.items()}
        grid = Grid(spec, trees)
        for setting in grid.settings():
            if setting.seed == spec.seeds[0]:
                grid._split(setting)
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
            for fold in range(trees.folds) if trees.folds else [None]:
                yield Setting(name, tags, seed, fold)

    def cells(self) -> Iterator[Cell]:
        """In the order that lets neighbours share the most."""
        for setting in self.settings():
            for corpus in (None, *self.spec.treebanks[setting.treebank].raw):
                for name, method in self.methods.items():
                    if method.reads_raw == (corpus is not None):
                        yield Cell(setting, corpus, name)

    def key(self, cell: Cell) -> str:
        """Changes with whatever the result depends on, so a grown grid finds its earlier runs."""
        setting = cell.setting
        parts = [
            __version__,
            self._digests[setting.treebank, None],
            self._digests[setting.treebank, cell.corpus],
            vars(replace(setting, treebank="")),
            self.methods[cell.method].settings(),
            self.spec.model_dump(include={"tokenized", "presegmented", "text_column", "encoding"}),
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]

    @cached_property
    def _digests(self) -> dict[tuple[str, str | None], Any]:
        found: dict[tuple[str, str | None], Any] = {}
        for name, trees in self.trees.items():
            found[name, None] = digest(list(vars(trees).values()))
            found |= {(name, c): digest(raw) for c, raw in self.spec.treebanks[name].raw.items()}
        return found

    def run(self, cell: Cell, runner: Runner) -> Result:
        began, setting, method = time.monotonic(), cell.setting, self.methods[cell.method]
        folder = self.folder.within(self.key(cell)) if self.folder.path else self.folder
        bench = self._benches.get(threading.get_ident())
        if bench is None or bench.setting != setting:
            bench = self._benches[threading.get_ident()] = _Bench(setting, *self._split(setting))
        if bench.material is None or bench.corpus != cell.corpus:
            spec, raw = self.spec, self.spec.treebanks[setting.treebank].raw
            reading = spec.tokenized, spec.presegmented, spec.text_column, spec.encoding
            sources = Sources(() if cell.corpus is None else raw[cell.corpus], (), *reading)
            bench.corpus = cell.corpus
            bench.material = Material(sources, bench.split, bench.test, folder, runner)
        # Python cannot see how much memory the last run's native objects hold.
        gc.collect()
        recipe = Recipe(
            method.kind,
            setting.seed,
            given_tags=setting.tags == "given",
            label_first=method.label_first,
            settings={} if method.epochs is None else {"epochs": method.epochs},
            max_labels=method.max_labels,
        )
        study = Study(bench.split, recipe, bench.material, folder, runner, shelf=bench.shelf)
        if strategy := method.made():
            outcome = strategy.run(study)
            chosen, selected = outcome.contender or outcome.best, outcome.facts.get("selected", {})
            notes = outcome.facts.get("notes", [])
        else:
            chosen, selected, notes = study.baseline(), {}, []
        model = chosen.model
        parsed = model.analyse(model.readable(bench.test.to_corpus()), runner)
        figures = {
            "stage": chosen.name,
            "dev_LAS": chosen.las,
            "steps": study.steps,
            "selected": next(iter(selected.values()), None),
            "notes": notes,
            "seconds": round(time.monotonic() - began, 1),
        }
        return Result(bench.test.with_analysis(parsed).to_corpus(), figures)

    def _split(self, setting: Setting) -> tuple[Split, Treebank]:
        trees = self.trees[setting.treebank]
        train, test = trees.of(setting.fold)
        recipe = Recipe(seed=setting.seed, given_tags=setting.tags == "given")
        if recipe.given_tags:
            require_tags(test, test.to_corpus())
        split = Split.of(train, trees.dev, recipe, Runner(1))
        if split.dev is None:
            raise DepbootError(
                f"{train.source} has too few trees to hold some out. Give a dev set."
            )
        return split, test
