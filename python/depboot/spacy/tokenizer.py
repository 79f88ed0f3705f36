"""The model's segmenter as a spaCy tokenizer, whose `Doc`s have exactly the text that came in."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise, tee
from typing import Any, Self

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from depboot._native import Segmenter
from depboot.parsers.archive import Parts, pack, unpack
from depboot.segment import segment_documents
from depboot.spacy import extensions
from depboot.spacy.habits import Stored, batches
from depboot.treebank import Treebank, series
from depboot.treebank.series import Integers


class Tokenizer(Stored):
    def __init__(self, vocab: Vocab, presegmented: bool, threads: int | None) -> None:
        extensions.register()
        self.vocab, self._presegmented, self._threads = vocab, presegmented, threads
        self.segmenter: Segmenter | None = None

    @classmethod
    def serving(cls, nlp: Language, presegmented: bool, threads: int | None) -> Self:
        """Also makes `nlp.pipe` tokenise in batches. spaCy has no hook for that but a subclass of
        `Language`, which would shut out the classes of the languages themselves."""
        vars(nlp)["pipe"] = partial(_pipe, nlp)
        return cls(nlp.vocab, presegmented, threads)

    def __call__(self, text: str) -> Doc:
        return self.docs([text])[0]

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(texts, batch_size):
            yield from self.docs(batch)

    def docs(self, texts: Sequence[str]) -> list[Doc]:
        cut = segment_documents(
            texts,
            range(len(texts)),
            None,
            self.segmenter,
            presegmented=self._presegmented,
            threads=self._threads,
        )
        assert cut.origins
        # All offsets count from the start of the first text.
        whole, bounds = "".join(texts), np.cumsum([0, *map(len, texts)])
        shifts = np.repeat(bounds[cut.origins.documents], cut.lengths)
        starts, ends = (cut.origins.numbers[side] + shifts for side in ("start", "end"))
        words = _unlike_their_tokens(cut, whole, starts, ends)

        # One space after a word belongs to it, and any other gap is a token of its own.
        opens, spaced = np.zeros((2, len(whole) + 1), bool)
        opens[starts] = opens[bounds] = True
        is_space = np.frombuffer(f"{whole}.".encode("utf-32-le"), np.uint32)[ends] == ord(" ")
        after = ends + (is_space & ~opens[ends])
        opens[after], spaced[after] = True, after > ends
        cuts = np.flatnonzero(opens)
        spans = zip(cuts.tolist(), (cuts - spaced[cuts])[1:].tolist(), strict=False)
        tokens, spaces = [whole[start:end] for start, end in spans], spaced[cuts[1:]].tolist()
        for gap in np.flatnonzero(~np.isin(cuts[:-1], starts, kind="table")).tolist():
            if not tokens[gap].isspace():
                words[int(cuts[gap])] = []

        firsts = np.searchsorted(cuts, bounds)
        later = cut.starts[1:][np.diff(cut.origins.documents) == 0]
        sentences = np.full(len(cuts), -1)
        sentences[np.searchsorted(cuts, starts[later])] = sentences[firsts] = 1
        marks = sentences.view(np.uint64)
        docs = [
            Doc(self.vocab, tokens[a:b], spaces[a:b]).from_array([SENT_START], marks[a:b])
            for a, b in pairwise(firsts.tolist())
        ]
        owners = np.searchsorted(bounds, list(words), side="right") - 1
        for owner, (start, forms) in zip(owners.tolist(), words.items(), strict=True):
            extensions.set_words(docs[owner], start - int(bounds[owner]), forms)
        return docs

    def to_bytes(self, **_: Any) -> bytes:
        return pack(lambda parts: {"segmenter": parts.put("segmenter", self.segmenter)})

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        with unpack(io.BytesIO(data), "The pipeline's tokenizer", parts := Parts()) as stored:
            self.segmenter = parts.get(stored["model"]["segmenter"], Segmenter)
        return self


def _unlike_their_tokens(
    cut: Treebank, text: str, starts: Integers, ends: Integers
) -> dict[int, list[str]]:
    """The words of each token that is not one word as written, by where it starts.

    Where a token's words spell it out, each gets its own span instead.
    """
    codes, forms = cut.coded("form")
    lengths = series.per_word((codes, forms), len, 0)
    rewritten = np.flatnonzero(lengths != ends - starts).tolist()
    words = {int(starts[row]): [forms[codes[row]]] for row in rewritten}
    for row, count, _ in cut.multiwords:
        rows, start = slice(row, row + count), int(starts[row])
        words[start] = [forms[code] for code in codes[rows].tolist()]
        if "".join(words[start]) == text[start : ends[row]]:
            del words[start]
            ends[rows] = start + np.cumsum(lengths[rows])
            starts[rows] = ends[rows] - lengths[rows]
    return words


def _pipe(nlp: Language, texts: Iterable[Any], **options: Any) -> Iterator[Any]:
    if isinstance(nlp.tokenizer, Tokenizer) and options.get("n_process", 1) == 1:
        size = options.get("batch_size") or nlp.batch_size
        if options.get("as_tuples"):
            ours, theirs = tee(texts)
            docs = _tokenised(nlp, (text for text, _ in ours), size)
            texts = zip(docs, (context for _, context in theirs), strict=True)
        else:
            texts = _tokenised(nlp, texts, size)
    piped: Iterator[Any] = type(nlp).pipe(nlp, texts, **options)
    return piped


def _tokenised(nlp: Language, items: Iterable[Any], size: int) -> Iterator[Any]:
    """Whatever is no string, or too long for spaCy, is left for spaCy to deal with."""

    def is_text(item: object) -> bool:
        return isinstance(item, str) and len(item) <= nlp.max_length

    for batch in batches(items, size):
        texts = list(filter(is_text, batch))
        docs = iter(nlp.tokenizer.docs(texts) if texts else ())
        yield from (next(docs) if is_text(item) else item for item in batch)
