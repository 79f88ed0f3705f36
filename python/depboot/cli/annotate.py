from json import dumps
from pathlib import Path
from typing import Annotated, Any, Unpack

from cyclopts import Parameter, validators

import depboot
from depboot.cli.options import Common, Output, command, read_treebank, start, without
from depboot.options.reading import Decoding, Keeping, RawReading, Seeding
from depboot.options.training import Auditing
from depboot.report.text import printable

Count = Annotated[int, Parameter(alias="-n", validator=validators.Number(gte=1))]


class _Suggest(Keeping, RawReading, Seeding, Common): ...


class _Audit(Auditing, Decoding, Common): ...


@command
def suggest(
    model: Path,
    input: Path = Path("-"),
    /,
    *,
    number: Count,
    output: Output = None,
    exclude: list[Path] | None = None,
    **options: Unpack[_Suggest],
) -> None:
    """Pick the sentences most worth annotating, and parse them.

    Args:
        model: A model trained on the treebank so far.
        input: A file or folder of sentences to choose from; - for standard input.
        number: How many sentences to pick.
        exclude: A treebank whose sentences are annotated already. May be given several times.
    """
    runner, passed = start(options)
    from depboot.files import refuse_overwrite
    from depboot.files.folders import files_in
    from depboot.treebank.writing import write_blocks

    refuse_overwrite(output, model, *files_in(input), *exclude or ())
    # Opened first, so that a path that cannot be written is found before the parsing.
    with write_blocks(output) as writer:
        done = [read_treebank(path, passed | {"format": None}, runner) for path in exclude or ()]
        writer.write(depboot.suggest(model, input, number, exclude=done, **passed))
    for note in writer.notes:
        runner.listener.note(note)


@command
def audit(
    treebank: Path, /, *, number: Count = 50, json: bool = False, **options: Unpack[_Audit]
) -> None:
    """List the arcs of a treebank that are likeliest to be mistakes.

    Args:
        treebank: The trees to check; - for standard input.
        number: How many arcs to list.
        json: Write the list as JSON.
    """
    runner, passed = start(options)
    trees = read_treebank(treebank, options, runner)
    suspects = depboot.audit(trees, **without(Decoding, passed))
    rows = suspects.head(min(number, len(suspects))).to_dicts()
    if json:
        print(dumps(rows, indent=2))
    for row in () if json else rows:
        change = f"{_arc(row, '')} -> {_arc(row, 'proposed_')} ({row['score']:.2f})"
        print(printable(f"{row['file']}:{row['line']}: {row['id']} {row['form']}: {change}"))
    runner.listener.note(
        f"The parser would change {len(suspects):,} of {trees.word_count:,} arcs; "
        f"{len(rows):,} are listed. Many will be its own mistakes, so judge each."
    )


def _arc(row: dict[str, Any], prefix: str) -> str:
    head, form, label = (row[prefix + name] for name in ("head", "head_form", "deprel"))
    return f"{label or '_'} of {head} {form if head else '(root)'}"
