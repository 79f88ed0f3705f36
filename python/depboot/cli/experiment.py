from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import depboot
from depboot.cli.options import Common, Scheduler, command, start


@command
def experiment(
    spec: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    data: Path | None = None,
    overwrite: bool = False,
    scheduler: Scheduler = None,
    **options: Unpack[Common],
) -> None:
    """Compare methods over a grid of treebanks, raw corpora and seeds.

    Args:
        spec: A TOML file that describes the grid.
        output: The folder for the tables and the report. An interrupted experiment continues.
        data: Where the spec's paths start from. By default its own folder.
        overwrite: Replace the results of another spec there, and reuse the runs that both have.
    """
    runner, _ = start(options)
    from depboot.report.experiment import experiment_report
    from depboot.report.screen import print_document

    done = depboot.experiment(
        spec, output, data=data, overwrite=overwrite, client=scheduler, runner=runner
    )
    print_document(experiment_report(done.results))
    runner.listener.note(f"The tables and the full report, report.html, are in {output}.")
