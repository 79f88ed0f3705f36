"""From any number of files to blocks of sentences, each with its place in its document."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Literal, TypeAlias

from depboot import limits
from depboot._native import Segmenter
from depboot.errors import DepbootError
from depboot.files.names import suffix_of
from depboot.files.stream import Progress, name_of
from depboot.io.documents import Documents, batches
from depboot.io.files import FileReader
from depboot.io.inputs import Input
from depboot.io.joining import Joiner, with_documents
from depboot.io.tokenized import read_tokenized
from depboot.options.declare import pick
from depboot.options.reading import ColumnReading, Reading, Skipping
from depboot.progress import Runner
from depboot.segment import NEWPAR, newdocs, segment_documents
from depboot.treebank import Treebank
from depboot.treebank.origins import empty_note

BLOCK_BYTES = 4 << 20
_BATCHES = 4
"""Rows and small files go in batches of this part of a block, which is as quick, and leaner."""

Segment: TypeAlias = Callable[[str], Treebank]
"""Cuts running text into sentences and words."""
Part: TypeAlias = Documents | Treebank
Located: TypeAlias = Literal["none", "rows", "texts", "all"]
"""Which blocks have `origins`: those of tables, also those of plain text, or also CoNLL."""


@dataclass
class Omissions:
    """What gave no words."""

    empty: int = 0
    """How many texts were empty or null."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The files that `skip_bad` left out, each with its fault."""


@dataclass
class Reader:
    options: Reading
    segmenter: Segmenter | None = None
    runner: Runner = field(default_factory=Runner)
    segment: Segment | None = None
    """The caller's own way to cut text, which knows nothing of documents."""
    comments: Literal["none", "sentences", "rows", "documents"] = "rows"
    """Sentences get none, or their id and text, or `newdoc` and `newpar` too: in tables, or all."""
    origins: Located = "none"
    lazy: bool = True
    """Whether most columns may never be looked at."""
    limited: bool = True
    """Whether a sentence over the limit is a fault."""
    apart: bool = False
    """Whether no block may hold more than one file."""
    omissions: Omissions = field(default_factory=Omissions, init=False)
    _sentences: int = field(default=0, init=False)
    _joiner: Joiner | None = field(default=None, init=False)

    def blocks(
        self, inputs: Sequence[Input | Treebank], progress: Progress | None = None
    ) -> Iterator[Treebank]:
        if len(inputs) > 1 and self.comments == "documents":
            self._joiner = Joiner()
        files = self._files(inputs, progress)
        for parts in files if self.apart else [chain.from_iterable(files)]:
            for batch in batches(parts, BLOCK_BYTES // _BATCHES + 1):
                block = self._cut(batch) if isinstance(batch, Documents) else self._join(batch)
                self._sentences += len(block)
                if len(block):
                    yield block
        if inputs and len(self.omissions.skipped) == len(inputs):
            first = next(iter(self.omissions.skipped.values()))
            raise DepbootError(f"No file could be read. {first}")
        for note in empty_note(self.omissions.empty):
            self.runner.listener.note(note)

    def _files(
        self, inputs: Sequence[Input | Treebank], progress: Progress | None
    ) -> Iterator[Iterable[Part]]:
        """The parts of each input."""
        files = [one for one in inputs if isinstance(one, Input)]
        options, skips = pick(ColumnReading, self.options), pick(Skipping, self.options)["skip_bad"]
        mixed = bool(options["id_column"]) and len({suffix_of(one.location) for one in files}) > 1
        note = self.runner.listener.note
        reader = FileReader(options, BLOCK_BYTES, note, self.lazy, len(inputs) > 1, mixed)
        for file in files:
            if file.size is None and not skips:
                file.require()
        done, total = 0, max(sum(one.size or 0 for one in files), 1)

        def report(before: int, size: int, fraction: float) -> None:
            if progress:
                progress((before + fraction * size) / total)

        for number, one in enumerate(inputs):
            if isinstance(one, Treebank):
                yield [one]
                continue
            advance = partial(report, done, one.size or 0)
            done += one.size or 0
            if number % 256 == 255:
                advance(0)
            try:
                if small := reader.small_text(one):
                    yield [self._checked(small)]
                    continue
                parts = self._parts(reader, one, advance)
                yield self._proven(parts, reader, one, advance) if skips else parts
            except (DepbootError, OSError) as error:
                if not skips:
                    raise
                self._skip(one, error)

    def _parts(self, reader: FileReader, input: Input, progress: Progress | None) -> Iterator[Part]:
        document = input.name
        for number, part in enumerate(map(self._checked, reader.parts(input, progress))):
            if isinstance(part, Treebank):
                if self._joiner and not number:
                    part = self._joiner.opened(part, input.name)
                if self.origins == "all":
                    part, document = with_documents(part, document)
            yield part

    def _proven(
        self, parts: Iterator[Part], reader: FileReader, input: Input, progress: Progress
    ) -> Iterable[Part]:
        """Meets any fault before the first part is passed on, so that a file is left out whole."""
        first = list(islice(parts, 2))
        if len(first) < 2 or input.size is None:
            return chain(first, parts)
        for _ in parts:
            progress(0)
        return self._parts(replace(reader, note=lambda message: None), input, progress)

    def _skip(self, input: Input, error: Exception) -> None:
        name = name_of(input.location)
        cause = f"{name}: {error.strerror}." if isinstance(error, OSError) else str(error)
        self.omissions.skipped[name] = cause
        self.runner.listener.note(f"Left out: {cause}")

    def _checked(self, part: Part) -> Part:
        """A sentence that is too long is refused here, where its file is still known."""
        if self.limited and isinstance(part, Treebank):
            part.within_limits()
        elif self.limited and self.options["tokenized"] and isinstance(part, Documents):
            most = 2 * limits.SENTENCE_WORDS
            lines = (line for text in part.texts if len(text) > most for line in text.split("\n"))
            if max(map(len, lines), default=0) > most:
                read_tokenized(part, None, None, spans=False).within_limits()
        return part

    def _join(self, block: Treebank) -> Treebank:
        return self._joiner.renamed(block, self._sentences + 1) if self._joiner else block

    def _cut(self, batch: Documents) -> Treebank:
        first_id, openings = self._sentences + 1, None
        if self.comments == "documents" or (self.comments == "rows" and not batch.line):
            openings = newdocs(batch.ids)
            if batch.start:
                openings[0] = NEWPAR * batch.new_paragraph
        located = self.origins in ("texts", "all") or (self.origins == "rows" and not batch.line)
        if self.options["tokenized"]:
            numbered = None if self.comments == "none" else first_id
            block = read_tokenized(batch, openings, numbered, spans=located)
        elif self.segment:
            text = "\n\n".join(filter(None, batch.texts))
            block = self.segment(text) if text else Treebank.from_words([])
            block = block.numbered_from(first_id) if self._sentences else block
            return replace(block, source=batch.source)
        else:
            block = segment_documents(
                *(batch.texts, batch.ids, openings, self.segmenter),
                presegmented=self.options["presegmented"],
                first_id=first_id,
                threads=self.runner.threads,
            )
        assert block.origins
        self.omissions.empty += block.origins.empty
        origins = block.origins.moved(batch.start, block.lengths) if located else None
        return replace(block, source=batch.source, origins=origins)
