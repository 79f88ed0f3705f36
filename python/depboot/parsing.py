"""`parse`: from file to file, in flat memory."""

import os
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from depboot.cluster import Cluster, connected, spread
from depboot.formats import ConllFormat, Format
from depboot.io import Location, read_blocks, refuse_overwrite, write_blocks
from depboot.model import Keep, Model, load
from depboot.progress import Runner
from depboot.treebank import Treebank

_PIECE_WORDS = 50_000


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
    client: Cluster | None = None,
    threads: int | None = None,
    runner: Runner | None = None,
) -> None:
    """Parses a file of any size. `Model.parse` and `read` describe most options.

    Args:
        client: A Dask client or the address of a scheduler, whose workers do the parsing.
    """
    runner = runner or Runner(threads)
    refuse_overwrite(output, input)
    if not isinstance(model, Model):
        refuse_overwrite(output, model)
        model = load(model)
    kept = [keep] if isinstance(keep, str) else list(keep)
    with (
        connected(runner, client) as runner,
        runner.listener.task("Parsing") as progress,
        write_blocks(output, to) as writer,
    ):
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
        # Cutting would slow the transition parser, whose output never depends on the blocks.
        whole = model.kind == "transition" and runner.client is None
        pieces = blocks if whole else _pieces(blocks)
        # An encoder could not be interrupted on another thread, and leaves no time to gain.
        work = partial(_parse, kept, confidence)
        with spread(work, model, pieces, runner, ahead=model.context is None) as parses:
            for parsed in parses:
                writer.write(parsed)
    for note in writer.notes:
        runner.listener.note(note)


def _pieces(blocks: Iterable[Treebank]) -> Iterator[Treebank]:
    """Smaller blocks, to share out. One machine takes the same, so its output is the same."""
    for block in blocks:
        if block.word_count < 2 * _PIECE_WORDS:
            yield block
        else:
            parts = np.array_split(np.arange(len(block)), block.word_count // _PIECE_WORDS)
            yield from map(block.select, parts)


def _parse(
    keep: list[Keep], confidence: bool, model: Model, block: Treebank, runner: Runner
) -> Treebank:
    return model.parse(block, keep=keep, confidence=confidence, threads=runner.threads)
