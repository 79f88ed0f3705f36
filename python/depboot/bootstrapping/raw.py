"""The raw text and silver trees of a run, and what is counted from them."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar, cast

from depboot._native import UNKNOWN, Corpus, Job, WordClasses, WordCounts, WordVectors
from depboot.bootstrapping.cleaning import LONGEST_SENTENCE, Cleaner, Tally
from depboot.cache import JSON, Codec
from depboot.errors import DepbootError
from depboot.files.stream import name_of
from depboot.io import RawSource, read_blocks, read_raw
from depboot.io.raw import inputs_of
from depboot.options.reading import RawReading
from depboot.parsers import Source
from depboot.parsers.native import train_tagger
from depboot.training import Trainer
from depboot.treebank import Treebank
from depboot.treebank.render import predicted_side

T = TypeVar("T")

_LATER_OPTIONS = ("id_column", "sheet", "skip_bad")


@dataclass(frozen=True)
class Texts:
    """Where raw text and silver trees are, and how to read them."""

    raw: Sequence[RawSource]
    silver: Sequence[RawSource]
    reading: RawReading

    def __post_init__(self) -> None:
        """Drops the later options while they are unset, so that earlier runs are still known."""
        kept = {n: value for n, value in self.reading.items() if value or n not in _LATER_OPTIONS}
        object.__setattr__(self, "reading", kept)

    @cached_property
    def contents(self) -> dict[str, list[Treebank | str]]:
        """What identifies `raw` and `silver`: treebanks, and a hash of each file."""
        given = {"raw": self.raw, "silver": self.silver}
        content = partial(_content, skip_bad=self.reading.get("skip_bad", False))
        return {role: list(map(content, inputs_of(sources))) for role, sources in given.items()}

    @cached_property
    def names(self) -> list[str]:
        inputs = inputs_of([*self.raw, *self.silver])
        return [
            Path(one.source if isinstance(one, Treebank) else name_of(one)).name for one in inputs
        ]


def _content(source: Path | Treebank | None, skip_bad: bool) -> Treebank | str:
    if isinstance(source, Treebank):
        return source
    if source is None or (source.exists() and not source.is_file()):
        # A pipe can be read only once, so it never counts as seen before.
        return uuid.uuid4().hex
    if skip_bad and not os.access(source, os.R_OK):
        return ""
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class _Scan:
    raw: Corpus
    silver: Corpus
    tallies: dict[str, Tally]
    counts: WordCounts


@dataclass(frozen=True, eq=False)
class RawText:
    """Each part is made when first asked for, and the text is read at most once."""

    texts: Texts
    trainer: Trainer
    given_tags: bool

    @property
    def sentences(self) -> Corpus:
        """A sample of the cleaned raw text, in random order."""
        return self._stage("raw", lambda: self._scan().raw, Codec.native(Corpus))

    @property
    def silver(self) -> Corpus:
        """The same of the trees that another parser made."""
        return self._stage("silver", lambda: self._scan().silver, Codec.native(Corpus))

    @property
    def tallies(self) -> dict[str, Tally]:
        """For `raw` and `silver`."""
        return self._stage("tallies", lambda: self._scan().tallies, JSON)

    @property
    def classes(self) -> WordClasses:
        return self._counted("Finding word classes", WordClasses, WordClasses.exchange)

    @property
    def vectors(self) -> WordVectors:
        return self._counted("Counting word vectors", WordVectors, WordVectors.count)

    @property
    def pool(self) -> Corpus:
        """The sentences for labellers: in the treebank's style, and tagged if parsers read tags."""
        return self._stage(f"pool {self.given_tags}", self._prepare)

    @cached_property
    def key(self) -> str:
        texts, trainer = self.texts, self.trainer
        return trainer.cache.key(
            texts.contents, texts.names, texts.reading, trainer.split, trainer.seed
        )

    def _stage(self, name: str, work: Callable[[], T], codec: Codec[T] | None = None) -> T:
        return self.trainer.cache.get(self.trainer.cache.key(name, self.key), work, codec)

    def _counted(self, title: str, kind: type[T], make: Callable[[Job, WordCounts], T]) -> T:
        def work() -> T:
            counts = self._scan().counts
            with self.trainer.runner.job(title) as job:
                return make(job, counts)

        return self._stage(kind.__name__, work, Codec.native(kind))

    def _prepare(self) -> Corpus:
        trainer, split = self.trainer, self.trainer.split
        job, words = trainer.runner.unseen_job(), self.sentences.with_spelling(split.spelling)
        words = trainer.style(split.train).restore(job, words)
        if not self.given_tags:
            return words
        gold = Source(split.in_all_styles(split.gold).with_classes(self.classes))
        tagger = train_tagger([gold], trainer.seed, trainer.runner, "Training the tagger")
        tagged = tagger.tag(job, words.with_classes(self.classes))
        return trainer.lemmatizer(split.train).lemmatize(job, tagged)

    def _scan(self) -> _Scan:
        return self._stage("scan", self._clean)

    def _clean(self) -> _Scan:
        split, runner = self.trainer.split, self.trainer.runner
        cleaner = Cleaner(split, self.trainer.seed, runner)
        silver, silver_tally = cleaner.clean(self._silver_blocks())
        raw, raw_tally = cleaner.clean(self._raw_blocks())
        if (self.texts.raw or self.texts.silver) and not len(raw) + len(silver):
            raise DepbootError(_why_nothing_is_left([raw_tally, silver_tally], split.whole.source))
        for name in raw_tally["foreign_sources"] + silver_tally["foreign_sources"]:
            runner.listener.note(f"Left out {name}: {_foreign(split.whole.source)}.")
        return _Scan(raw, silver, {"raw": raw_tally, "silver": silver_tally}, cleaner.counts)

    def _raw_blocks(self) -> Iterator[tuple[str, Corpus]]:
        texts, runner = self.texts, self.trainer.runner
        segmenter = None if texts.reading["tokenized"] else self.trainer.segmenter()
        with runner.listener.task("Reading the raw text") as progress:
            options = cast(RawReading, {**texts.reading, "runner": runner})
            for block in read_raw(
                texts.raw, options, segmenter, threads=runner.threads, progress=progress, apart=True
            ):
                yield block.source, block.to_corpus(()).with_spelling(self.trainer.split.spelling)

    def _silver_blocks(self) -> Iterator[tuple[str, Corpus]]:
        for source in inputs_of(self.texts.silver):
            encoding = self.texts.reading["encoding"]
            blocks = (
                [source] if isinstance(source, Treebank) else read_blocks(source, encoding=encoding)
            )
            for block in map(predicted_side, blocks):
                if len(block) and (block.heads == UNKNOWN).all():
                    raise DepbootError(
                        f"{block.source} has no heads, and --silver takes parsed trees. "
                        "Text without them goes after --raw."
                    )
                yield block.source, block.to_corpus().with_spelling(self.trainer.split.spelling)


def _foreign(treebank: str) -> str:
    return f"it shares almost no words with {treebank}, so it seems to be in another language"


def _why_nothing_is_left(tallies: list[Tally], treebank: str) -> str:
    if foreign := [name for tally in tallies for name in tally["foreign_sources"]]:
        return (
            f"Cannot learn from {', '.join(foreign[:3])}: {_foreign(treebank)}. Give text in the "
            "treebank's language and script, and check --raw-encoding and "
            "--tokenized."
        )
    if not any(tally["sentences"] for tally in tallies):
        return "The raw text is empty. Give a file with text in the treebank's language."
    return (
        f"No raw text is left after cleaning: of {sum(t['sentences'] for t in tallies):,} "
        f"sentences, {sum(t['held_out'] for t in tallies):,} are in the dev or test set and "
        f"{sum(t['too_long'] for t in tallies):,} have over {LONGEST_SENTENCE} words. Give other "
        "text, and use --tokenized only if each line is one sentence."
    )
