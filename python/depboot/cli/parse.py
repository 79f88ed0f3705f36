from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import depboot
from depboot.cli.options import Common, Scheduler, command, start
from depboot.options.reading import Parsing


class _Options(Parsing, Common): ...


@command
def parse(
    model: Path,
    input: list[Path] | None = None,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    scheduler: Scheduler = None,
    **options: Unpack[_Options],
) -> None:
    """Tag, lemmatise and parse texts, tables of texts or CoNLL files.

    Args:
        model: A model from train or bootstrap.
        input: Files, gzipped or not, or folders. Standard input by default.
        output: CoNLL, or a table: .parquet, .csv, .tsv, .jsonl. Standard output by default.
    """
    _, passed = start(options, streams_to_stdout=output is None)
    depboot.parse(model, input or None, output, client=scheduler, **passed)
