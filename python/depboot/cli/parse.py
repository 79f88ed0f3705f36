from pathlib import Path

from depboot.cli import options
from depboot.formats import ConllFormat


def parse(
    model: Path,
    input: options.Input = None,
    /,
    *,
    output: options.Output = None,
    keep: options.Keep = None,
    confidence: bool = False,
    to: ConllFormat | None = None,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    tokenized: options.Tokenized = False,
    presegmented: options.Presegmented = False,
    text_column: options.TextColumn = "text",
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Tag, lemmatise and parse a text or a CoNLL file.

    Args:
        model: A model from train or bootstrap.
        confidence: Write Conf into MISC: the probability that head and label are both right.
        to: The format to write. By default that of the output's name, or else the input's own.
    """
    runner = options.start(threads, quiet, streams_to_stdout=output is None)
    from depboot.parsing import parse

    parse(
        model,
        input,
        output,
        keep=keep or (),
        confidence=confidence,
        to=to,
        format=format,
        encoding=encoding,
        tokenized=tokenized,
        presegmented=presegmented,
        text_column=text_column,
        client=scheduler,
        runner=runner,
    )
