"""Raw text from any mix of files, folders and treebanks."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from depboot._native import Segmenter
from depboot.files.folders import files_in
from depboot.files.stream import EncodingError, Progress, as_path
from depboot.io.reading import Reader
from depboot.options.declare import pick
from depboot.options.reading import RawReading, Reading
from depboot.segment import segment_text
from depboot.treebank import Treebank

RawSource: TypeAlias = str | os.PathLike[str] | Treebank


def listed(sources: RawSource | Iterable[RawSource]) -> list[RawSource]:
    return [sources] if isinstance(sources, str | os.PathLike | Treebank) else list(sources)


def inputs_of(sources: RawSource | Iterable[RawSource]) -> list[Path | Treebank | None]:
    """With each folder's files in its place. `None` is standard input."""
    inputs: list[Path | Treebank | None] = []
    for source in listed(sources):
        item = source if isinstance(source, Treebank) else as_path(source)
        inputs += files_in(item) if isinstance(item, Path) else [item]
    return inputs


def read_raw(
    sources: RawSource | Iterable[RawSource],
    options: Reading,
    segmenter: Segmenter | None = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    annotated: bool = False,
) -> Iterator[Treebank]:
    """Blocks of word forms, bare unless `annotated`. The caller drops over-long sentences."""
    reading, inputs = pick(RawReading, options), inputs_of(sources)
    reading["encoding"] = reading["raw_encoding"] or reading["encoding"]
    segment = partial(
        segment_text, segmenter=segmenter, presegmented=reading["presegmented"], threads=threads
    )
    reader = Reader(reading, segment, comments=annotated)
    # This also finds a missing file before any work is done.
    sizes = [item.stat().st_size if isinstance(item, Path) else 0 for item in inputs]
    done, total = 0, max(sum(sizes), 1)

    def report(before: int, size: int, fraction: float) -> None:
        if progress:
            progress((before + fraction * size) / total)

    try:
        for item, size in zip(inputs, sizes, strict=True):
            advance = partial(report, done, size)
            for block in [item] if isinstance(item, Treebank) else reader.blocks(item, advance):
                bare = block if annotated else Treebank.from_corpus(block.to_corpus(()))
                yield replace(bare, source=block.source)
            done += size
    except EncodingError as error:
        if "raw_encoding" not in options:
            raise
        raise EncodingError(str(error).replace("with --encoding", "with --raw-encoding")) from None
