from pathlib import Path

from depboot.cli import options
from depboot.formats import ConllFormat, Pos, Side


def convert(
    input: options.Input = None,
    /,
    *,
    output: options.Output = None,
    to: ConllFormat | None = None,
    pos: Pos = "coarse",
    columns: Side | None = None,
    classes: Path | None = None,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    tokenized: options.Tokenized = False,
    presegmented: options.Presegmented = False,
    text_column: options.TextColumn = "text",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Rewrite a treebank or a text in a CoNLL format.

    Args:
        to: The format to write. By default that of the output's name, or else the input's own.
        pos: Which tag the single POS column of CoNLL-2009 stands for: UPOS (coarse) or XPOS (fine).
        columns: Which columns of CoNLL-2009 to read. By default the gold ones, unless blank.
        classes: A class file, whose classes are added to FEATS for use with other parsers.
    """
    runner = options.start(threads, quiet, streams_to_stdout=output is None)
    from depboot import io
    from depboot.word_classes import Classes

    if classes:
        io.refuse_overwrite(output, classes)
    io.convert(
        input,
        output,
        to=to,
        pos=pos,
        columns=columns,
        format=format,
        encoding=encoding,
        tokenized=tokenized,
        presegmented=presegmented,
        text_column=text_column,
        edit=Classes.load(classes).to_feats if classes else None,
        runner=runner,
    )
