"""Raw text from any mix of files, folders and treebanks."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from depboot.errors import DepbootError
from depboot.formats import Format
from depboot.io.reading import Reader
from depboot.io.stream import Progress, as_path
from depboot.io.text import Segment
from depboot.treebank import Treebank

RawSource: TypeAlias = str | os.PathLike[str] | Treebank


def files_in(folder: Path) -> list[Path]:
    """The files of a folder and its subfolders, in order of name, without hidden ones."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise DepbootError(f"The folder {folder} holds no files.")
    return files


def read_raw(
    sources: RawSource | Iterable[RawSource],
    *,
    tokenized: bool = False,
    presegmented: bool = False,
    segment: Segment | None = None,
    text_column: str = "text",
    encoding: str = "utf-8",
    format: Format | None = None,
    progress: Progress | None = None,
    annotated: bool = False,
) -> Iterator[Treebank]:
    """Blocks of word forms, bare unless `annotated`. The caller drops over-long sentences."""
    reader = Reader(
        format, encoding, tokenized, presegmented, segment, text_column, comments=annotated
    )
    inputs: list[Path | Treebank | None] = []
    for source in [sources] if isinstance(sources, str | os.PathLike | Treebank) else sources:
        item = source if isinstance(source, Treebank) else as_path(source)
        inputs += files_in(item) if isinstance(item, Path) and item.is_dir() else [item]
    # This also finds a missing file before any work is done.
    sizes = [item.stat().st_size if isinstance(item, Path) else 0 for item in inputs]
    done, total = 0, max(sum(sizes), 1)

    def report(before: int, size: int, fraction: float) -> None:
        if progress:
            progress((before + fraction * size) / total)

    for item, size in zip(inputs, sizes, strict=True):
        advance = partial(report, done, size)
        for block in [item] if isinstance(item, Treebank) else reader.blocks(item, advance):
            if annotated:
                yield block
            else:
                yield replace(Treebank.from_corpus(block.to_corpus(())), source=block.source)
        done += size
