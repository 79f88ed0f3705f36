"""The options of `train`, which `bootstrap` and, in part, an experiment's methods take too."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, TypeAlias, TypedDict

from depboot._native import Corpus, WordClasses, WordVectors
from depboot.options.declare import Option
from depboot.options.reading import Seeding

PathLike: TypeAlias = str | os.PathLike[str]
ParserName: TypeAlias = Literal["neural", "graph", "transition"]
Encoder: TypeAlias = Callable[[list[list[str]]], Any]
"""Maps sentences, as lists of words, to an array for each sentence with a row for each word."""


class HasClasses(Protocol):
    """What `depboot.classes` returns."""

    @property
    def native(self) -> WordClasses: ...


class HasEntries(Protocol):
    """What `depboot.read_lexicon` returns."""

    @property
    def source(self) -> str: ...

    @property
    def entries(self) -> Corpus: ...


class ParserOptions(TypedDict, total=False):
    parser: Annotated[
        ParserName | None,
        Option(None, "Neural is the most accurate, and the default. Transition is the fastest."),
    ]
    epochs: Annotated[
        int | None,
        Option(None, "Passes over the treebank. By default the parser chooses.", (1, 10**9)),
    ]
    label_first: Annotated[
        bool, Option(False, "Guess each word's label before parsing, as a feature.")
    ]
    max_labels: Annotated[
        int | None,
        Option(None, "Keep so many labels, and cut rarer ones to their first part.", (1, 10**9)),
    ]


class TrainingOptions(ParserOptions, Seeding, total=False):
    lexicon: Annotated[
        HasEntries | PathLike | None,
        Option(
            None,
            "A dictionary of word forms: lines of form, lemma, UPOS, XPOS and features, with tabs "
            "between them. The first two or three are enough.",
            typed_as=Path,
        ),
    ]
    classes: Annotated[
        HasClasses | PathLike | None,
        Option(None, "Word classes from depboot classes, or a Brown paths file.", typed_as=Path),
    ]
    vectors: Annotated[
        WordVectors | PathLike | None,
        Option(None, "Word vectors as text, from word2vec or fastText.", typed_as=Path),
    ]
    encoder: Annotated[
        Encoder | PathLike | None,
        Option(
            None,
            "A pretrained encoder: a Hugging Face name or a folder, with the extra pretrained. In "
            "Python also a function from sentences to word vectors.",
            typed_as=str,
        ),
    ]
    given_tags: Annotated[
        bool, Option(False, "Read tags and lemmas from the input, instead of predicting them.")
    ]


class Auditing(Seeding, total=False):
    parser: Annotated[ParserName, Option("graph", "The parser that is cross-validated.")]
