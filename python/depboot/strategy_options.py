"""The options of the named strategies, the same on the command line, in Python and in a spec."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from depboot.class_options import Context

Labeller: TypeAlias = Literal["self", "other", "transition", "reverse", "graph", "neural"]
SentenceScore: TypeAlias = Literal["mean", "product", "min", "max", "inter-chunk"]


@dataclass(frozen=True, kw_only=True)
class StrategyOptions:
    """What is left out takes the strategy's own default.

    Args:
        compare_raw: Run the strategy on each raw file or folder by itself, and keep the best.
        labeller: Who parses the raw text; repeat it for several. Self is the learner, other is a
            parser of another kind, and reverse is a transition parser that reads backwards.
        step: Sentences added in each iteration. By default 1,000.
        iterations: Run exactly so many. By default up to 50, until 6 in a row gain nothing on dev.
        reparse: Parse the raw text again in each iteration, with the latest models.
        mutual: The labellers learn too, each from the others. Implies --reparse.
        score: For confidence: how the probabilities of a sentence's arcs become its score.
        threshold: For confidence and confident-arcs: keep what scores this much, from 0 to 1.
        chunk_labels: For --score inter-chunk: labels of arcs inside chunks, with commas between.
        margin: For label-first: by how much a guess must win to be learned. By default 2.
        word_classes: How to find word classes in the raw text. By default exchange.
        class_count: How many classes.
        class_min_count: Rarer words get no class.
        lda_context: What describes a word. By default its governors, by the baseline's parse.
        lda_iterations: Sweeps of the sampler. By default 1,000.
        lda_best: Give each word its best 1 or 2 topics.
        lda_backoff: Replace words rarer than this by their tags.
        lda_stop_words: Do not use this many of the commonest words as contexts.
        lda_min_confidence: Do not use arcs that are less probable than this.
    """

    compare_raw: bool | None = None
    labeller: list[Labeller] | None = None
    step: int | None = None
    iterations: int | None = None
    reparse: bool | None = None
    mutual: bool | None = None
    score: SentenceScore | None = None
    threshold: float | None = None
    chunk_labels: str | None = None
    margin: float | None = None
    word_classes: Literal["exchange", "brown", "lda", "none"] | None = None
    class_count: int | None = None
    class_min_count: int | None = None
    lda_context: Context | None = None
    lda_iterations: int | None = None
    lda_best: int | None = None
    lda_backoff: int | None = None
    lda_stop_words: int | None = None
    lda_min_confidence: float | None = None
