from json import dumps
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter, validators

from depboot.cli import options
from depboot.report.text import printable

Count = Annotated[int, Parameter(alias="-n", validator=validators.Number(gte=1))]


def suggest(
    model: Path,
    input: Path = Path("-"),
    /,
    *,
    number: Count,
    output: options.Output = None,
    exclude: list[Path] | None = None,
    keep: options.Keep = None,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    tokenized: options.Tokenized = False,
    presegmented: options.Presegmented = False,
    text_column: options.TextColumn = "text",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Pick the sentences most worth annotating, and parse them.

    Args:
        model: A model trained on the treebank so far.
        input: A file or folder of sentences to choose from; - for standard input.
        number: How many sentences to pick.
        exclude: A treebank whose sentences are annotated already. May be given several times.
    """
    runner = options.start(threads, quiet)
    from depboot import annotation, io
    from depboot.io.raw import files_in

    inputs = files_in(input) if input.is_dir() else [input]
    io.refuse_overwrite(output, model, *inputs, *exclude or ())
    # Opened first, so that a path that cannot be written is found before the parsing.
    with io.write_blocks(output) as writer:
        chosen = annotation.suggest(
            model,
            input,
            number,
            exclude=[options.read_treebank(path, None, encoding, runner) for path in exclude or ()],
            keep=keep or (),
            format=format,
            encoding=encoding,
            tokenized=tokenized,
            presegmented=presegmented,
            text_column=text_column,
            seed=seed,
            runner=runner,
        )
        writer.write(chosen)
    for note in writer.notes:
        runner.listener.note(note)


def audit(
    treebank: Path,
    /,
    *,
    number: Count = 50,
    parser: Literal["neural", "graph", "transition"] = "graph",
    json: bool = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """List the arcs of a treebank that are likeliest to be mistakes.

    Args:
        treebank: The trees to check; - for standard input.
        number: How many arcs to list.
        parser: The parser that is cross-validated.
        json: Write the list as JSON.
    """
    runner = options.start(threads, quiet)
    from depboot import annotation

    trees = options.read_treebank(treebank, format, encoding, runner)
    suspects = annotation.audit(trees, parser=parser, seed=seed, runner=runner)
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
