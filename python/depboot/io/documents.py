"""Texts with their ids, on their way from files to the segmenter in batches of a good size."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from depboot.treebank import Treebank
from depboot.treebank.origins import Ids, join_ids


class Documents(NamedTuple):
    texts: list[str]
    ids: Ids
    source: str
    """What messages call their file."""
    line: int | None = None
    """Where the one text starts, if it is from a plain file."""
    start: int = 0
    """How many characters of the first document came in earlier batches."""
    new_paragraph: bool = True
    """Whether a blank line parts the first text from those characters."""


def batches(parts: Iterable[Documents | Treebank], size: int) -> Iterator[Documents | Treebank]:
    """Joins neighbours and splits tables, to about `size` characters. No text is split."""
    held: list[Documents] = []
    room = size
    for part in parts:
        length = 0 if isinstance(part, Treebank) else sum(map(len, part.texts)) + len(part.texts)
        if held and (length > room or isinstance(part, Treebank) or part.start):
            yield _joined(held)
            held, room = [], size
        if isinstance(part, Treebank):
            yield part
        elif length > size:
            yield from _split(part, size)
        else:
            held.append(part)
            room -= length
    if held:
        yield _joined(held)


def _joined(parts: list[Documents]) -> Documents:
    first = parts[0]
    if len(parts) == 1:
        return first
    return first._replace(
        texts=list(chain.from_iterable(part.texts for part in parts)),
        ids=join_ids([part.ids for part in parts]),
        source=first.source if first.source == parts[-1].source else f"{first.source} + …",
        line=None,
    )


def _split(part: Documents, size: int) -> Iterator[Documents]:
    lengths = np.fromiter(map(len, part.texts), np.int64)
    firsts = np.unique((np.cumsum(lengths) - lengths) // size, return_index=True)[1]
    for first, end in pairwise([*firsts.tolist(), len(lengths)]):
        yield part._replace(texts=part.texts[first:end], ids=part.ids[first:end])
