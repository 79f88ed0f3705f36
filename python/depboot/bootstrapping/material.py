"""What a run learns from besides the treebank."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

from depboot._native import UNKNOWN, Corpus, WordClasses, WordCounts, WordVectors
from depboot.bootstrapping.cleaning import LONGEST_SENTENCE, Cleaner, Tally
from depboot.bootstrapping.folder import Folder
from depboot.errors import DepbootError
from depboot.formats import Format
from depboot.io import RawSource, read_blocks, read_raw
from depboot.progress import Runner
from depboot.segment import segment_text
from depboot.training import Split
from depboot.treebank import Treebank
from depboot.treebank.render import predicted_side


@dataclass(frozen=True)
class Sources:
    """Where raw text and silver trees are, and how to read them."""

    raw: Sequence[RawSource] = ()
    silver: Sequence[RawSource] = ()
    tokenized: bool = False
    presegmented: bool = False
    text_column: str = "text"
    encoding: str = "utf-8"
    format: Format | None = None


@dataclass(frozen=True)
class _Scan:
    raw: Corpus
    silver: Corpus
    tallies: dict[str, Any]
    counts: WordCounts


@dataclass(frozen=True, eq=False)
class Material:
    """Each part is made when first asked for, and the text is read at most once."""

    sources: Sources
    split: Split
    test: Treebank | None
    folder: Folder
    runner: Runner

    @cached_property
    def raw(self) -> Corpus:
        """A sample of the cleaned raw text, in random order."""
        return self.folder.stage("raw", Corpus, lambda: self._scan.raw)

    @cached_property
    def silver(self) -> Corpus:
        """The same of the trees that another parser made."""
        return self.folder.stage("silver", Corpus, lambda: self._scan.silver)

    @cached_property
    def tallies(self) -> dict[str, Any]:
        """A `Tally` as a dictionary for `raw`, and one for `silver`."""
        return self.folder.stage("tallies", dict, lambda: self._scan.tallies)

    @property
    def kept_words(self) -> int:
        return int(sum(tally["kept_words"] for tally in self.tallies.values()))

    @cached_property
    def classes(self) -> WordClasses:
        def cluster() -> WordClasses:
            counts = self._scan.counts
            with self.runner.job("Finding word classes") as job:
                return WordClasses.exchange(job, counts)

        return self.folder.stage("classes", WordClasses, cluster)

    @cached_property
    def vectors(self) -> WordVectors:
        def count() -> WordVectors:
            counts = self._scan.counts
            with self.runner.job("Counting word vectors") as job:
                return WordVectors.count(job, counts)

        return self.folder.stage("vectors", WordVectors, count)

    @cached_property
    def _scan(self) -> _Scan:
        split = self.split
        held_out = [treebank for treebank in (split.dev, self.test) if treebank]
        cleaner = Cleaner(split.gold, held_out, split.seed, self.runner)
        silver, silver_tally = cleaner.clean(self._silver_blocks())
        raw, raw_tally = cleaner.clean(self._raw_blocks())
        tallies = {"raw": raw_tally, "silver": silver_tally}
        if not len(raw) + len(silver):
            raise DepbootError(_why_nothing_is_left(list(tallies.values()), split.whole.source))
        for name in raw_tally.foreign_sources + silver_tally.foreign_sources:
            self.runner.listener.note(f"Left out {name}: {_foreign(split.whole.source)}.")
        return _Scan(
            raw, silver, {k: asdict(tally) for k, tally in tallies.items()}, cleaner.counts
        )

    def _raw_blocks(self) -> Iterator[tuple[str, Corpus]]:
        sources = self.sources

        def segment(text: str) -> Treebank:
            cut = partial(segment_text, presegmented=sources.presegmented)
            return cut(text, self.split.segmenter, threads=self.runner.threads)

        with self.runner.listener.task("Reading the raw text") as progress:
            for block in read_raw(
                sources.raw,
                tokenized=sources.tokenized,
                presegmented=sources.presegmented,
                segment=segment,
                text_column=sources.text_column,
                encoding=sources.encoding,
                format=sources.format,
                progress=progress,
            ):
                yield block.source, block.to_corpus(())

    def _silver_blocks(self) -> Iterator[tuple[str, Corpus]]:
        for source in self.sources.silver:
            encoding = self.sources.encoding
            blocks = (
                [source] if isinstance(source, Treebank) else read_blocks(source, encoding=encoding)
            )
            for block in map(predicted_side, blocks):
                if len(block) and (block.heads == UNKNOWN).all():
                    raise DepbootError(
                        f"{block.source} has no heads, and --silver takes parsed trees. "
                        "Text without them goes after --raw."
                    )
                yield block.source, block.to_corpus()


def _foreign(treebank: str) -> str:
    return f"it shares almost no words with {treebank}, so it seems to be in another language"


def _why_nothing_is_left(tallies: list[Tally], treebank: str) -> str:
    if foreign := [name for tally in tallies for name in tally.foreign_sources]:
        return (
            f"Cannot learn from {', '.join(foreign[:3])}: {_foreign(treebank)}. Give text in the "
            "treebank's language and script, and check --encoding and --tokenized."
        )
    if not any(tally.sentences for tally in tallies):
        return "The raw text is empty. Give a file with text in the treebank's language."
    return (
        f"No raw text is left after cleaning: of {sum(t.sentences for t in tallies):,} sentences, "
        f"{sum(t.held_out for t in tallies):,} are in the dev or test set and "
        f"{sum(t.too_long for t in tallies):,} have over {LONGEST_SENTENCE} words. Give other "
        "text, and use --tokenized only if each line is one sentence."
    )
