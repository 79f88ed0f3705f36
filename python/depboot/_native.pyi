from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol, Self, type_check_only

import numpy as np
from numpy.typing import NDArray

__version__: str
UNKNOWN: int
"""The code, or head, of a value that is not annotated."""
ALTERNATIVES: int
"""How many arcs a scored parse keeps for each word."""

class _Stored:
    PART: ClassVar[str]
    """The name and version of what `to_bytes` writes."""

    def to_bytes(self) -> bytes: ...
    @classmethod
    def from_bytes(cls, data: bytes) -> Self: ...

class Job:
    """How to run a call. `progress` gets the fraction done, and stops the call by raising."""

    def __init__(
        self, threads: int | None = None, progress: Callable[[float], None] | None = None
    ) -> None: ...

class Corpus(_Stored):
    """Immutable integer columns: form, lemma, upos, xpos, feats, hint, deprel, and heads."""

    def __init__(
        self, lengths: NDArray[np.uint32], codes: NDArray[np.uint32], forms: list[str]
    ) -> None: ...
    @staticmethod
    def from_words(sentences: Sequence[Sequence[str]]) -> Corpus: ...
    @staticmethod
    def from_lines(text: str) -> Corpus:
        """One sentence a line, with ASCII white space between words. No line may be blank."""

    @staticmethod
    def concat(parts: Sequence[Corpus]) -> Corpus: ...
    def __len__(self) -> int: ...
    @property
    def word_count(self) -> int: ...
    def lengths(self) -> NDArray[np.uint32]: ...
    def column(self, name: str) -> tuple[NDArray[np.uint32], list[str]]: ...
    def with_column(self, name: str, codes: NDArray[np.uint32], values: list[str]) -> Corpus: ...
    def heads(self) -> NDArray[np.uint32]: ...
    def with_heads(self, heads: NDArray[np.uint32]) -> Corpus: ...
    def with_classes(self, classes: WordClasses | None) -> Corpus: ...
    def with_spelling(self, spelling: Spelling | None) -> Corpus:
        """Features then see the words as that treebank would spell them."""

    def respelled(self) -> Corpus:
        """With the treebank's characters in place of their equals that it lacks."""

    def as_typed(self) -> Corpus:
        """With the forms as they were given, before any change of case, marks or spelling."""

    def unmarked(self) -> Corpus:
        """The same trees without the vowel marks of Arabic, Hebrew and Syriac."""

    def misspelled(self, seed: int) -> Corpus:
        """The same trees, with a letter dropped, added or replaced in many a word."""

    def with_context(self, vectors: NDArray[np.float32] | None) -> Corpus: ...
    def keep(self, names: Sequence[str]) -> Corpus:
        """The forms and the named columns (`head` too); all else becomes unknown."""

    def without_tags(self) -> Corpus: ...
    def fingerprints(self) -> NDArray[np.uint64]:
        """A hash of each sentence that ignores case, punctuation and where words are cut."""

    def originals(self) -> NDArray[np.uint32]:
        """A number for each sentence, counting up from 0, which its copies share."""

    def select(self, sentences: Sequence[int]) -> Corpus: ...
    @property
    def is_scored(self) -> bool: ...
    def alternatives(
        self,
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.float32], list[str]]:
        """Heads, label codes and probabilities, `ALTERNATIVES` a word, then the labels."""

    def with_alternatives(
        self,
        heads: NDArray[np.uint16],
        labels: NDArray[np.uint16],
        probabilities: NDArray[np.float32],
        names: list[str],
    ) -> Corpus:
        """The inverse of `alternatives`. A word's arcs may come in any order; 0 marks no arc."""

@type_check_only
class Source(Protocol):
    """Trees to learn from, with their word classes. Any object with these attributes serves."""

    @property
    def trees(self) -> Corpus: ...
    @property
    def role(self) -> str:
        """`gold`, `taught` or `related`. Gold sources alone set the labels and tags."""

    @property
    def weight(self) -> float:
        """Multiplies how often the sentences are seen: above 0, and at most 1,000."""

def align_words(gold: NDArray[np.int64], system: NDArray[np.int64]) -> NDArray[np.uint32]:
    """For each gold word its system word, or `UNKNOWN`. A word is four numbers in a row: the start
    and end of its token, whether that is a multiword token, and a code of its lower-case form."""

# Word classes and vectors

class WordCounts:
    """Counts of words and their neighbours, in bounded memory."""

    def add(self, job: Job, corpus: Corpus) -> None: ...
    def words(self) -> tuple[list[str], list[int]]:
        """The words' keys and counts, commonest first."""

    def brown(self, job: Job, classes: int, min_count: int, max_words: int) -> list[str]:
        """Bit-string paths for the first of `words()`."""

class Lda:
    """A Gibbs sampler over tokens, each given by its document's number and its term's."""

    def __init__(
        self,
        job: Job,
        documents: NDArray[np.uint32],
        terms: NDArray[np.uint32],
        *,
        topics: int = 100,
        alpha: float = 0.1,
        beta: float = 0.1,
        seed: int = 0,
    ) -> None: ...
    def sample(self, job: Job, iterations: int) -> None: ...
    def log_likelihood(self, job: Job) -> float:
        """Of terms and topics together, per token."""

    def best_topics(self) -> NDArray[np.uint16]:
        """Each document's two commonest topics, from 1; 0 where it has fewer."""

def word_keys(forms: list[str], *, literal: bool = False) -> list[str]:
    """What models know each form as: in the normal form, in lower case, and with digits as 0."""

class WordClasses(_Stored):
    @staticmethod
    def exchange(
        job: Job,
        counts: WordCounts,
        *,
        sizes: Sequence[int] = (48, 192, 512),
        min_count: int = 1,
        max_words: int = 120_000,
    ) -> WordClasses: ...
    @staticmethod
    def from_rows(words: list[str], ids: NDArray[np.uint16]) -> WordClasses: ...
    def __len__(self) -> int: ...
    def lookup(self, words: list[str]) -> NDArray[np.uint16]:
        """Four classes for each word; 0 is none."""

class WordVectors(_Stored):
    @staticmethod
    def count(
        job: Job,
        counts: WordCounts,
        *,
        width: int = 64,
        subwords: float = 10.0,
        endings: int = 8_000,
    ) -> WordVectors: ...
    @staticmethod
    def from_rows(
        job: Job, words: list[str], matrix: NDArray[np.float32], width: int = 64
    ) -> WordVectors: ...
    @property
    def width(self) -> int: ...
    def lookup(self, words: list[str]) -> NDArray[np.float32]:
        """A row for each word, of zeros if it has no vector."""

# Tagger and label guesser

class Lexicon(_Stored):
    @staticmethod
    def of(job: Job, entries: Corpus) -> Lexicon: ...
    @property
    def entry_count(self) -> int: ...
    def list(self, job: Job, corpus: Corpus) -> Corpus:
        """With each word's entries, which tagger, lemmatiser and network then read."""

    def list_held_out(self, job: Job, gold: Corpus, seed: int) -> Corpus:
        """The same for trees to learn from, of which the lexicon may have been made."""

    def coverage(self, corpus: Corpus) -> float: ...

class Tagger(_Stored):
    BYTES: ClassVar[int]
    @staticmethod
    def train(job: Job, sources: Sequence[Source], *, seed: int, bytes: int = ...) -> Tagger:
        """`bytes` is the room for weights, 3 MB by default."""

    @staticmethod
    def jackknife(job: Job, gold: Corpus, *, seed: int, bytes: int = ...) -> Corpus:
        """The sentences, tagged by taggers that never saw them."""

    def tag(self, job: Job, corpus: Corpus) -> Corpus: ...

class Rules(_Stored):
    """Where labels never, or all but never, stand in a treebank though they had many chances."""

    @staticmethod
    def learn(
        job: Job, sources: Sequence[Source], *, earlier: Rules | None = None, tolerance: float = ...
    ) -> Rules:
        """From the gold sources. Related ones and the `earlier` rules' trees only add evidence.

        A rule may be broken in them `tolerance` times as often as chance would have it.
        """

    def breaches(self, job: Job, corpus: Corpus) -> list[tuple[int, int, str, float, float]]:
        """For each word that breaks a rule: its row, the other word's row (or its own), what is
        barred, how often the treebank has that, and how often it would by chance."""

class LabelGuesser(_Stored):
    """Reads tags and forms."""

    @staticmethod
    def train(job: Job, sources: Sequence[Source], *, seed: int) -> LabelGuesser: ...
    @staticmethod
    def jackknife(job: Job, sources: Sequence[Source], *, seed: int) -> Corpus:
        """The gold sentences, with hints from guessers that never saw them."""

    def guess(self, job: Job, corpus: Corpus) -> Corpus:
        """Fills the `hint` column."""

    def label_confident(self, job: Job, corpus: Corpus, margin: float = 2.0) -> Corpus:
        """Taught data for `train`: only words whose best label wins by `margin` get a deprel."""

# Segmenter and lemmatiser

class Segmenter(_Stored):
    """Used through `depboot.segment`."""

    @staticmethod
    def rules() -> Segmenter: ...
    @staticmethod
    def train(
        job: Job,
        gold: Corpus,
        multiwords: Sequence[tuple[int, int, str]],
        glued: NDArray[np.bool_],
        sentences: Sequence[tuple[str, bool]],
        seed: int,
    ) -> Segmenter:
        """`sentences` holds the text of each, or `""`, and whether it starts a paragraph."""

    def with_abbreviations(self, job: Job, raw: Corpus) -> Segmenter:
        """A copy that also knows the abbreviations of `raw`, however that was tokenised."""

    def inheriting(self, earlier: Segmenter) -> Segmenter: ...
    @property
    def has_learned_boundaries(self) -> bool: ...
    def segment(
        self,
        job: Job,
        texts: Sequence[str],
        openings: Sequence[str] | None,
        presegmented: bool,
        first_id: int,
        longest_sentence: int,
    ) -> tuple[
        Corpus,
        list[str],
        tuple[NDArray[np.uint32], list[str]],
        list[tuple[int, int, str, str]],
        NDArray[np.uint32],
        NDArray[np.uint32],
    ]:
        """The words; the comments, MISC and multiword tokens for `Treebank.from_corpus`; the
        text of each sentence; and each word's start and end in turn, in characters of its text."""

class Spelling(_Stored):
    """The characters of a treebank, and which of them stand for those that it lacks."""

    @staticmethod
    def learn(gold: Corpus) -> Spelling: ...
    @staticmethod
    def of_format_1(lemmatizer: Lemmatizer | None, tagger: Tagger | None) -> Spelling:
        """It leaves alone all text that is typed like the treebank."""

    @property
    def marked(self) -> bool:
        """Whether the treebank writes the vowel marks that most text leaves out."""

class Style(_Stored):
    """A treebank's words and use of case. Give it corpora with the treebank's spelling."""

    @staticmethod
    def train(job: Job, gold: Corpus, raw: Corpus | None, *, seed: int) -> Style: ...
    def inheriting(self, earlier: Style) -> Style: ...
    def restore(self, job: Job, text: Corpus) -> Corpus:
        """With the usual case where a sentence has only one, and without stray vowel marks."""

    def coverage(self, text: Corpus) -> list[list[int]]:
        """How many words with letters are known, of how many, and the same for characters."""

    @staticmethod
    def coverage_by(gold: Corpus, text: Corpus) -> list[list[int]]: ...

class Lemmatizer(_Stored):
    @staticmethod
    def train(job: Job, gold: Corpus, *, seed: int = ...) -> Lemmatizer: ...
    def lemmatize(self, job: Job, corpus: Corpus) -> Corpus:
        """Fills blank lemmas from forms and tags, unless the treebank had no lemmas."""

# Parsers and ensembles

class TransitionParser(_Stored):
    @staticmethod
    def train(
        job: Job,
        sources: Sequence[Source],
        *,
        seed: int,
        epochs: int | None = None,
        lemmas: bool = False,
        reverse: bool = False,
        hidden: bool = False,
    ) -> TransitionParser: ...
    def parse(
        self, job: Job, corpus: Corpus, scored: bool = False, rules: Rules | None = None
    ) -> Corpus: ...

class GraphParser(_Stored):
    @staticmethod
    def train(
        job: Job,
        sources: Sequence[Source],
        *,
        seed: int,
        epochs: int | None = None,
        lemmas: bool = False,
    ) -> GraphParser: ...
    def parse(
        self, job: Job, corpus: Corpus, scored: bool = False, rules: Rules | None = None
    ) -> Corpus: ...

class Biaffine(_Stored):
    @staticmethod
    def train(
        job: Job,
        sources: Sequence[Source],
        guesses: Sequence[Corpus] | None,
        *,
        seed: int,
        vectors: WordVectors | None = None,
        init: Biaffine | None = None,
        epochs: int | None = None,
        epoch_scale: float = 1.0,
        learning_rate_scale: float = 1.0,
        batch_words: int = 400,
        input_width: int = 128,
        units: int = 128,
        dropout: float = 0.3,
        feature_dropout: float = 0.35,
        tag_dropout: float = 0.3,
    ) -> Biaffine:
        """`guesses` holds each source's words as a tagger would tag unseen text. Without them the
        network reads given tags and lemmas. `init` keeps its own widths and vectors."""

    def parse(
        self,
        job: Job,
        corpus: Corpus,
        guesses: Corpus | None,
        scored: bool = False,
        rules: Rules | None = None,
    ) -> Corpus:
        """With `guesses`, fills in tags as well as trees."""

def migrate_neural_parser(data: bytes) -> tuple[Biaffine, Tagger | None]:
    """A neural parser of format 1, and the tagger inside it unless its tags are given."""

def migrate_segmenter(data: bytes, spelling: Spelling) -> Segmenter:
    """A segmenter of format 1. `spelling` is a literal one, of its treebank's words."""

def vote(
    job: Job, corpus: Corpus, members: Sequence[tuple[Corpus, float]], rules: Rules | None = None
) -> Corpus:
    """The best tags and trees for `corpus` under its weighted, scored parses."""
