from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depboot.cli import options


def info(
    file: Path,
    /,
    *,
    json: bool = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    tokenized: options.Tokenized = False,
    quiet: options.Quiet = False,
) -> None:
    """Describe a treebank, a model or a class file.

    Args:
        file: The file to describe; - for standard input.
        json: Write the figures as JSON.
    """
    from depboot import summary

    described = summary.info(file, format=format, encoding=encoding, tokenized=tokenized)
    for note in described.notes:
        options.start(None, quiet).listener.note(note)
    if json:
        print(dumps(described.to_dict(), indent=2))
        return
    from depboot.report.terminal import print_parts, rows_table, table

    facts = [
        (name.replace("_", " ").capitalize(), value) for name, value in described.facts.items()
    ]
    tables = [rows_table("", rows) for rows in described.tables.values() if rows]
    print_parts([table("", ["", ""], facts), *tables])


def show(
    file: Path,
    /,
    *,
    against: Path | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    sentences: Annotated[str | None, Parameter(alias="-s")] = None,
    only_differences: bool = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Draw trees in the terminal or as a page.

    Args:
        file: The trees; - for standard input.
        against: Another parse of the same text, whose differing arcs are marked.
        output: An HTML page to write.
        sentences: Draw only these, by number from 1 or by sent_id, as in 1-20,35,dev-12.
        only_differences: Leave out the sentences on which both parses agree.
    """
    runner = options.start(None, quiet)
    from depboot.io import refuse_overwrite
    from depboot.report import trees

    if output:
        refuse_overwrite(output, file, against or file)
    drawing = trees.show(
        options.read_treebank(file, format, encoding, runner),
        against=options.read_treebank(against, format, encoding, runner) if against else None,
        sentences=sentences,
        only_differences=only_differences,
    )
    if output:
        drawing.save(output)
        runner.listener.note(f"Wrote {output}. {drawing.summary}")
    else:
        drawing.print()
