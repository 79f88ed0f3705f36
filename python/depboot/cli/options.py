"""Options that several commands share. A command gives each its default."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from depboot import formats
from depboot.errors import DepbootError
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
Seed = Annotated[
    int,
    Parameter(
        validator=validators.Number(gte=0, lt=2**63), help="The same seed gives the same result."
    ),
]
Threads = Annotated[
    int | None,
    Parameter(
        validator=validators.Number(gte=1, lte=1024), help="How many to use. All cores by default."
    ),
]
Format = Annotated[
    formats.Format | None, Parameter(help="The input's format, where its name misleads.")
]
Encoding = Annotated[str, Parameter(help="The input's encoding, such as utf-16 or cp1252.")]
Quiet = Annotated[bool, Parameter(alias="-q", help="Show no progress and no notes.")]
Keep = Annotated[
    list[Literal["tags", "heads"]] | None,
    Parameter(
        help="Hold the input's tags and lemmas, or its heads and labels. May be given twice."
    ),
]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, whose workers share the work.")
]
Tokenized = Annotated[
    bool, Parameter(help="Plain text holds one sentence a line, with spaces between words.")
]
Presegmented = Annotated[
    bool, Parameter(help="Plain text holds one sentence a line, as it was written.")
]
TextColumn = Annotated[str, Parameter(help="Where JSON Lines and Parquet files hold their text.")]


def start(threads: int | None, quiet: bool, *, streams_to_stdout: bool = False) -> Runner:
    """The runner of a command. Call it before anything imports polars or numpy.

    Bars are left out when data streams into the same terminal.
    """
    if threads is not None:
        for library in ("POLARS_MAX", "OPENBLAS_NUM", "OMP_NUM"):
            os.environ[f"{library}_THREADS"] = str(threads)
    if quiet:
        return Runner(threads, Listener())
    draws = sys.stderr.isatty() and not (streams_to_stdout and sys.stdout.isatty())
    return Runner(threads, Bars() if draws else Log())


def read_treebank(
    path: Path | None, format: formats.Format | None, encoding: str, runner: Runner
) -> "Treebank":
    """Reads a file that should hold trees, and passes on what the reader has to say."""
    from depboot.io import read

    def refuse_text(text: str) -> "Treebank":
        raise DepbootError(
            f"{path or 'The input'} is plain text, but a treebank is needed here. "
            "If it is one, name its format with --format."
        )

    treebank = read(path, format=format, encoding=encoding, segment=refuse_text)
    for note in treebank.notes:
        runner.listener.note(note)
    return treebank
