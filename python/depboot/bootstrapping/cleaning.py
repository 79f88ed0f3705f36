"""One pass over the raw text: clean it, count its words, and draw a sample, in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from depboot._native import Corpus, WordCounts, word_keys
from depboot.columns import first_words
from depboot.progress import Runner
from depboot.training import Split
from depboot.treebank import Treebank

LONGEST_SENTENCE = 100
SAMPLE_WORDS = 3_000_000
_FEWEST_TO_JUDGE = 2_000
_LEAST_LIKENESS = 0.2
"""Text in the treebank's language reaches about 0.5 to 1, and text in another under 0.1."""


class Tally(TypedDict):
    """What was read, and why sentences were dropped."""

    sources: list[str]
    foreign_sources: list[str]
    sentences: int
    words: int
    too_long: int
    held_out: int
    repeated: int
    other_language: int
    kept_sentences: int
    kept_words: int


class Cleaner:
    """Drops long and repeated sentences, those in dev or test, and files in another language."""

    def __init__(self, split: Split, seed: int, runner: Runner):
        train, held_out = split.gold, filter(None, (split.dev, split.test))
        self.counts = WordCounts()
        self._job, self._salt = runner.unseen_job(), np.random.default_rng(seed).integers(2**63)
        self._seen: set[int] = set()
        prints = [print for treebank in held_out for print in _fingerprints(treebank)]
        self._held_out = np.concatenate([np.empty(0, np.uint64), *prints])
        self._profile = _profile(train)
        halves = [
            train.select(np.flatnonzero(train.originals() % 2 == half).tolist()) for half in (0, 1)
        ]
        self._own_overlap = 0 if split.borrowed else _overlap(*map(_profile, halves))
        self.counts.add(self._job, train)

    def clean(self, blocks: Iterable[tuple[str, Corpus]]) -> tuple[Corpus, Tally]:
        """A sample of the kept sentences in random order, from blocks with their file's name."""
        zeros = dict.fromkeys(Tally.__annotations__, 0)
        tally = cast(Tally, zeros | {"sources": [], "foreign_sources": []})
        foreign: dict[str, bool] = {}
        parts: list[Corpus] = []
        for source, block in blocks:
            tally["sentences"] += len(block)
            tally["words"] += block.word_count
            if source not in foreign:
                foreign[source] = self._is_foreign(block)
                (tally["foreign_sources"] if foreign[source] else tally["sources"]).append(
                    Path(source).name
                )
            if foreign[source]:
                tally["other_language"] += len(block)
                continue
            kept = block.select(self._keep(block, tally).tolist())
            tally["kept_sentences"] += len(kept)
            tally["kept_words"] += kept.word_count
            self.counts.add(self._job, kept)
            parts.append(kept)
            if sum(part.word_count for part in parts) > 2 * SAMPLE_WORDS:
                parts = [self._sample(parts)]
        return self._sample(parts), tally

    def _keep(self, block: Corpus, tally: Tally) -> NDArray[np.intp]:
        prints = block.fingerprints()
        too_long = block.lengths() > LONGEST_SENTENCE
        held_out = np.isin(prints, self._held_out) & ~too_long
        candidates = np.flatnonzero(~too_long & ~held_out)
        distinct, firsts = np.unique(prints[candidates], return_index=True)
        values = distinct.tolist()
        seen = np.fromiter(map(self._seen.__contains__, values), bool, len(values))
        self._seen.update(values)
        kept = np.sort(candidates[firsts[~seen]])
        tally["too_long"] += int(too_long.sum())
        tally["held_out"] += int(held_out.sum())
        tally["repeated"] += len(candidates) - len(kept)
        return kept

    def _sample(self, parts: list[Corpus]) -> Corpus:
        """The sentences with the smallest hashes, which is a fair draw whatever their order."""
        corpus = Corpus.concat(parts)
        hashes = (corpus.fingerprints() ^ np.uint64(self._salt)) * np.uint64(0x9E3779B97F4A7C15)
        return first_words(corpus, SAMPLE_WORDS, np.argsort(hashes, kind="stable"))

    def _is_foreign(self, block: Corpus) -> bool:
        if block.word_count < _FEWEST_TO_JUDGE:
            return False
        return _overlap(self._profile, _profile(block)) < _LEAST_LIKENESS * self._own_overlap


def _fingerprints(treebank: Treebank) -> list[NDArray[np.uint64]]:
    """Of each sentence as words, and as written: raw text may leave multiword tokens whole."""
    corpus = treebank.to_corpus(())
    codes, forms = corpus.column("form")
    written, forms = codes.copy(), [*forms, "."]
    nothing = len(forms) - 1
    for row, count, form in treebank.multiwords:
        written[row : row + count] = [len(forms)] + [nothing] * (count - 1)
        forms.append(form)
    return [corpus.fingerprints(), Corpus(corpus.lengths(), written, forms).fingerprints()]


def _profile(corpus: Corpus) -> dict[str, float]:
    """The share that each of the commonest words has among those made of letters."""
    codes, forms = corpus.unmarked().column("form")
    counts = np.bincount(codes, minlength=len(forms))
    commonest = np.argsort(-counts)[:2000].tolist()
    shares: Counter[str] = Counter()
    for code, key in zip(commonest, word_keys([forms[code] for code in commonest]), strict=True):
        if key[:1].isalpha():
            shares[key] += int(counts[code])
    return {form: count / max(corpus.word_count, 1) for form, count in shares.items()}


def _overlap(ours: dict[str, float], theirs: dict[str, float]) -> float:
    return sum(min(share, theirs.get(form, 0.0)) for form, share in ours.items())
