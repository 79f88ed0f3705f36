from json import dumps
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import depboot
from depboot.cli.options import Common, command, read_treebank, start
from depboot.options.annotating import Showing
from depboot.options.declare import pick
from depboot.options.reading import Decoding, Reading


class _Info(Reading, Common): ...


class _Show(Showing, Decoding, Common): ...


@command
def info(file: Path, /, *, json: bool = False, **options: Unpack[_Info]) -> None:
    """Describe a treebank, a model or a class file.

    Args:
        file: The file to describe; - for standard input.
        json: Write the figures as JSON.
    """
    runner, _ = start(options)
    described = depboot.info(file, **pick(Reading, options))
    for note in described.notes:
        runner.listener.note(note)
    if json:
        print(dumps(described.to_dict(), indent=2))
        return
    from depboot.report.terminal import print_parts, rows_table, table

    facts = [
        (name.replace("_", " ").capitalize(), value) for name, value in described.facts.items()
    ]
    tables = [rows_table("", rows) for rows in described.tables.values() if rows]
    print_parts([table("", ["", ""], facts), *tables])


@command
def show(
    file: Path,
    /,
    *,
    against: Path | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    sentences: Annotated[str | None, Parameter(alias="-s")] = None,
    only_differences: bool = False,
    **options: Unpack[_Show],
) -> None:
    """Draw trees in the terminal or as a page.

    Args:
        file: The trees; - for standard input.
        against: Another parse of the same text, whose differing arcs are marked.
        output: An HTML page to write.
        sentences: Draw only these, by number from 1 or by sent_id, as in 1-20,35,dev-12.
        only_differences: Leave out the sentences on which both parses agree.
    """
    runner, _ = start(options)
    from depboot.files import refuse_overwrite

    if output:
        refuse_overwrite(output, file, against or file)
    drawing = depboot.show(
        read_treebank(file, options, runner),
        against=read_treebank(against, options, runner) if against else None,
        sentences=sentences,
        only_differences=only_differences,
        **pick(Showing, options),
    )
    if output:
        drawing.save(output)
        runner.listener.note(f"Wrote {output}. {drawing.summary}")
    else:
        drawing.print()
