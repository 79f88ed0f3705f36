from pathlib import Path
from typing import Unpack

import depboot
from depboot.cli.options import Common, Input, Output, command, start
from depboot.options.reading import ColumnReading, Writing


class _Options(Writing, ColumnReading, Common): ...


@command
def convert(
    input: Input = None,
    /,
    *,
    output: Output = None,
    classes: Path | None = None,
    **options: Unpack[_Options],
) -> None:
    """Rewrite a treebank or a text in a CoNLL format.

    Args:
        classes: A class file, whose classes are added to FEATS for use with other parsers.
    """
    _, passed = start(options, streams_to_stdout=output is None)
    from depboot.files import refuse_overwrite

    refuse_overwrite(output, *filter(None, [classes]))
    edit = depboot.Classes.load(classes).to_feats if classes else None
    depboot.convert(input, output, edit=edit, **passed)
