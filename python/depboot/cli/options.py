"""The shared options as the command line takes them, and what every command does first."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from depboot.errors import DepbootError
from depboot.options.classes import LdaOptions
from depboot.options.declare import Option, P, R, declared, pick, takes
from depboot.options.reading import Decoding, Threading
from depboot.options.strategies import StrategyOptions
from depboot.options.training import TrainingOptions
from depboot.progress import Listener, Runner
from depboot.report.progress import Bars, Log

if TYPE_CHECKING:
    from depboot.treebank import Treebank

Input = Annotated[
    Path | None, Parameter(help="The file to read, gzipped or not. Standard input by default.")
]
Output = Annotated[
    Path | None, Parameter(alias="-o", help="The file to write. Standard output by default.")
]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, whose workers share the work.")
]

_PANELS: dict[type, Group] = {
    TrainingOptions: Group("Training", sort_key=1),
    StrategyOptions: Group("Strategy", sort_key=2),
    LdaOptions: Group("With --method lda", sort_key=3),
}


class Common(Threading, total=False):
    quiet: Annotated[bool, Option(False, "Show no progress and no notes.", alias=("-q",))]


def command(function: Callable[P, R]) -> Callable[P, R]:
    """`takes`, with the types that can be typed in, and a panel of the help for each group."""

    def annotate(name: str, kind: Any, option: Option) -> Any:
        panels = (p for group, p in _PANELS.items() if declared(group).get(name) == (kind, option))
        panel = next(panels, None) if name != "seed" else None
        shown = Parameter(alias=option.alias, show_default=bool(option.default))
        parameter = Parameter.combine(shown, Parameter(group=panel)) if panel else shown
        return Annotated[option.typed_as | None if option.typed_as else kind, parameter]

    return takes(function, annotate)


def start(options: Common, *, streams_to_stdout: bool = False) -> tuple[Runner, dict[str, Any]]:
    """The runner, and the options to pass on. Call it before anything imports polars or numpy.

    Bars are left out when data streams into the same terminal.
    """
    if threads := options["threads"]:
        for library in ("POLARS_MAX", "OPENBLAS_NUM", "OMP_NUM"):
            os.environ[f"{library}_THREADS"] = str(threads)
    draws = sys.stderr.isatty() and not (streams_to_stdout and sys.stdout.isatty())
    runner = Runner(threads, Listener() if options["quiet"] else Bars() if draws else Log())
    passed = {name: value for name, value in options.items() if name != "quiet"}
    return runner, passed | {"runner": runner}


def without(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in declared(group)}


def read_treebank(path: Path | None, options: Mapping[str, Any], runner: Runner) -> "Treebank":
    """Reads a file that should hold trees, and passes on what the reader has to say."""
    from depboot.io import read

    def refuse_text(text: str) -> "Treebank":
        raise DepbootError(
            f"{path or 'The input'} is plain text, but a treebank is needed here. "
            "If it is one, name its format with --format."
        )

    treebank = read(path, segment=refuse_text, **pick(Decoding, options))
    for note in treebank.notes:
        runner.listener.note(note)
    return treebank
