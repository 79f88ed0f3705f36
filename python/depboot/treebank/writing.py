"""Writing treebanks block by block."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO, cast, get_args

from depboot.errors import DepbootError
from depboot.files import Location, atomic_content, names
from depboot.files.output import scratch_folder
from depboot.files.stream import name_of
from depboot.formats import ConllFormat, OutputFormat, Pos, TableFormat
from depboot.options.declare import require_choice
from depboot.treebank.render import converted, to_bytes
from depboot.treebank.table import WordTable
from depboot.treebank.word_table import TableWriter


class BlockWriter:
    """Writes treebanks one after another, as one CoNLL file."""

    is_table = False

    def __init__(self, file: BinaryIO, suffix: str, format: ConllFormat | None, pos: Pos) -> None:
        self._file, self._suffix, self._format, self._pos = file, suffix, format, pos
        self._names: tuple[str, ...] | None = None
        self.dropped: list[str] = []
        """What the format had no place for, such as `MISC` or `comments`."""

    def write(self, block: WordTable) -> None:
        if not len(block):
            return
        self._format = self._format or self._format_for(block)
        block, lost = converted(block, self._format, self._pos)
        self.dropped += [name for name in lost if name not in self.dropped]
        self._file.write(to_bytes(block, header=block.layout.names != self._names))
        self._names = block.layout.names

    def _format_for(self, block: WordTable) -> ConllFormat:
        if self._suffix == names.suffix_of(block.source):
            return block.layout.format
        if self._suffix == names.ANY_CONLL and block.layout.format != "conll09":
            return "conllx"
        named = names.SUFFIXES.get(self._suffix)
        return cast(ConllFormat, named if named in get_args(ConllFormat) else block.layout.format)

    @property
    def notes(self) -> list[str]:
        """A sentence for the user, if anything was dropped."""
        if not self.dropped:
            return []
        return [f"Left out, as {self._format} has no place for them: {', '.join(self.dropped)}."]


@contextmanager
def write_blocks(
    path: Location, format: OutputFormat | None = None, *, pos: Pos = "coarse"
) -> Iterator[BlockWriter | TableWriter]:
    """A file that appears whole or not at all; `None` and `-` are standard output.

    Without `format`, the name decides (`.gz` too), or else the blocks keep the format they have.
    """
    if format is not None:
        require_choice("format", format, get_args(OutputFormat))
    suffix = names.suffix_of(path)
    named = format or names.SUFFIXES.get(suffix)
    if format is None and (named == "excel" or suffix == names.JSON):
        raise DepbootError(
            f"depboot does not write the format that the name {name_of(path)} promises. End it in "
            ".conllu, .parquet, .csv, .tsv or .jsonl, or confirm one of these formats with --to."
        )
    with atomic_content(path) as file:
        if named not in get_args(TableFormat):
            yield BlockWriter(file, suffix, cast(ConllFormat | None, format), pos)
            return
        writer = TableWriter(file, cast(TableFormat, named), scratch_folder(path))
        with closing(writer):
            yield writer
            writer.finish()
