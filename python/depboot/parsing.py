"""`parse`: from file to file, in flat memory."""

import os
from collections.abc import Iterable
from functools import partial

from depboot.formats import ConllFormat, Format
from depboot.io import Location, read_blocks, refuse_overwrite, write_blocks
from depboot.model import Keep, Model, load
from depboot.progress import Runner


def parse(
    model: Model | str | os.PathLike[str],
    input: Location,
    output: Location = None,
    *,
    keep: Keep | Iterable[Keep] = (),
    confidence: bool = False,
    to: ConllFormat | None = None,
    format: Format | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
    presegmented: bool = False,
    text_column: str = "text",
    threads: int | None = None,
    runner: Runner | None = None,
) -> None:
    """Parses a file of any size. `Model.parse` and `read` describe the options."""
    runner = runner or Runner(threads)
    refuse_overwrite(output, input)
    if not isinstance(model, Model):
        refuse_overwrite(output, model)
        model = load(model)
    kept = [keep] if isinstance(keep, str) else list(keep)
    with runner.listener.task("Parsing") as progress, write_blocks(output, to) as writer:
        blocks = read_blocks(
            input,
            format=format,
            encoding=encoding,
            tokenized=tokenized,
            presegmented=presegmented,
            segment=partial(model.segment, presegmented=presegmented, threads=runner.threads),
            text_column=text_column,
            progress=progress,
        )
        for block in model.stream(blocks, keep=kept, confidence=confidence, threads=runner.threads):
            writer.write(block)
    for note in writer.notes:
        runner.listener.note(note)
