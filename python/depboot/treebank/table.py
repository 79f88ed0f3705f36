"""The columns of a treebank, and what follows from them alone."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from depboot import limits
from depboot._native import UNKNOWN, Corpus
from depboot.errors import DepbootError
from depboot.treebank import misc as misc_column
from depboot.treebank import series
from depboot.treebank.asides import Asides, Kind
from depboot.treebank.layout import ANALYSIS, CONLLU, TWIN, Layout
from depboot.treebank.origins import Origins, empty_note
from depboot.treebank.series import Coded, CodedColumn, Integers, pl
from depboot.treebank.trees import governor_rows, rows_on_cycles

Column: TypeAlias = Callable[[], "pl.Series"]
"""Columns are built when first asked for: parsing a file never looks at most of them."""

_SENT_ID = re.compile(r"^# sent_id = .*", re.MULTILINE)
_NO_MISC = "\t_"


def ready(column: "pl.Series") -> Column:
    return lambda: column


@dataclass(frozen=True, eq=False, repr=False)
class WordTable:
    """Immutable sentences as columns, one row a word. `Treebank` adds picking and writing."""

    lengths: Integers
    """The number of words in each sentence."""
    columns: Mapping[str, Column] = field(default_factory=dict)
    """Columns of strings. Any that is neither here nor in `corpus` is blank."""
    corpus: Corpus | None = None
    """The forms and the analysis, if they came from the native core."""
    asides: Asides = field(default_factory=Asides)
    lines: Integers | None = None
    """The line of each word in `source`."""
    layout: Layout = CONLLU
    source: str = "the input"
    """What messages call it: the name of its file."""
    origins: Origins | None = None
    """The documents and offsets of words that were cut from documents."""

    @classmethod
    def from_words(cls, sentences: Iterable[Sequence[str]]) -> Self:
        """Sentences without annotation, each given as a list of words."""
        try:
            corpus = Corpus.from_words(list(sentences))
        except (TypeError, UnicodeError) as error:
            raise DepbootError(f"Each sentence must be a list of strings ({error}).") from error
        for form in corpus.column("form")[1]:
            if not form or "\t" in form or "\n" in form:
                raise DepbootError(f"A word cannot be empty or hold a tab or line feed: {form!r}.")
        return cls.from_corpus(corpus).within_limits()

    @classmethod
    def from_corpus(
        cls,
        corpus: Corpus,
        *,
        comments: Sequence[str] = (),
        misc: Coded | None = None,
        multiwords: Sequence[tuple[int, int, str, str]] = (),
    ) -> Self:
        """Wraps a native corpus, without importing polars.

        Args:
            comments: For each sentence, its comment lines with their `#`, joined by line feeds.
            misc: For each word, an index into a list of MISC values, or `UNKNOWN` for none.
            multiwords: For each multiword token: the row of its first word in the whole corpus
                (from 0), its number of words, its form, and its MISC (`_` for none).
        """
        treebank = cls(
            corpus.lengths().astype(np.int64),
            {"misc": CodedColumn(*misc)} if misc else {},
            _bare(corpus),
        )
        if not comments and not multiwords:
            return treebank
        asides = Asides.of(2 * treebank.starts[: len(comments)], Kind.COMMENT, comments)
        if not multiwords:
            return replace(treebank, asides=asides)
        rows = np.array([token[0] for token in multiwords], np.int64)
        blanks = "\t_" * 7
        tokens = [
            f"{first}-{first + count - 1}\t{form}{blanks}\t{token_misc}"
            for first, (_, count, form, token_misc) in zip(
                treebank.ids[rows].tolist(), multiwords, strict=True
            )
        ]
        parts = [asides, Asides.of(2 * rows, Kind.MULTIWORD, tokens)]
        return replace(treebank, asides=Asides.merge(parts))

    def __len__(self) -> int:
        return len(self.lengths)

    def __reduce__(self) -> tuple[Any, ...]:
        coded = {
            name: CodedColumn(*series.as_coded(column)) for name, column in self.columns.items()
        }
        rest = self.corpus, self.asides, self.lines, self.layout, self.source, self.origins
        return type(self), (self.lengths, coded, *rest)

    @cached_property
    def word_count(self) -> int:
        return int(self.lengths.sum())

    @cached_property
    def starts(self) -> Integers:
        """The row of each sentence's first word."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def ids(self) -> Integers:
        """The number of each word in its sentence, from 1."""
        return series.ranges(np.ones_like(self.lengths), self.lengths)

    @cached_property
    def heads(self) -> NDArray[np.uint32]:
        """The head of each word, or `UNKNOWN`."""
        if self.corpus is not None:
            return self.corpus.heads()
        heads = series.to_numbers(self.written("head"))
        if len(self._cycles):
            heads = heads.copy()
            heads[self._cycles] = UNKNOWN
        return heads

    @cached_property
    def governors(self) -> Integers:
        """The row of each word's head. Roots have `word_count`, and missing heads one more."""
        return governor_rows(self.ids, self.heads)

    @cached_property
    def _cycles(self) -> Integers:
        """CoNLL-U forbids cycles, but treebanks have been released with some in other formats."""
        if self.layout.format == "conllu" or "head" not in self.columns:
            return np.empty(0, np.int64)
        return rows_on_cycles(self.ids, series.to_numbers(self.written("head")))

    @property
    def notes(self) -> list[str]:
        """What a user should know about how the file was read."""
        if not len(self._cycles):
            return empty_note(self.origins.empty if self.origins else 0)
        return [
            f"{self.locate(self._cycles[0])}: the heads form a cycle. "
            "Heads on cycles count as missing."
        ]

    def column(self, name: str) -> "pl.Series":
        """One column of `words`, or a further one of the file's own format."""
        if name in ("id", "head"):
            return series.from_numbers(self.ids if name == "id" else self.heads)
        return self.written(name)

    def written(self, name: str) -> "pl.Series":
        """A column as strings, as it would stand in a file."""
        if name == "id":
            return self.column(name).cast(pl.String)
        if name in self.columns:
            return self.columns[name]()
        if self.corpus is not None and name == "head":
            return self.column(name).cast(pl.String)
        if self.corpus is not None and (name == "form" or name in ANALYSIS):
            return series.decode(*self.corpus.column(name))
        return series.blank(self.word_count)

    def coded(self, name: str) -> Coded:
        """A column of strings as codes into a list of values, of which some may be unused."""
        if self.corpus is not None and name in ("form", *ANALYSIS):
            return self.corpus.column(name)
        return series.as_coded(self._source_of(name))

    def _source_of(self, name: str) -> Column:
        return self.columns.get(name) or partial(self.column, name)

    def listed(self, name: str) -> list[str]:
        """`written` as a list with `_` for null. Of a model's own output, that needs no polars."""
        column = self.columns.get(name)
        if name == "id":
            return list(map(str, self.ids.tolist()))
        if column and not isinstance(column, CodedColumn):
            return ["_" if value is None else value for value in column().to_list()]
        if not column and (self.corpus is None or name not in ("form", *ANALYSIS)):
            return ["_"] * self.word_count
        if not column and name == "head":
            return ["_" if head == UNKNOWN else str(head) for head in self.heads.tolist()]
        codes, values = series.as_coded(column) if column else self.coded(name)
        return ["_" if code == UNKNOWN else values[code] for code in codes.tolist()]

    @property
    def words(self) -> "pl.DataFrame":
        """One row a word: `sentence` (from 0), the ten CoNLL-U columns, and `line` in the file.

        An underscore is null, except in `form`. Words from documents have `document` first, and
        `start`, `end` and perhaps `confidence` in place of `line`.
        """
        return self._words.clone()

    @cached_property
    def _words(self) -> "pl.DataFrame":
        sentences = np.repeat(np.arange(len(self)), self.lengths)
        columns = {"sentence": series.from_numbers(sentences)}
        columns |= {name: self.column(name) for name in CONLLU.names}
        if self.origins is None:
            lines = np.full(self.word_count, UNKNOWN) if self.lines is None else self.lines
            return pl.DataFrame(columns | {"line": series.from_numbers(lines)})
        numbers = {name: pl.Series(column) for name, column in self.origins.numbers.items()}
        return pl.DataFrame({"document": self.origins.id_column(self.lengths)} | columns | numbers)

    @cached_property
    def comments(self) -> list[list[str]]:
        """The comment lines of each sentence."""
        found: list[list[str]] = [[] for _ in range(len(self))]
        chosen = self.asides.kinds == Kind.COMMENT
        sentences = self.sentences_of_asides()[chosen]
        for sentence, text in zip(sentences.tolist(), self.asides.texts[chosen], strict=True):
            found[sentence] += text.split("\n")
        return found

    def sentences_of_asides(self) -> Integers:
        return np.searchsorted(2 * self.starts, self.asides.places, side="right") - 1

    @cached_property
    def multiwords(self) -> list[tuple[int, int, str]]:
        """For each multiword token: the row of its first word, its number of words, its form."""
        asides = self.asides.only(Kind.MULTIWORD)
        id_at, form_at = self.layout.names.index("id"), self.layout.names.index("form")
        tokens = []
        for place, text in zip(asides.places.tolist(), asides.texts, strict=True):
            fields = text.split("\t")
            first, last = fields[id_at].split("-")
            tokens.append((place // 2, int(last) - int(first) + 1, fields[form_at]))
        return tokens

    def locate(self, row: int) -> str:
        """Where a word stands, for messages."""
        if self.lines is not None:
            return f"{self.source}, line {self.lines[row]}"
        return f"{self.source}, sentence {np.searchsorted(self.starts, row, side='right')}"

    def within_limits(self) -> Self:
        """Itself, unless a sentence is too long to work on."""
        if len(self) and self.lengths.max() > limits.SENTENCE_WORDS:
            row = int(self.starts[np.argmax(self.lengths > limits.SENTENCE_WORDS)])
            opening = " ".join(self.column("form").slice(row, 5).to_list())[:60]
            raise DepbootError(
                f"{self.locate(row)}: the sentence that begins {opening!r} has more than "
                f"{limits.SENTENCE_WORDS:,} words, which is the limit. Split it into sentences."
            )
        return self

    def to_corpus(self, columns: Iterable[str] = ANALYSIS) -> Corpus:
        """The forms and only the named columns, for the native core."""
        names = list(columns)
        if self.corpus is not None:
            return self.corpus.keep(names)
        corpus = Corpus(self.lengths.astype(np.uint32), *self.coded("form"))
        for name in names:
            if name == "head":
                corpus = corpus.with_heads(self.heads)
                continue
            codes, values = self.coded(name)
            if name == "deprel" and len(values) > limits.LABELS:
                raise DepbootError(
                    f"{self.source} has {len(values):,} different labels, and the limit is "
                    f"{limits.LABELS:,}. Check that its DEPREL column holds relations."
                )
            corpus = corpus.with_column(name, codes, values)
        return corpus

    def with_analysis(self, corpus: Corpus) -> Self:
        """Takes lemmas, tags, features, heads and labels from a native corpus of the same words.

        Comments, multiword tokens and MISC stay. All other annotation goes, as it may contradict
        the new analysis: DEPS, empty nodes, `Conf` in MISC, and further columns.
        """
        if not np.array_equal(corpus.lengths(), self.lengths):
            raise DepbootError(f"The analysis is not of the words of {self.source}.")
        layout, asides = self.layout.for_analysis(), self.asides.without(Kind.EMPTY_NODE)
        if layout.format == "conllup":
            asides = asides.rearranged(self.layout, layout, ("id", "form", "feats", "misc"))
        analysed = WordTable(self.lengths, corpus=_bare(corpus))
        columns: dict[str, Column] = {
            name: partial(analysed.written, name.removeprefix(TWIN))
            for name in layout.names
            if name.startswith(TWIN)
        }
        if "form" in self.columns:
            columns["form"] = self.columns["form"]
        if "misc" in self.columns:
            columns["misc"] = misc_column.without(self.columns["misc"], "Conf")
        origins = self.origins and self.origins.with_confidence(None)
        bare = analysed.corpus
        return type(self)(
            self.lengths, columns, bare, asides, self.lines, layout, self.source, origins
        )

    def with_misc(self, key: str, values: "pl.Series | Coded") -> Self:
        """Sets `key=value` in each word's MISC; a null value removes the key."""
        coded = values if isinstance(values, tuple) else series.encode(values.cast(pl.String))
        if len(coded[0]) != self.word_count:
            raise DepbootError(f"{key} needs one value for each word of {self.source}.")
        misc = misc_column.with_key(self._source_of("misc"), key, coded)
        layout, asides = self.layout.including(("misc",)), self.asides
        if layout != self.layout:
            asides = asides.rearranged(self.layout, layout)
        columns: dict[str, Column] = {**self.columns, "misc": misc}
        return replace(self, columns=columns, layout=layout, asides=asides)

    def with_token_ranges(self) -> Self:
        """Adds `TokenRange=start:end` to the MISC of each token that was cut from a document."""
        if self.origins is None or "start" not in self.origins.numbers or not len(self):
            return self
        starts, ends = self.origins.numbers["start"], self.origins.numbers["end"]
        rows, counts = (np.array([token[at] for token in self.multiwords], int) for at in (0, 1))
        inside = series.ranges(rows, counts)
        misc = misc_column.with_token_ranges(self.coded("misc"), starts, ends, inside)
        texts, is_token = self.asides.texts.copy(), self.asides.kinds == Kind.MULTIWORD
        spans = zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
        texts[is_token] = [
            f"{line[:-1] if line.endswith(_NO_MISC) else line + '|'}{misc_column.RANGE}{a}:{b}"
            for line, (a, b) in zip(texts[is_token], spans, strict=True)
        ]
        columns = {**self.columns, "misc": ready(misc)}
        return replace(self, columns=columns, asides=replace(self.asides, texts=texts))

    def numbered_from(self, first: int) -> Self:
        """The same sentences, with their `sent_id` comments counting up from `first`."""
        texts = [
            _SENT_ID.sub(f"# sent_id = {number}", text, count=1)
            for number, text in zip(
                (self.sentences_of_asides() + first).tolist(), self.asides.texts, strict=True
            )
        ]
        return replace(self, asides=replace(self.asides, texts=np.array(texts, object)))


Table = TypeVar("Table", bound=WordTable)


def _bare(corpus: Corpus) -> Corpus:
    """Lets go of what models attach to a corpus, which is large."""
    return corpus.keep(ANALYSIS).with_spelling(None).with_classes(None).with_context(None)
