"""The pipeline: segmenter, tagger, parser and lemmatiser, run one after another."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from depboot import _native as native
from depboot._native import UNKNOWN, Corpus, Job
from depboot.errors import DepbootError
from depboot.model.confidence import Confidence, Floats
from depboot.model.context import Context
from depboot.progress import Runner
from depboot.segment import segment_text
from depboot.treebank import Treebank, series

ParserKind: TypeAlias = Literal["neural", "graph", "transition"]
Keep: TypeAlias = Literal["tags", "heads"]
Parsable: TypeAlias = Treebank | str | Sequence[str] | Sequence[Sequence[str]]

KEPT_COLUMNS = {"tags": ("lemma", "upos", "xpos", "feats"), "heads": ("head", "deprel")}
_HUNDREDTHS = [f"{hundredths / 100:.2f}" for hundredths in range(101)]
_STREAM_WORDS = 100_000
_ENCODED_WORDS = 10_000
"""An encoder's vectors take kilobytes a word, so only this many are held at once."""


@dataclass(frozen=True)
class Ensemble:
    """Models that vote on tags and arcs, each with a weight."""

    members: tuple[tuple["Model", float], ...]

    def parse(self, job: Job, corpus: Corpus) -> Corpus:
        parses = [(model.attach(corpus, job, True), weight) for model, weight in self.members]
        return native.vote(job, corpus, parses)


Parser: TypeAlias = native.NeuralParser | native.GraphParser | native.TransitionParser | Ensemble
_KINDS: dict[type, str] = {
    native.NeuralParser: "neural",
    native.GraphParser: "graph",
    native.TransitionParser: "transition",
    Ensemble: "ensemble",
}


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Turns text or words into trees. Immutable, so threads may share it."""

    parser: Parser
    tagger: native.Tagger | None = None
    """The neural parser is its own tagger."""
    guesser: native.LabelGuesser | None = None
    lemmatizer: native.Lemmatizer | None = None
    segmenter: native.Segmenter | None = None
    classes: native.WordClasses | None = None
    context: Context | None = None
    confidence: Confidence | None = None
    given_tags: bool = False
    about: Mapping[str, Any] = field(default_factory=dict)
    """What it was trained on, with which version, and its scores on dev."""

    @property
    def kind(self) -> str:
        """`neural`, `graph`, `transition` or `ensemble`."""
        return _KINDS[type(self.parser)]

    def __repr__(self) -> str:
        return f"<Model: {self.kind} parser>"

    def parse(
        self,
        source: Parsable,
        *,
        keep: Keep | Iterable[Keep] = (),
        confidence: bool = False,
        presegmented: bool = False,
        threads: int | None = None,
    ) -> Treebank:
        """Tags, lemmatises and parses.

        Args:
            source: A treebank, running text, a list of words, or a list of such lists. Of a
                treebank, only the forms are read, and comments, multiword tokens and MISC kept.
            keep: `tags` (with lemmas) and `heads` (with labels) hold what `source` already has.
            confidence: Adds `Conf` to MISC: the probability that head and label are both right.
            presegmented: Each line of running text is one sentence.
        """
        treebank = self._as_treebank(source, presegmented, threads)
        analysed = self.analyse(self.input_from(treebank, keep), Runner(threads), scored=confidence)
        parsed = treebank.with_analysis(analysed)
        return with_confidence(parsed, self.probabilities(analysed)) if confidence else parsed

    def stream(
        self, source: Iterable[Treebank] | Iterable[Sequence[str]], **options: Any
    ) -> Iterator[Treebank]:
        """Parses blocks as `depboot.read_blocks` gives them, or any number of sentences as lists
        of words, in flat memory. Yields a treebank for each block, and takes `parse`'s options."""
        sentences: list[Sequence[str]] = []
        words = 0
        for item in source:
            if isinstance(item, Treebank):
                yield self.parse(item, **options)
                continue
            sentences.append(item)
            words += len(item)
            if words >= _STREAM_WORDS:
                yield self.parse(Treebank.from_words(sentences), **options)
                sentences, words = [], 0
        if sentences:
            yield self.parse(Treebank.from_words(sentences), **options)

    def segment(
        self, text: str, *, presegmented: bool = False, threads: int | None = None
    ) -> Treebank:
        """Cuts running text into sentences and words."""
        return segment_text(text, self.segmenter, presegmented=presegmented, threads=threads)

    def save(self, path: str | os.PathLike[str]) -> None:
        from depboot.model.file import save

        save(self, path)

    def input_from(self, treebank: Treebank, keep: Keep | Iterable[Keep]) -> Corpus:
        """The forms, what is to be kept, and the tags if this model reads them."""
        kept = {keep} if isinstance(keep, str) else set(keep)
        if not kept <= KEPT_COLUMNS.keys():
            raise DepbootError(f"keep takes {' and '.join(get_args(Keep))}, not {sorted(kept)}.")
        if self.given_tags:
            kept.add("tags")
        corpus = treebank.to_corpus(name for part in kept for name in KEPT_COLUMNS[part])
        if self.given_tags:
            require_tags(treebank, corpus)
        return corpus

    def readable(self, corpus: Corpus) -> Corpus:
        """Only what this model may see of an annotated corpus."""
        return corpus.keep(KEPT_COLUMNS["tags"] if self.given_tags else ())

    def analyse(self, corpus: Corpus, runner: Runner, scored: bool = False) -> Corpus:
        """`parse` on integer columns: fills in whatever `corpus` leaves unknown."""
        job = runner.unseen_job()
        parsed = self.attach(corpus, job, scored)
        return self.lemmatizer.lemmatize(job, parsed) if self.lemmatizer else parsed

    def attach(self, corpus: Corpus, job: Job, scored: bool) -> Corpus:
        """`analyse` without the lemmas."""
        if isinstance(self.parser, Ensemble):
            return self.parser.parse(job, corpus)
        corpus = self.prepare(corpus, job)
        if self.context is None or not len(corpus):
            return self.parser.parse(job, corpus, scored)
        parts = (self.context.add_to(part) for part in blocks_of(corpus, _ENCODED_WORDS))
        return Corpus.concat([self.parser.parse(job, p, scored).with_context(None) for p in parts])

    def prepare(self, corpus: Corpus, job: Job) -> Corpus:
        """What the parser reads: classes, tags and guessed labels, if this model has them."""
        corpus = corpus.with_classes(self.classes)
        if self.tagger:
            corpus = self.tagger.tag(job, corpus)
        return self.guesser.guess(job, corpus) if self.guesser else corpus

    def probabilities(self, scored: Corpus) -> Floats:
        """For each word of a scored parse, the probability that its head and label are right."""
        return (self.confidence or Confidence.uncalibrated()).of(scored)

    def _as_treebank(self, source: Parsable, presegmented: bool, threads: int | None) -> Treebank:
        if isinstance(source, Treebank):
            return source
        if isinstance(source, str):
            return self.segment(source, presegmented=presegmented, threads=threads)
        if isinstance(source, os.PathLike):
            raise DepbootError("parse takes text or a treebank: open a file with depboot.read.")
        sentences: list[Any] = list(source)
        if not sentences or not isinstance(sentences[0], str):
            return Treebank.from_words(sentences)
        return Treebank.from_words([sentences])


def with_confidence(parsed: Treebank, probabilities: Floats) -> Treebank:
    hundredths = np.rint(100 * probabilities).astype(np.uint32)
    return parsed.with_misc("Conf", series.decode(hundredths, _HUNDREDTHS))


def blocks_of(corpus: Corpus, words: int) -> Iterator[Corpus]:
    """Runs of whole sentences, of about `words` words each."""
    numbers = (np.cumsum(corpus.lengths(), dtype=np.int64) - 1) // words
    for sentences in np.split(np.arange(len(corpus)), np.flatnonzero(np.diff(numbers)) + 1):
        yield corpus.select(sentences.tolist())


def require_tags(treebank: Treebank, corpus: Corpus) -> None:
    """Refuses a sentence without any tag, which a parser that reads tags would get wrong."""
    tagged = np.logical_or.reduce([corpus.column(name)[0] != UNKNOWN for name in ("upos", "xpos")])
    untagged = treebank.starts[~np.logical_or.reduceat(tagged, treebank.starts)]
    if len(untagged):
        raise DepbootError(
            f"{treebank.locate(int(untagged[0]))}: this sentence has no tags, and --given-tags "
            "means that they come from the input. Tag it first, or train without --given-tags."
        )


def ensemble(models: Sequence[Model], weights: Sequence[float] | None = None) -> Model:
    """One model that decodes the best tree from the combined arc scores of several.

    The first also segments and lemmatises, and settles ties between tags.
    """
    weights = [1.0] * len(models) if weights is None else [float(weight) for weight in weights]
    if not models or len(weights) != len(models) or not all(0 < w < np.inf for w in weights):
        raise DepbootError("An ensemble needs models, and a weight above 0 for each.")
    return Model(
        Ensemble(tuple(zip(models, weights, strict=True))),
        lemmatizer=models[0].lemmatizer,
        segmenter=models[0].segmenter,
        given_tags=any(model.given_tags for model in models),
    )
