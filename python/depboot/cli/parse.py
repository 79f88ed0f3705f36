from pathlib import Path
from typing import Unpack

import depboot
from depboot.cli.options import Common, Input, Output, Scheduler, command, start
from depboot.options.reading import Parsing


class _Options(Parsing, Common): ...


@command
def parse(
    model: Path,
    input: Input = None,
    /,
    *,
    output: Output = None,
    scheduler: Scheduler = None,
    **options: Unpack[_Options],
) -> None:
    """Tag, lemmatise and parse a text or a CoNLL file.

    Args:
        model: A model from train or bootstrap.
    """
    _, passed = start(options, streams_to_stdout=output is None)
    depboot.parse(model, input, output, client=scheduler, **passed)
