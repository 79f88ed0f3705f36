"""Word vectors made elsewhere, from the text files of word2vec, fastText and GloVe."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from depboot._native import WordVectors
from depboot.errors import DepbootError
from depboot.files import Location
from depboot.files.stream import fault, name_of, read_lines
from depboot.progress import Runner

MAX_WORDS = 100_000
"""At 64 values each, this many words take 7 MB in a model."""
_MAX_VALUES = 60_000_000
_BATCH = 2_000
_HEADER = re.compile(r"([0-9]{1,12})[ \t]+([0-9]{1,6})")
# Some GloVe words hold spaces, such as ". . ."; no later part of one starts like a number.
_WORD = re.compile(r"[^ \t]*(?: (?![-+]?\.?[0-9]|-?nan\b|-?inf\b)[^ \t]+)*")


def read_vectors(
    path: Location, *, width: int = 64, encoding: str = "utf-8", runner: Runner | None = None
) -> WordVectors:
    """Reads the first words, which such files have commonest first, cut to `width` by PCA."""
    source, runner = name_of(path), runner or Runner()
    if source.lower().removesuffix(".gz").endswith(".bin"):
        raise DepbootError(f"{source} is binary. Use the text form of the vectors (.vec or .txt).")
    lines = read_lines(path, encoding)
    if (first := next(lines, None)) is None:
        raise DepbootError(f"{source} holds no word vectors.")
    if header := _HEADER.fullmatch(first[1]):
        declared, given = int(header[1]), int(header[2])
    else:
        declared, given = 0, len(_split(first[1])[1].split())
        lines = chain([first], lines)
    if not given:
        raise fault(source, first[0], "expected a word and its numbers, with spaces between them.")
    limit = min(MAX_WORDS, _MAX_VALUES // given)
    words: list[str] = []
    matrix = np.empty((limit, given), np.float32)
    with runner.listener.task("Reading word vectors") as progress:
        while batch := list(islice(lines, min(_BATCH, limit - len(words)))):
            found, numbers = zip(*(_split(line) for _, line in batch), strict=True)
            matrix[len(words) :][: len(batch)] = _rows(
                numbers, [n for n, _ in batch], given, source
            )
            words += found
            progress(len(words) / min(declared or limit, limit))
    if not words:
        raise DepbootError(f"{source} holds no word vectors.")
    if next(lines, None):
        runner.listener.note(f"Using the first {limit:,} vectors of {source}.")
    elif len(words) < declared:
        # `head` is a common way to make a smaller file, and leaves the header as it was.
        runner.listener.note(f"{source} announces {declared:,} vectors, but has {len(words):,}.")
    with runner.job("Reducing word vectors") as job:
        return WordVectors.from_rows(job, words, matrix[: len(words)], width)


def _split(line: str) -> tuple[str, str]:
    word = _WORD.match(line)
    end = word.end() if word else 0
    return line[:end], line[end:]


def _rows(texts: Sequence[str], lines: list[int], width: int, source: str) -> NDArray[np.float32]:
    """Parses all rows at once, and only after a failure one by one, to find the line at fault."""
    with suppress(ValueError):
        if all(texts):
            rows = np.loadtxt(texts, np.float32, comments=None, ndmin=2)
            if rows.shape == (len(texts), width) and np.isfinite(rows).all():
                return rows
    if len(texts) == 1:
        raise fault(
            source,
            lines[0],
            f"expected a word and {width} finite numbers such as -0.25, with spaces between "
            f"them, but found {len(texts[0].split())} fields: {texts[0].strip()[:40]!r}.",
        )
    return np.concatenate(
        [_rows([text], [line], width, source) for text, line in zip(texts, lines, strict=True)]
    )
