"""Vectors for words in context, from a frozen encoder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from depboot._native import Corpus
from depboot.errors import DepbootError

Encoder: TypeAlias = Callable[[list[list[str]]], Any]
"""Maps sentences, as lists of words, to an array for each sentence with a row for each word."""


@dataclass(frozen=True)
class Context:
    """An encoder, with the mean and spread that its vectors had on the treebank."""

    encoder: Encoder
    mean: list[float]
    spread: list[float]

    @staticmethod
    def fit(encoder: Encoder, vectors: NDArray[np.float32]) -> "Context":
        spread = np.maximum(vectors.std(axis=0), 1e-6)
        return Context(encoder, vectors.mean(axis=0).tolist(), spread.tolist())

    def standardise(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        if vectors.shape[1] != len(self.mean):
            raise DepbootError(
                f"The encoder gives {vectors.shape[1]} numbers a word, but this model was trained "
                f"on {len(self.mean)}. Use the encoder that it was trained with."
            )
        mean, spread = np.array([self.mean, self.spread], np.float32)
        return np.asarray((vectors - mean) / spread, np.float32)

    def add_to(self, corpus: Corpus) -> Corpus:
        return corpus.with_context(self.standardise(encode(self.encoder, corpus)))


def encode(encoder: Encoder, corpus: Corpus) -> NDArray[np.float32]:
    """A row for each word of the corpus."""
    codes, forms = corpus.column("form")
    words = np.array(forms, object)[codes]
    sentences = [part.tolist() for part in np.split(words, np.cumsum(corpus.lengths())[:-1])]
    arrays = [np.asarray(array, np.float32) for array in encoder(sentences)]
    shapes = [array.shape for array in arrays]
    if not shapes or shapes != [(len(sentence), *shapes[0][-1:]) for sentence in sentences]:
        raise DepbootError(
            "An encoder must return one array for each sentence, with one row for each word."
        )
    return np.concatenate(arrays)
