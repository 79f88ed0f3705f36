"""One file as a treebank, whole or in blocks."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias, Unpack

from depboot.errors import DepbootError
from depboot.files.stream import Location, Progress, name_of
from depboot.io.inputs import single
from depboot.io.reading import Reader, Segment
from depboot.options.declare import takes
from depboot.options.reading import ColumnReading
from depboot.treebank import Treebank

Trees: TypeAlias = Treebank | str | os.PathLike[str]


@takes
def read_blocks(
    path: Location,
    *,
    segment: Segment | None = None,
    progress: Progress | None = None,
    **options: Unpack[ColumnReading],
) -> Iterator[Treebank]:
    """As `read`, in blocks of whole sentences and a few megabytes, so that memory stays flat.

    Args:
        progress: Is called with the fraction of the file that has been read.
    """
    blocks = Reader(options, segment=segment, origins="rows").blocks([single(path)], progress)
    return map(Treebank.within_limits, blocks)


@takes
def read(
    path: Location, *, segment: Segment | None = None, **options: Unpack[ColumnReading]
) -> Treebank:
    """Reads a treebank, a text or a table of texts.

    Args:
        path: A file, which may be gzipped; `-` or `None` is standard input.
        segment: Cuts running text into sentences and words, in place of the Unicode rules.
    """
    blocks = Reader(options, segment=segment, origins="rows", lazy=False).blocks([single(path)])
    return replace(Treebank.concat(map(Treebank.within_limits, blocks)), source=name_of(path))


def as_treebank(trees: Trees) -> Treebank:
    treebank = trees if isinstance(trees, Treebank) else read(trees)
    if not len(treebank):
        raise DepbootError(f"{treebank.source} holds no sentences.")
    return treebank
