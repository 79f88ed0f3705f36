"""How the core's parsers study a related treebank."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from depboot._native import Corpus
from depboot.columns import TAGS, is_tagged
from depboot.parsers.protocol import Source

_TRUE_GUESSES = 0.7


def has_related(sources: Sequence[Source]) -> bool:
    return any(source.role == "related" for source in sources)


def with_copies(
    sources: Sequence[Source], words: float, most_passes: float, seed: int
) -> tuple[Source, ...]:
    """Related trees repeated or cut to so many words, each copy misspelled in its own way."""

    def copies(source: Source) -> Iterator[Source]:
        random, trees = np.random.default_rng(seed), source.trees
        for left in np.arange(min(words / trees.word_count, most_passes), 0, -1).tolist():
            part = trees if left >= 1 else trees.select([*range(math.ceil(left * len(trees)))])
            yield replace(source, trees=part.misspelled(int(random.integers(2**63))))

    return tuple(one for s in sources for one in (copies(s) if s.role == "related" else [s]))


def as_if_guessed(related: Corpus, seed: int) -> Corpus:
    """Tags about as often wrong as a tagger's from few trees, which is lost on these words."""
    random, words = np.random.default_rng(seed), related.word_count
    is_kept = (random.random(words) < _TRUE_GUESSES) & is_tagged(related)
    rows, guessed = np.where(is_kept, np.arange(words), random.permutation(words)), related.keep(())
    for name in TAGS:
        codes, values = related.column(name)
        guessed = guessed.with_column(name, codes[rows], values)
    return guessed
