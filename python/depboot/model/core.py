"""The `Model` class: segmenter, parser and lemmatiser, run one after another."""

import base64
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypedDict, cast, get_args

import numpy as np

from depboot._native import Corpus, Lemmatizer, Segmenter, Spelling, Style
from depboot.columns import TAGS
from depboot.errors import DepbootError
from depboot.files import atomic
from depboot.model.confidence import Confidence, Floats
from depboot.model.fit import Known, misfit
from depboot.model.inputs import Parsable, from_lists, require_tags, texts_and_ids
from depboot.options.reading import Keep
from depboot.parsers import Ensemble, Parser
from depboot.parsers.archive import Entry, Parts, pack
from depboot.progress import Runner
from depboot.segment import newdocs, segment_documents, segment_text
from depboot.treebank import Treebank

_KEPT_COLUMNS = {"tags": ("lemma", *TAGS), "heads": ("head", "deprel")}
_HUNDREDTHS = [f"{hundredths / 100:.2f}" for hundredths in range(101)]
_STREAM_WORDS = 100_000


class Described(TypedDict, total=False):
    source: str
    sentences: int
    words: int
    held_out: bool
    folds: int


class About(TypedDict, total=False):
    version: str
    seed: int
    train: Described
    taught_words: int
    dev: Described
    dev_scores: dict[str, float | None]
    dev_intervals: dict[str, list[float]]
    """The 95% interval of each score."""
    dev_known: Known
    related_words: int


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Turns text or words into trees. Immutable, so threads may share it."""

    parser: Parser
    lemmatizer: Lemmatizer | None = None
    segmenter: Segmenter | None = None
    confidence: Confidence | None = None
    about: About = field(default_factory=About)
    """What it was trained on, with which version, and its scores on dev."""
    learned: bytes = b""
    """The fingerprints of the trees that it has learned, eight bytes each."""
    spelling: Spelling | None = None
    style: Style | None = None

    @property
    def kind(self) -> str:
        """`neural`, `graph`, `transition` or `ensemble`."""
        return self.parser.name

    @property
    def given_tags(self) -> bool:
        return self.parser.given_tags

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

    def parse_texts(
        self,
        texts: Iterable[str | None],
        ids: Iterable[Any] | None = None,
        *,
        confidence: bool = False,
        offsets: bool = False,
        presegmented: bool = False,
        threads: int | None = None,
    ) -> Treebank:
        """Parses each text as a document of its own, just as it would be parsed alone.

        The result's `words` has `document`, and `start` and `end`, so that `text[start:end]` is
        the token. An empty or null text gives no words, and is counted in the result's `notes`.

        Args:
            texts: Strings, or a column of polars, pandas or numpy.
            ids: One for each text, of any type. By default their numbers, from 0.
            confidence: Adds the column `confidence`, and `Conf` to MISC.
            offsets: Also adds `TokenRange=start:end` to MISC.
            presegmented: Each line is one sentence.
        """
        listed, names = texts_and_ids(texts, ids)
        documents = segment_documents(
            listed,
            names,
            newdocs(names),
            self.segmenter,
            presegmented=presegmented,
            threads=threads,
        )
        parsed = self.parse(documents, confidence=confidence, threads=threads)
        return parsed.with_token_ranges() if offsets else parsed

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
        with atomic(path) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        return pack(self.store)

    def store(self, parts: Parts) -> Entry:
        return {
            "about": self.about,
            "parser": parts.put_parser(self.parser),
            "lemmatizer": parts.put("lemmatizer", self.lemmatizer),
            "segmenter": parts.put("segmenter", self.segmenter),
            "confidence": asdict(self.confidence) if self.confidence else None,
            "learned": base64.b64encode(self.learned).decode(),
            "spelling": parts.put("spelling", self.spelling),
            "style": parts.put("style", self.style),
        }

    @staticmethod
    def restore(entry: Entry, parts: Parts) -> "Model":
        return Model(
            parts.get_parser(entry["parser"]),
            parts.get(entry["lemmatizer"], Lemmatizer),
            parts.get(entry["segmenter"], Segmenter),
            Confidence(**entry["confidence"]) if entry["confidence"] else None,
            cast(About, dict(entry["about"])),
            base64.b64decode(entry["learned"]),
            parts.get(entry["spelling"], Spelling),
            parts.get(entry["style"], Style),
        )

    def input_from(self, treebank: Treebank, keep: Keep | Iterable[Keep]) -> Corpus:
        """The forms, what is to be kept, and the tags if this model reads them."""
        kept = {keep} if isinstance(keep, str) else set(keep)
        if not kept <= _KEPT_COLUMNS.keys():
            raise DepbootError(f"keep takes {' and '.join(get_args(Keep))}, not {sorted(kept)}.")
        if self.given_tags:
            kept.add("tags")
        corpus = treebank.to_corpus(name for part in kept for name in _KEPT_COLUMNS[part])
        if self.given_tags:
            require_tags(treebank, corpus)
        return corpus

    def analyse(self, corpus: Corpus, runner: Runner, scored: bool = False) -> Corpus:
        """`parse` on integer columns: fills in whatever `corpus` leaves unknown."""
        job, restyled = runner.unseen_job(), corpus.with_spelling(self.spelling)
        if self.style:
            restyled = self.style.restore(job, restyled)
        parsed = self.parser.analyse(restyled, runner, scored)
        if self.lemmatizer:
            parsed = self.lemmatizer.lemmatize(job, parsed.with_spelling(self.spelling))
        return parsed.as_typed()

    def misfit(self, text: Treebank) -> str | None:
        """A note, if the model knows far fewer of these words or characters than it did on dev."""
        if self.style is None or "dev_known" not in self.about:
            return None
        coverage = self.style.coverage(text.to_corpus(()).with_spelling(self.spelling))
        return misfit(coverage, self.about["dev_known"])

    def probabilities(self, scored: Corpus) -> Floats:
        """For each word of a scored parse, the probability that its head and label are right."""
        return (self.confidence or Confidence.uncalibrated()).of(scored)

    def _as_treebank(self, source: Parsable, presegmented: bool, threads: int | None) -> Treebank:
        if isinstance(source, Treebank):
            return source
        if isinstance(source, str):
            return self.segment(source, presegmented=presegmented, threads=threads)
        return from_lists(source)


def with_confidence(parsed: Treebank, probabilities: Floats) -> Treebank:
    hundredths = np.rint(100 * probabilities).astype(np.uint32)
    marked = parsed.with_misc("Conf", (hundredths, _HUNDREDTHS))
    return replace(marked, origins=parsed.origins and parsed.origins.with_confidence(probabilities))


def ensemble(models: Sequence[Model | Parser], weights: Sequence[float] | None = None) -> Model:
    """One model that decodes the best tree from the combined arc scores of several.

    The first model also segments and lemmatises, and the first member settles ties between tags.
    """
    parsers = tuple(one.parser if isinstance(one, Model) else one for one in models)
    parser = Ensemble(parsers, tuple(map(float, [1] * len(models) if weights is None else weights)))
    first = next((one for one in models if isinstance(one, Model)), Model(parser))
    known = About(dev_known=first.about["dev_known"]) if "dev_known" in first.about else About()
    return replace(first, parser=parser, confidence=None, about=known, learned=b"")
