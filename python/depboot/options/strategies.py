"""The options of the named strategies. What is left out takes the strategy's own default."""

from collections.abc import Sequence
from typing import Annotated, Literal, Protocol, TypeAlias, TypedDict

from depboot.options import classes
from depboot.options.declare import Option
from depboot.options.training import ParserName

LabellerName: TypeAlias = Literal["self", "other", ParserName, "reverse"]
SentenceScore: TypeAlias = Literal["mean", "product", "min", "max", "inter-chunk"]


class OwnParser(Protocol):
    """A subclass of `depboot.Parser` to train, or an object of one that is ready."""

    @property
    def name(self) -> str: ...


class LoopOptions(TypedDict, total=False):
    step: Annotated[int, Option(1000, "Sentences added in each iteration.", (1, 10**9))]
    iterations: Annotated[
        int | None,
        Option(None, "By default up to 50, until 6 in a row gain nothing on dev.", (0, 10_000)),
    ]
    reparse: Annotated[
        bool, Option(False, "Parse the raw text again in each iteration, with the latest models.")
    ]
    mutual: Annotated[
        bool, Option(False, "The labellers learn too, each from the others. Implies --reparse.")
    ]


class MethodOptions(LoopOptions, total=False):
    labeller: Annotated[
        Sequence[LabellerName | OwnParser] | None,
        Option(
            None,
            "Who parses the raw text; repeat it for several. Self is the learner, other a parser "
            "of another kind, and reverse a transition parser that reads backwards. In teach, they "
            "join the teacher's ensemble.",
            typed_as=list[LabellerName],
        ),
    ]
    score: Annotated[
        SentenceScore | None,
        Option(
            None, "For confidence: how the probabilities of a sentence's arcs become its score."
        ),
    ]
    threshold: Annotated[
        float | None,
        Option(None, "For confidence and confident-arcs: keep what scores this much.", (0, 1)),
    ]
    chunk_labels: Annotated[
        str | None,
        Option(None, "For --score inter-chunk: labels of arcs inside chunks, with commas between."),
    ]
    margin: Annotated[
        float | None,
        Option(None, "For label-first: by how much a guess must win. By default 2.", (0, 1000)),
    ]
    word_classes: Annotated[
        Literal[classes.ClassMethod, "none"] | None,
        Option(None, "How to find word classes in the raw text. By default exchange."),
    ]
    class_count: Annotated[int | None, Option(None, "How many classes.")]
    class_min_count: classes.MinCount
    lda_context: classes.Context
    lda_iterations: classes.Sweeps
    lda_best: classes.Best
    lda_backoff: classes.Backoff
    lda_stop_words: classes.StopWords
    lda_min_confidence: classes.MinConfidence


class StrategyOptions(MethodOptions, total=False):
    compare_raw: Annotated[
        bool, Option(False, "Run the strategy on each raw file or folder by itself; keep the best.")
    ]


class Budgeting(TypedDict, total=False):
    budget: Annotated[
        float | None,
        Option(None, "Minutes that the teacher may spend parsing raw text.", (1e-6, 10**6)),
    ]
