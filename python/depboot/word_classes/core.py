"""The `Classes` class."""

import re
from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from depboot._native import WordClasses, word_keys
from depboot.errors import DepbootError
from depboot.files import Location, atomic_content
from depboot.options.classes import ClassMethod
from depboot.treebank import Treebank, series
from depboot.treebank.layout import TWIN
from depboot.treebank.table import ready
from depboot.word_classes import file

_BROWN_PREFIXES = (6, 10, None)
_CLASS_FEATURE = re.compile(r"Class\d=")


@dataclass(frozen=True, repr=False)
class Classes:
    """A class for each word, commonest word first. `depboot.classes` induces them."""

    method: ClassMethod
    words: list[str]
    """In lower case, and with every digit written as 0."""
    counts: list[int]
    labels: list[str]
    """Brown's path of bits, or else the word's class in each clustering, joined by colons."""
    log_likelihoods: dict[int, float] = field(default_factory=dict, compare=False)
    """Per token, by iteration, for classes that LDA has just made."""

    @staticmethod
    def ranked(
        method: ClassMethod, rows: Iterable[file.Row], limit: int | None = None
    ) -> "Classes":
        """From each word with its count and label; only the commonest `limit` are kept."""
        kept = sorted(rows, key=lambda row: (-row[1], row[0]))[:limit]
        if not kept:
            raise DepbootError("No word is common enough for a class. Lower --min-count.")
        words, counts, labels = zip(*kept, strict=True)
        return Classes(method, list(words), list(counts), list(labels))

    @staticmethod
    def load(path: Location, *, encoding: str = "utf-8") -> "Classes":
        """Reads a class file, or the `paths` file of Liang's Brown clustering tool."""
        return Classes.ranked(*file.read_classes(path, encoding))

    def save(self, path: Location) -> None:
        """Writes a class file; Brown clusters become a `paths` file."""
        with atomic_content(path) as out:
            out.write(self.file_content())

    def file_content(self) -> bytes:
        return file.to_bytes(self.method, zip(self.words, self.counts, self.labels, strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Classes of {len(self):,} words, by {self.method}>"

    def of(self, form: str) -> tuple[str, ...]:
        """The word's class in each clustering, coarsest first; nothing if it has none."""
        return self._of_each([form])[0]

    def _of_each(self, forms: list[str]) -> list[tuple[str, ...]]:
        """A file may tell apart words that share a key, such as two kinds of quotes."""
        return [
            self._by_word.get(word) or self._by_key.get(key, ())
            for word, key in zip(word_keys(forms, literal=True), word_keys(forms), strict=True)
        ]

    @cached_property
    def _by_key(self) -> dict[str, tuple[str, ...]]:
        words = list(self._by_word)[::-1]
        return dict(zip(word_keys(words), map(self._by_word.__getitem__, words), strict=True))

    @cached_property
    def _by_word(self) -> dict[str, tuple[str, ...]]:
        def split(label: str) -> tuple[str, ...]:
            if self.method == "brown":
                return tuple(label[:bits] for bits in _BROWN_PREFIXES)
            return tuple(label.split(":"))

        return dict(zip(self.words, map(split, self.labels), strict=True))

    def members(self) -> dict[str, list[str]]:
        """The words of each class, commonest first: in the finest clustering, or by best topic."""
        found: dict[str, list[str]] = {}
        for word, levels in self._by_word.items():
            found.setdefault(levels[0 if self.method == "lda" else -1], []).append(word)
        return found

    @cached_property
    def native(self) -> WordClasses:
        """The classes as taggers and parsers take them."""
        numbers: list[dict[str, int]] = [{} for _ in range(4)]
        ids = np.zeros((len(self), 4), np.uint16)
        for row, levels in enumerate(self._by_word.values()):
            # Models pair each of the first three levels with other features, so none stays empty.
            filled = levels[:1] * (3 - len(levels)) + levels
            ids[row, : len(filled)] = [
                known.setdefault(level, len(known) + 1)
                for known, level in zip(numbers, filled, strict=False)
            ]
        return WordClasses.from_rows(self.words, ids)

    def to_feats(self, treebank: Treebank) -> Treebank:
        """Adds `Class1=…`, `Class2=…` and so on to FEATS, in place of any earlier ones."""
        layout = treebank.layout.including(("feats",))
        if layout != treebank.layout:
            asides = treebank.asides.rearranged(treebank.layout, layout)
            treebank = replace(treebank, layout=layout, asides=asides)
        codes, forms = treebank.coded("form")
        kinds: dict[tuple[str, ...], int] = {}
        found = self._of_each(forms)
        kind_of_form = np.array([kinds.setdefault(levels, len(kinds)) for levels in found], int)
        corpus, columns = treebank.corpus, dict(treebank.columns)
        for name in {"feats", TWIN + "feats"} & set(layout.names):
            feats = _added(treebank.coded(name), kind_of_form[codes], list(kinds))
            if name == "feats" and corpus is not None:
                corpus = corpus.with_column(name, *series.encode(feats))
            else:
                columns[name] = ready(feats)
        return replace(treebank, corpus=corpus, columns=columns)


def _added(
    feats: series.Coded, kind_of_word: series.Integers, kinds: list[tuple[str, ...]]
) -> "series.pl.Series":
    """Joins each distinct pair of features and classes once."""
    codes, values = feats[0], [*feats[1], ""]
    pairs = kind_of_word * len(values) + np.minimum(codes, len(values) - 1)
    distinct, pair_of_word = np.unique(pairs, return_inverse=True)
    joined = []
    for pair in distinct.tolist():
        kind, code = divmod(pair, len(values))
        items = [
            item for item in values[code].split("|") if item and not _CLASS_FEATURE.match(item)
        ]
        for level, label in enumerate(kinds[kind], 1):
            insort(items, f"Class{level}={label}", key=str.lower)
        joined.append("|".join(items) or None)
    return series.decode(pair_of_word, joined)
