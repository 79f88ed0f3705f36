"""`experiment`: a grid of runs in, tables like a paper's out."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars as pl

from depboot._native import Corpus, __version__
from depboot.bootstrapping.folder import FORMAT, REPORT, RESULTS, Folder, open_folder
from depboot.cluster import Cluster, connected, spread
from depboot.experiments.figures import figures
from depboot.experiments.grid import Cell, Grid, Result
from depboot.experiments.spec import read_spec
from depboot.io import atomic
from depboot.progress import Runner
from depboot.report import markup
from depboot.report.experiment import experiment_report, summary_table, verdict
from depboot.report.page import write_page
from depboot.training.whole import PathLike

_TABLES = ("results.csv", "summary.csv", "summary.md", "summary.tex")


@dataclass(frozen=True, repr=False)
class Experiment:
    results: Mapping[str, Any]
    """All figures and settings, as in results.json."""

    @property
    def table(self) -> pl.DataFrame:
        """One row for each run."""
        return pl.DataFrame(self.results["runs"], infer_schema_length=None)

    @property
    def summary(self) -> pl.DataFrame:
        """One row for each treebank, kind of tags, raw corpus and method."""
        rows = [{k: v for k, v in row.items() if k != "details"} for row in self.results["summary"]]
        return pl.DataFrame(rows, infer_schema_length=None)

    @property
    def verdict(self) -> str:
        return verdict(self.results["summary"])

    def __repr__(self) -> str:
        return f"<Experiment: {self.verdict}>"

    def to_markdown(self) -> str:
        return markup.markdown(summary_table(self.results["summary"]))

    def to_latex(self) -> str:
        return markup.latex(summary_table(self.results["summary"]))

    def save(self, folder: PathLike) -> None:
        """Writes report.html, the tables and, last of all, results.json."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_page(experiment_report(self.results), Path(folder, REPORT))
        tables = [*map(markup.csv, (self.table, self.summary)), self.to_markdown(), self.to_latex()]
        texts = [*tables, json.dumps(self.results, indent=1, ensure_ascii=False)]
        for name, text in zip((*_TABLES, RESULTS), texts, strict=True):
            with atomic(Path(folder, name)) as file:
                file.write(text.encode())


def experiment(
    spec: PathLike | Mapping[str, Any],
    output: PathLike | None = None,
    *,
    data: PathLike | None = None,
    overwrite: bool = False,
    client: Cluster | None = None,
    threads: int | None = None,
    runner: Runner | None = None,
) -> Experiment:
    """Runs each method of a spec on each of its treebanks and raw corpora, with each seed.

    Args:
        spec: A TOML file, or the same as a dictionary.
        output: A folder for the tables and the report. Runs that it holds are not done again.
        data: Where the spec's paths start from, in place of its own folder.
        overwrite: Replace the tables and report of another spec in `output`.
        client: A Dask client or the address of a scheduler, whose workers share the runs.
    """
    runner = runner or Runner(threads)
    source = Path(spec) if isinstance(spec, str | os.PathLike) else spec
    grid = Grid.of(read_spec(source, None if data is None else Path(data)), runner)
    keys = {cell: grid.key(cell) for cell in grid.cells()}
    names = [grid.spec.title, *(f"{cell} {key}" for cell, key in keys.items())]
    with (
        connected(runner, client) as runner,
        open_folder(output, {"spec": names}, overwrite=overwrite, more=_TABLES) as folder,
    ):
        results = _run_all(grid, keys, folder, runner)
        settings = grid.spec.model_dump(exclude={"title", "treebanks", "methods"}) | {
            "version": __version__,
            "treebank": {name: data.settings() for name, data in grid.spec.treebanks.items()},
            "method": {name: method.settings() for name, method in grid.methods.items()},
        }
        about = {"format": FORMAT, "title": grid.spec.title, "settings": settings}
        done = Experiment(about | figures(grid, results))
        if output:
            folder.begin()
            done.save(output)
        return done


def _run_all(
    grid: Grid, keys: Mapping[Cell, str], folder: Folder, runner: Runner
) -> dict[Cell, Result]:
    def kept(cell: Cell, work: Callable[[], Result]) -> Result:
        stage, result = folder.within(keys[cell]).stage, cache(work)
        return Result(
            stage("parsed", Corpus, lambda: result().parsed, lasting=True),
            stage("figures", dict, lambda: result().figures, lasting=True),
        )

    # Reading these first also keeps `tidy` from removing them.
    results = {
        cell: kept(cell, partial(grid.run, cell, runner))
        for cell, key in keys.items()
        if all(folder.within(key).stored(name) for name in ("parsed", "figures"))
    }
    missing = [cell for cell in keys if cell not in results]
    if results:
        runner.listener.note(f"{len(results):,} of the {len(keys):,} runs are already done.")
    # A worker may not see this machine's files, so only a run done here keeps its stages.
    shared = replace(grid, folder=Folder() if runner.client else folder)
    with (
        runner.listener.task(f"{len(missing):,} runs") as progress,
        spread(Grid.run, shared, missing, runner) as finished,
    ):
        for count, (cell, result) in enumerate(zip(missing, finished, strict=True), 1):
            results[cell] = kept(cell, partial(replace, result))
            folder.tidy()
            progress(count / len(missing))
            runner.listener.note(f"Run {count:,} of {len(missing):,}: {cell}.")
    return {cell: results[cell] for cell in keys}
