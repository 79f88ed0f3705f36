"""What every parser does, and what it is given to learn from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np

from depboot._native import (
    ALTERNATIVES,
    UNKNOWN,
    Corpus,
    Lexicon,
    Spelling,
    WordClasses,
    WordVectors,
)
from depboot.cache import Cache
from depboot.columns import TAGS
from depboot.errors import DepbootError
from depboot.options.training import Encoder
from depboot.parsers.archive import Entry, Parts
from depboot.progress import Runner

ParserKind: TypeAlias = "type[Parser] | Parser"
"""A class to train, or a parser that is ready and learns nothing."""

_SLOW_WORDS_PER_SECOND = 10_000


@dataclass(frozen=True)
class Source:
    """Trees to learn from, which may be partial."""

    trees: Corpus
    role: Literal["gold", "taught", "related"] = "gold"
    """Gold trees alone set the labels and tags, and have the last passes to themselves."""
    weight: float = 1.0
    """Multiplies how often the parser would see each sentence."""
    trusted_tags: bool = False
    """They come from a better tagger than the learner's, which should learn from them."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Which parser learns, and what it knows besides the trees."""

    parser: ParserKind
    seed: int = 0
    epochs: int | None = None
    given_tags: bool = False
    related: Corpus | None = None
    """Trees of another language or scheme. Parsers get them among `Training.others`."""
    lexicon: Lexicon | None = None
    classes: WordClasses | None = None
    vectors: WordVectors | None = None
    encoder: Encoder | None = None
    max_labels: int | None = None
    label_first: bool = False
    guessed_labels: Corpus | None = None
    """More labelled words for the label guesser."""
    oracle_labels: bool = False
    """The parser reads gold labels in place of guesses."""

    def for_parser(self, parser: ParserKind, **changes: Any) -> "Recipe":
        """With these changes, and without what that parser does not read."""
        unread: dict[str, Any] = {} if parser.reads_vectors else {"vectors": None, "encoder": None}
        return replace(self, parser=parser, **changes | unread)


@dataclass(frozen=True)
class Phase:
    """How much of a full training to do. A parser that continues must not forget."""

    epoch_scale: float = 1.0
    learning_rate_scale: float = 1.0
    batch_words: int = 400
    related_words: int = 350_000
    """How many to review beside the gold trees, if there is a related treebank."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """All that one training is given."""

    recipe: Recipe
    gold: Corpus
    others: tuple[Source, ...]
    """The sources that are not gold."""
    spelling: Spelling
    """The treebank's, which all these trees carry."""
    dev: Corpus | None
    start: "Parser | None"
    """A parser of the same kind to continue from, if the kind `continues`."""
    phase: Phase
    title: str
    runner: Runner
    cache: Cache


class Parser(ABC):
    """Tags and parses. Once trained it does not change, so threads may share it."""

    name: ClassVar[str]
    continues: ClassVar[bool] = False
    """Whether a training can start from an earlier one's result."""
    reads_vectors: ClassVar[bool] = False
    """Whether it uses word vectors and an encoder."""
    taught_words: ClassVar[int] = 0
    """As a student, it sees few taught words several times, to make up about this many."""

    @classmethod
    def train(cls, training: Training) -> Self:
        raise DepbootError(f"The parser {cls.name} has no method train. Give an object of it.")

    @abstractmethod
    def parse(self, corpus: Corpus, runner: Runner, scored: bool) -> Corpus:
        """The same words with their tags and trees, keeping what `corpus` already has.

        If `scored`, also with their likeliest arcs, from `Corpus.with_alternatives`. Without
        those, each arc of the tree counts as certain.
        """

    @property
    def words_per_second(self) -> float:
        """Roughly, on one core."""
        return 1_000

    @property
    def given_tags(self) -> bool:
        """Whether it reads tags and lemmas from its input."""
        return False

    def store(self, parts: Parts) -> Entry:
        """What `load` needs, as JSON values."""
        raise DepbootError(f"The parser {self.name} has no method store, so it cannot be saved.")

    @classmethod
    def load(cls, entry: Entry, parts: Parts) -> Self:
        raise DepbootError(f"The parser {cls.name} has no method load.")

    def own_recipe(self, recipe: Recipe) -> Recipe:
        """`recipe` with what this parser was made from, to continue it."""
        raise DepbootError(
            f"--init continues a neural model, and this one's parser is {self.name}. "
            "Training the other parsers anew takes seconds."
        )

    # What follows is for callers, and the same for all parsers.

    @property
    def is_slow(self) -> bool:
        return self.words_per_second < _SLOW_WORDS_PER_SECOND

    def readable(self, gold: Corpus) -> Corpus:
        """Only what this parser may see of an annotated corpus."""
        return gold.keep(("lemma", *TAGS) if self.given_tags else ())

    def analyse(self, corpus: Corpus, runner: Runner, scored: bool = False) -> Corpus:
        """`parse`, checked, and with arc probabilities whenever they are asked for."""
        parsed = self.parse(corpus, runner, scored)
        alike = isinstance(parsed, Corpus) and np.array_equal(parsed.lengths(), corpus.lengths())
        if not alike or (parsed.heads() == UNKNOWN).any():
            raise DepbootError(
                f"The parser {self.name} must return a Corpus of the same sentences and words, "
                "with a head for each word."
            )
        return _certain(parsed) if scored and not parsed.is_scored else parsed


def _certain(parsed: Corpus) -> Corpus:
    codes, labels = parsed.column("deprel")
    arcs = np.zeros((3, parsed.word_count, ALTERNATIVES), np.uint16)
    arcs[0, :, 0], arcs[1, :, 0], arcs[2, :, 0] = parsed.heads(), np.minimum(codes, len(labels)), 1
    heads, numbers, sure = arcs.reshape(3, -1)
    return parsed.with_alternatives(heads, numbers, sure.astype(np.float32), [*labels, "_"])
