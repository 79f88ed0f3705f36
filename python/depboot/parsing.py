"""`parse`: from files to a file, in flat memory."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Unpack

import numpy as np

from depboot.cluster import Cluster, connected, spread
from depboot.errors import DepbootError
from depboot.files import Location, refuse_overwrite
from depboot.io.inputs import gather, same_size_as
from depboot.io.reading import Located, Omissions, Reader
from depboot.model import Model, load
from depboot.options.declare import takes
from depboot.options.reading import Keep, Parsing, Running, runner_of
from depboot.options.training import PathLike
from depboot.progress import Runner
from depboot.treebank import Treebank
from depboot.treebank.writing import write_blocks

_PIECE_WORDS = 50_000
_JUDGED_SENTENCES = 1_000
"""The first so many show whether the text fits the model."""
_TOO_FAST_TO_CUT = 1_000_000
"""Words a second, at which cutting blocks would cost more than sharing them out gains."""


class _Options(Parsing, Running): ...


@takes
def parse(
    model: Model | PathLike,
    input: Location | Iterable[Location],
    output: Location = None,
    *,
    client: Cluster | None = None,
    **options: Unpack[_Options],
) -> Omissions:
    """Parses files of any size and number into one, and says what gave no words.

    Args:
        input: A file or a folder, or several: texts, tables of texts, or CoNLL.
        output: CoNLL, or a table of words if its name ends in .parquet, .csv, .tsv or .jsonl.
        client: A Dask client or the address of a scheduler, whose workers do the parsing.
    """
    inputs = gather([input] if isinstance(input, str | os.PathLike | None) else input)
    if not inputs:
        raise DepbootError("The list of files to parse is empty.")
    refuse_overwrite(output, *same_size_as(output, inputs))
    if not isinstance(model, Model):
        refuse_overwrite(output, model)
        model = load(model)
    keep = [options["keep"]] if isinstance(options["keep"], str) else list(options["keep"])
    opening: list[Treebank] = []
    with (
        connected(runner_of(options), client) as runner,
        runner.listener.task("Parsing") as progress,
        write_blocks(output, options["to"]) as writer,
    ):
        origins: Located = "all" if writer.is_table else "texts" if options["offsets"] else "none"
        reader = Reader(options, model.segmenter, runner, comments="documents", origins=origins)
        blocks = reader.blocks(inputs, progress)
        if runner.client or model.parser.words_per_second < _TOO_FAST_TO_CUT:
            blocks = _pieces(blocks)
        # A slow parser could not be interrupted on another thread, and leaves no time to gain.
        work = partial(_parse, keep, options["confidence"])
        with spread(work, model, blocks, runner, ahead=not model.parser.is_slow) as parses:
            for parsed in parses:
                writer.write(parsed.with_token_ranges() if options["offsets"] else parsed)
                if room := _JUDGED_SENTENCES - sum(map(len, opening)):
                    opening.append(Treebank.from_corpus(parsed[:room].to_corpus(())))
        if writer.is_table and not opening:
            writer.write(model.parse_texts([], confidence=options["confidence"]))
    for note in filter(None, [*writer.notes, model.misfit(Treebank.concat(opening))]):
        runner.listener.note(note)
    return reader.omissions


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
