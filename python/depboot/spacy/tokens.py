"""The tokens of a batch of `Doc`s, and the words and sentences that a model sees in them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from spacy.attrs import IDX, LEMMA, LENGTH, MORPH, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc

from depboot._native import UNKNOWN, Corpus
from depboot.model import Model
from depboot.segment import segment_documents
from depboot.spacy import extensions
from depboot.treebank import Treebank, series
from depboot.treebank.series import Coded, Integers

_TAGS = {"lemma": LEMMA, "upos": POS, "xpos": TAG, "feats": MORPH}


class Tokens:
    """One row for each token of all `Doc`s, of which none is empty."""

    def __init__(
        self, docs: Sequence[Doc], model: Model, own_tokens: bool, threads: int | None
    ) -> None:
        """With `own_tokens`, a `Doc` that has all its sentences comes from the segmenter."""
        self._strings, self._given_tags = docs[0].vocab.strings, model.given_tags
        sizes = list(map(len, docs))
        self.bounds = np.cumsum([0, *sizes])
        attributes = [IDX, LENGTH, SENT_START, ORTH, *_TAGS.values()]
        table = np.concatenate([doc.to_array(attributes) for doc in docs]).T.copy()
        self.offsets, self._lengths, self._marks = table[:3].view(np.int64)
        self.given: dict[int, Integers] = dict(zip(attributes[3:], table[3:], strict=True))
        """The text and the tags that the tokens came with, as spaCy's hashes."""
        self._places = _place(np.repeat(np.arange(len(docs)), sizes), self.offsets)
        is_cut = np.logical_and.reduceat(self._marks != 0, self.bounds[:-1]) & own_tokens
        if not is_cut.all():
            texts = ["" if cut else doc.text for doc, cut in zip(docs, is_cut, strict=True)]
            self._adopt(
                docs,
                segment_documents(texts, range(len(docs)), None, model.segmenter, threads=threads),
            )
        self._marks[self.bounds[:-1]] = 1
        self.sentences = np.cumsum(self._marks == 1) - 1

        found = [(at, *item) for at, doc in enumerate(docs) for item in extensions.words_in(doc)]
        rows = self._rows_at(np.array([_place(at, offset) for at, offset, _ in found], np.int64))
        self.listed: dict[int, list[dict[str, Any]]] = {
            row: words for row, (*_, words) in zip(rows.tolist(), found, strict=True) if row >= 0
        }
        """`token._.words` of those that have it."""
        codes, forms = self._coded(self.given[ORTH])
        self.counts = series.per_word((codes, forms), lambda form: not form.isspace(), 0, np.int64)
        """How many words each token stands for."""
        self.counts[list(self.listed)] = list(map(len, self.listed.values()))
        self.owners = np.repeat(np.arange(len(codes)), self.counts)
        """The token of each word."""
        self.firsts = np.cumsum(self.counts) - self.counts
        self._forms = codes[self.owners], forms

    @cached_property
    def words(self) -> Treebank:
        codes, forms = self._forms
        numbers = dict(zip(forms, range(len(forms)), strict=True))
        for row, words in self.listed.items():
            for at, word in enumerate(words, int(self.firsts[row])):
                codes[at] = numbers.setdefault(word["form"], len(numbers))
        lengths = np.bincount(self.sentences[self.owners])
        corpus = Corpus(lengths[lengths > 0].astype(np.uint32), codes, list(numbers))
        if self._given_tags:
            for name, attribute in _TAGS.items():
                column = self._coded(self.given[attribute][self.owners], blank="_")
                corpus = corpus.with_column(name, *column)
        return Treebank.from_corpus(corpus).within_limits()

    def _coded(self, hashes: Integers, blank: str = "") -> Coded:
        distinct, codes = np.unique(hashes, return_inverse=True)
        values = [self._strings[number] for number in distinct.tolist()]
        # spaCy has two ways to say that a word has no features.
        is_blank = np.array([not value or value == blank for value in values], bool)
        return np.where(is_blank[codes], UNKNOWN, codes).astype(np.uint32), values

    def _rows_at(self, places: Integers) -> Integers:
        """The token that starts at each, or -1."""
        rows = np.searchsorted(self._places, places, side="right") - 1
        return np.where(self._places[rows] == places, rows, -1)

    def _adopt(self, docs: Sequence[Doc], cut: Treebank) -> None:
        """Where another tokenizer has cut the text, takes from the segmenter what fits its tokens:
        the boundaries of sentences that are still open, and the words of multiword tokens."""
        assert cut.origins
        owners = np.repeat(cut.origins.documents.astype(np.int64), cut.lengths)
        starts, ends = cut.origins.numbers["start"], cut.origins.numbers["end"]
        rows = self._rows_at(_place(owners, starts))
        opening = rows[cut.starts[1:][np.diff(cut.origins.documents) == 0]]
        self._marks[opening[(opening >= 0) & (self._marks[opening] == 0)]] = 1
        codes, forms = cut.coded("form")
        for word, count, _ in () if self._given_tags else cut.multiwords:
            doc, row = docs[owners[word]], rows[word]
            # A Doc that was made from a list of words has no tokens but those.
            is_whole = row >= 0 and self._lengths[row] == ends[word] - starts[word]
            if is_whole and not doc.has_unknown_spaces:
                words = (forms[code] for code in codes[word : word + count])
                extensions.set_words(doc, int(starts[word]), words)


def _place(doc: Any, offset: Any) -> Any:
    """One number that orders the characters of all `Doc`s."""
    return (doc << 32) + offset
