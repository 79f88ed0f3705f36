"""`experiment`: a grid of runs in, tables like a paper's out."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from depboot._native import __version__
from depboot.cache import Cache
from depboot.cluster import Cluster, connected
from depboot.experiments.figures import figures
from depboot.experiments.grid import Grid
from depboot.experiments.spec import read_spec
from depboot.files.folders import REPORT, RESULTS, TABLES, WORK
from depboot.options.declare import takes
from depboot.options.reading import Running, runner_of
from depboot.options.training import PathLike
from depboot.report import markup
from depboot.report.experiment import experiment_report, summary_table, verdict
from depboot.report.page import fragment, page
from depboot.runs.folder import FORMAT, claim, publish, refuse_other_run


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

    def _repr_html_(self) -> str:
        return fragment(experiment_report(self.results))

    def to_markdown(self) -> str:
        return markup.markdown(summary_table(self.results["summary"]))

    def to_latex(self) -> str:
        return markup.latex(summary_table(self.results["summary"]))

    def save(self, folder: PathLike) -> None:
        """Writes report.html, the tables and, last of all, results.json."""
        tables = [*map(markup.csv, (self.table, self.summary)), self.to_markdown(), self.to_latex()]
        files = {name: text.encode() for name, text in zip(TABLES, tables, strict=True)}
        publish(Path(folder), files | {REPORT: page(experiment_report(self.results))}, self.results)


@takes
def experiment(
    spec: PathLike | Mapping[str, Any],
    output: PathLike | None = None,
    *,
    data: PathLike | None = None,
    overwrite: bool = False,
    client: Cluster | None = None,
    **options: Unpack[Running],
) -> Experiment:
    """Runs each method of a spec on each of its treebanks and raw corpora, with each seed.

    Args:
        spec: A TOML file, or the same as a dictionary.
        output: A folder for the tables and the report. Runs that it holds are not done again.
        data: Where the spec's paths start from, in place of its own folder.
        overwrite: Replace the tables and report of another spec in `output`.
        client: A Dask client or the address of a scheduler, whose workers share the runs.
    """
    source = Path(spec) if isinstance(spec, str | os.PathLike) else spec
    cache, runner = Cache(Path(output, WORK) if output else None), runner_of(options)
    grid = Grid.of(read_spec(source, None if data is None else Path(data)), cache, runner)
    cells = [[str(cell), grid.key(cell)] for cell in grid.cells()]
    identity = {"spec": cache.key(grid.spec.title, cells)}
    with (
        connected(runner, client) as runner,
        claim(Path(output), [RESULTS, REPORT, *TABLES]) if output else nullcontext() as finished,
    ):
        if output and finished and not overwrite:
            refuse_other_run(Path(output), finished, identity)
        settings = grid.spec.model_dump(exclude={"title", "treebanks", "methods"}) | {
            "version": __version__,
            "treebank": {name: data.settings() for name, data in grid.spec.treebanks.items()},
            "method": {name: method.settings() for name, method in grid.methods.items()},
        }
        about = {"format": FORMAT, "title": grid.spec.title, "settings": settings}
        done = Experiment(about | figures(grid, grid.run_all(runner)) | {"identity": identity})
        if output:
            done.save(output)
        return done
