"""Vectors for words in context, from a frozen encoder."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from depboot._native import Corpus
from depboot.columns import blocks_of, first_words
from depboot.errors import DepbootError
from depboot.options.training import Encoder
from depboot.parsers.archive import Entry
from depboot.parsers.protocol import Training
from depboot.pretrained import PretrainedEncoder

_RELATED_WORDS = 60_000
"""The most that are encoded. Each takes kilobytes."""


@dataclass(frozen=True)
class FrozenEncoder:
    """An encoder, with the mean and spread that its vectors had on the treebank."""

    function: Encoder = field(compare=False)
    """Those figures tell encoders apart, also functions that nothing else would."""
    mean: list[float]
    spread: list[float]

    def store(self) -> Entry:
        named = asdict(self.function) if isinstance(self.function, PretrainedEncoder) else None
        return {"encoder": named, "mean": self.mean, "spread": self.spread}

    @staticmethod
    def load(entry: Entry, own: Encoder | None) -> "FrozenEncoder":
        function = own or (PretrainedEncoder(**named) if (named := entry["encoder"]) else _missing)
        return FrozenEncoder(function, entry["mean"], entry["spread"])

    def standardise(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        if vectors.shape[1] != len(self.mean):
            raise DepbootError(
                f"The encoder gives {vectors.shape[1]} numbers a word, but this model was trained "
                f"on {len(self.mean)}. Use the encoder that it was trained with."
            )
        mean, spread = np.array([self.mean, self.spread], np.float32)
        return np.asarray((vectors - mean) / spread, np.float32)

    def add_to(self, corpus: Corpus) -> Corpus:
        return corpus.with_context(self.standardise(_encode(self.function, corpus)))


def with_encoder(training: Training) -> tuple[FrozenEncoder, Training]:
    """The recipe's encoder, and the same training with its vectors on all trees.

    It is fitted to any related trees, which are the same for every fold, and else to the gold ones.
    """
    function, cache, runner = training.recipe.encoder, training.cache, training.runner
    assert function is not None

    def vectors_of(trees: Corpus) -> NDArray[np.float32]:
        def work() -> NDArray[np.float32]:
            parts = []
            with runner.listener.task("Encoding the treebank") as progress:
                for block in blocks_of(trees, 5_000):
                    parts.append(_encode(function, block))
                    progress(sum(map(len, parts)) / trees.word_count)
            return np.concatenate(parts)

        return cache.get(cache.key("encoded", function, trees.keep(())), work)

    related = [first_words(s.trees, _RELATED_WORDS) for s in training.others if s.role == "related"]
    fitted = vectors_of([*related, training.gold][0])
    spread = np.maximum(fitted.std(axis=0), 1e-6)
    encoder = FrozenEncoder(function, fitted.mean(axis=0).tolist(), spread.tolist())

    def encoded(trees: Corpus) -> Corpus:
        return trees.with_context(encoder.standardise(vectors_of(trees)))

    others = (
        replace(
            s, trees=encoded(related.pop(0)) if s.role == "related" else encoder.add_to(s.trees)
        )
        for s in training.others
    )
    return encoder, replace(training, gold=encoded(training.gold), others=tuple(others))


def _encode(encoder: Encoder, corpus: Corpus) -> NDArray[np.float32]:
    """A row for each word of the corpus."""
    # The user's own function may look its vectors up by the words as they were given.
    is_pretrained = isinstance(encoder, PretrainedEncoder)
    codes, forms = (corpus.respelled() if is_pretrained else corpus.as_typed()).column("form")
    words = np.array(forms, object)[codes]
    sentences = [part.tolist() for part in np.split(words, np.cumsum(corpus.lengths())[:-1])]
    arrays = [np.asarray(array, np.float32) for array in encoder(sentences)]
    shapes = [array.shape for array in arrays]
    if not shapes or shapes != [(len(sentence), *shapes[0][-1:]) for sentence in sentences]:
        raise DepbootError(
            "An encoder must return one array for each sentence, with one row for each word."
        )
    return np.concatenate(arrays)


def _missing(sentences: list[list[str]]) -> Any:
    raise DepbootError(
        "This model was trained with an encoder object, which its file cannot hold. "
        "Open it from Python with depboot.load(path, encoder=...)."
    )
