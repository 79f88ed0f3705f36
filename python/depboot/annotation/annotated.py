"""Recognising a sentence that is annotated already, also after an annotator has changed it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN, Corpus
from depboot.annotation.comments import named, texts_of
from depboot.scoring.pairing import Flags
from depboot.training.split import fingerprints
from depboot.treebank import Treebank

Prints = NDArray[np.uint64]

_RUN = 5
"""So many words in a row seldom recur by chance."""
_LONG_OVERLAP = 12
_MARK = re.compile(r"-([0-9a-f]{8})$")
_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)


def marks(prints: Prints) -> Prints:
    """The part of a fingerprint that ends a new `sent_id`."""
    return prints >> np.uint64(32)


def text_prints(texts: list[str]) -> Prints:
    """Unlike those of the words, these stay the same when a token is split into other words."""
    codes = np.arange(len(texts), dtype=np.uint32)
    return Corpus(np.ones_like(codes), codes, texts).fingerprints()


@dataclass(frozen=True)
class Annotated:
    learned: Prints
    prints: Prints
    marks: Prints
    runs: Prints
    ids: frozenset[str]
    known: Corpus
    """The sentences that the model has learned, of those that were named."""

    @staticmethod
    def of(treebanks: Sequence[Treebank], learned: bytes) -> "Annotated":
        comments = [[named(lines) for lines in treebank.comments] for treebank in treebanks]
        ids = frozenset(one["sent_id"] for part in comments for one in part if "sent_id" in one)
        words = Corpus.concat([treebank.to_corpus(()) for treebank in treebanks])
        texts = [text for part in map(texts_of, treebanks, comments) for text in part]
        prints, taught = words.fingerprints(), np.frombuffer(learned, "<u8")
        return Annotated(
            taught,
            np.concatenate([prints, text_prints(texts)]),
            np.array([int(mark[1], 16) for mark in map(_MARK.search, ids) if mark], np.uint64),
            _runs(words)[0],
            ids,
            words.select(np.flatnonzero(np.isin(prints, taught)).tolist()),
        )

    def includes(self, block: Treebank, written: Prints) -> Flags:
        """For each sentence. `written` holds the fingerprints of their texts."""
        prints, missing = fingerprints(block), block.heads == UNKNOWN
        # A model also records the unfinished sentences of its treebank, which are still to do.
        unfinished = np.logical_or.reduceat(missing, block.starts) & ~missing.all()
        learned = np.isin(prints, self.learned) | np.isin(written, self.learned)
        named = np.isin(prints, self.prints) | np.isin(written, self.prints)
        same: Flags = learned & ~unfinished | named | np.isin(marks(written), self.marks)
        return same | self._overlaps(block.to_corpus(()))

    def _overlaps(self, corpus: Corpus) -> Flags:
        """Each round's segmenter cuts the text anew, and annotators join and split sentences."""
        runs, starts, sentences = _runs(corpus)
        covered = np.zeros(len(sentences), bool)
        covered[starts[np.isin(runs, self.runs), None] + np.arange(_RUN)] = True
        shared, sizes = (
            np.bincount(s, minlength=len(corpus)) for s in (sentences[covered], sentences)
        )
        overlaps: Flags = (2 * shared > sizes) | (shared >= _LONG_OVERLAP)
        return overlaps


def _runs(corpus: Corpus) -> tuple[Prints, NDArray[np.intp], NDArray[np.intp]]:
    """Among the words with letters: a hash of each run, where it starts, each word's sentence."""
    codes, forms = corpus.column("form")
    words = text_prints(forms)[codes]
    sentences = np.repeat(np.arange(len(corpus)), corpus.lengths())[words != 0]
    words, starts = (
        words[words != 0],
        np.flatnonzero(sentences[_RUN - 1 :] == sentences[: 1 - _RUN]),
    )
    runs = np.zeros(len(starts), np.uint64)
    for at in range(_RUN):
        runs = (runs ^ words[starts + at]) * _MIXER + np.uint64(at)
    return runs, starts, sentences
