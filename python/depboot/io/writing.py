"""Writing treebanks block by block, and converting between formats."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast, get_args

from depboot.errors import DepbootError
from depboot.formats import ConllFormat, Format, Pos, Side
from depboot.io import detection
from depboot.io.output import atomic_content, refuse_overwrite
from depboot.io.reading import Reader
from depboot.io.stream import Location, name_of
from depboot.progress import Runner
from depboot.treebank import Treebank
from depboot.treebank.render import converted, to_bytes


class BlockWriter:
    """Writes treebanks one after another, as one file."""

    def __init__(self, file: BinaryIO, suffix: str, format: ConllFormat | None, pos: Pos) -> None:
        self._file, self._suffix, self._format, self._pos = file, suffix, format, pos
        self._names: tuple[str, ...] | None = None
        self.dropped: list[str] = []
        """What the format had no place for, such as `MISC` or `comments`."""

    def write(self, block: Treebank) -> None:
        if not len(block):
            return
        self._format = self._format or self._format_for(block)
        block, lost = converted(block, self._format, self._pos)
        self.dropped += [name for name in lost if name not in self.dropped]
        self._file.write(to_bytes(block, header=block.layout.names != self._names))
        self._names = block.layout.names

    def _format_for(self, block: Treebank) -> ConllFormat:
        if self._suffix == detection.suffix_of(block.source):
            return block.layout.format
        if self._suffix == detection.ANY_CONLL and block.layout.format != "conll09":
            return "conllx"
        named = detection.SUFFIXES.get(self._suffix)
        return cast(ConllFormat, named if named in get_args(ConllFormat) else block.layout.format)

    @property
    def notes(self) -> list[str]:
        """A sentence for the user, if anything was dropped."""
        if not self.dropped:
            return []
        return [f"Left out, as {self._format} has no place for them: {', '.join(self.dropped)}."]


@contextmanager
def write_blocks(
    path: Location, format: ConllFormat | None = None, *, pos: Pos = "coarse"
) -> Iterator[BlockWriter]:
    """A file that appears whole or not at all; `None` and `-` are standard output.

    Without `format`, the name decides (`.gz` too), or else the blocks keep the format they have.
    """
    detection.check_format(format, get_args(ConllFormat))
    suffix = detection.suffix_of(path)
    if format is None and suffix in (*detection.TABLES, ".jsonl", ".ndjson", ".parquet"):
        raise DepbootError(
            f"{name_of(path)} would hold CoNLL, which is not what its name says. End the name in "
            ".conllu, or confirm the format with --to. In Python, a treebank's `words` is a table."
        )
    with atomic_content(path) as file:
        yield BlockWriter(file, suffix, format, pos)


def convert(
    input: Location,
    output: Location = None,
    *,
    to: ConllFormat | None = None,
    format: Format | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
    presegmented: bool = False,
    text_column: str = "text",
    pos: Pos = "coarse",
    columns: Side | None = None,
    edit: Callable[[Treebank], Treebank] | None = None,
    runner: Runner | None = None,
) -> list[str]:
    """Rewrites a file in flat memory, and returns what the new format had no place for.

    The format is `to`, or that of the output's name, or else the input's own; plain text becomes
    CoNLL-U. `pos` also says which tag is written to CoNLL-2009. `edit` changes each block on
    its way, as `Classes.to_feats` does. `read` describes the rest.
    """
    refuse_overwrite(output, input)
    listener = (runner or Runner()).listener
    reader = Reader(
        format, encoding, tokenized, presegmented, None, text_column, pos, columns, lazy=False
    )
    notes: list[str] = []
    with listener.task("Converting") as progress, write_blocks(output, to, pos=pos) as writer:
        for block in map(Treebank.within_limits, reader.blocks(input, progress)):
            writer.write(edit(block) if edit else block)
            notes = notes or block.notes
    for note in [*notes, *writer.notes]:
        listener.note(note)
    return writer.dropped
