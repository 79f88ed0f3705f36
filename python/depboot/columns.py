"""Small operations on a `Corpus`, the table of integer columns that the Rust core works on."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN, Corpus
from depboot.treebank import series

TAGS = ("upos", "xpos", "feats")


def blocks_of(corpus: Corpus, words: int) -> Iterator[Corpus]:
    """Runs of whole sentences, of about `words` words each."""
    numbers = (np.cumsum(corpus.lengths(), dtype=np.int64) - 1) // words
    for sentences in np.split(np.arange(len(corpus)), np.flatnonzero(np.diff(numbers)) + 1):
        yield corpus.select(sentences.tolist())


def first_words(corpus: Corpus, words: int, order: NDArray[np.intp] | None = None) -> Corpus:
    """The first sentences, in `order` if given, up to this many words."""
    order = np.arange(len(corpus)) if order is None else order
    return corpus.select(order[np.cumsum(corpus.lengths()[order]) <= words].tolist())


def with_columns(corpus: Corpus, source: Corpus, names: Sequence[str]) -> Corpus:
    for name in names:
        corpus = corpus.with_column(name, *source.column(name))
    return corpus


def is_tagged(corpus: Corpus) -> NDArray[np.bool_]:
    upos, xpos = corpus.column("upos")[0], corpus.column("xpos")[0]
    return np.asarray((upos != UNKNOWN) | (xpos != UNKNOWN))


def codes_in(corpus: Corpus, name: str, values: list[str]) -> NDArray[np.int64]:
    """Each word's index into `values`: `UNKNOWN` for a blank, and -1 for any other value."""
    index = {value: place for place, value in enumerate(values)}
    return series.per_word(corpus.column(name), lambda value: index.get(value, -1), UNKNOWN)


def agree(gold: Corpus, other: Corpus, name: str) -> NDArray[np.bool_]:
    codes, values = gold.column(name)
    same: NDArray[np.bool_] = codes_in(other, name, values) == codes
    return same


def right_arcs(gold: Corpus, parsed: Corpus) -> NDArray[np.bool_]:
    """Whether each word has the head of `gold`, and its full label if it has one."""
    same_label = agree(gold, parsed, "deprel") | (gold.column("deprel")[0] == UNKNOWN)
    right: NDArray[np.bool_] = (gold.heads() == parsed.heads()) & same_label
    return right
