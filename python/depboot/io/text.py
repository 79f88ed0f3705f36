"""Reading plain text: tokenised, or running text that a segmenter cuts into sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from depboot._native import Corpus
from depboot.files.stream import Chunk, decode, regroup
from depboot.segment import segment_text
from depboot.treebank import Treebank

Segment: TypeAlias = Callable[[str], Treebank]
"""Cuts running text into sentences and words."""

_SPACE = " \t\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_WORD = re.compile(r"\w")
_LAST_BLANK_LINE = re.compile(rb"(?s).*\n[ \t\r]*\n")
_LONGEST_PARAGRAPH = 4_000_000


def _clean(data: bytes, source: str, first_line: int) -> str:
    """Text with line feeds for line ends, and no byte order mark where files began."""
    text = decode(data, source, first_line)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "")


def read_tokenized(chunks: Iterable[Chunk], source: str, *, comments: bool) -> Iterator[Treebank]:
    count = 0
    for data, first_line in chunks:
        lines = [line.strip(_SPACE) for line in _clean(data, source, first_line).split("\n")]
        numbers = [number for number, line in enumerate(lines, first_line) if line]
        text = "\n".join(filter(None, lines))
        if not text:
            continue
        corpus = Corpus.from_lines(text)
        block = Treebank.from_corpus(
            corpus, comments=_comments(text, count + 1) if comments else ()
        )
        count += len(block)
        yield replace(block, lines=np.repeat(numbers, block.lengths), source=source)


def _comments(text: str, first_id: int) -> list[str]:
    if "  " in text or "\t" in text or "\f" in text:
        text = _SPACES.sub(" ", text)
    numbered = enumerate(text.split("\n"), first_id)
    return [f"# sent_id = {number}\n# text = {line}" for number, line in numbered]


def read_running(
    chunks: Iterable[Chunk], source: str, segment: Segment | None, *, presegmented: bool
) -> Iterator[Treebank]:
    count = 0
    chunks = chunks if presegmented else regroup(chunks, _last_paragraph_end)
    for text in _with_words(decode(data, source, first_line) for data, first_line in chunks):
        if segment is None:
            block = segment_text(text, presegmented=presegmented, first_id=count + 1)
        else:
            block = segment(text).numbered_from(count + 1) if count else segment(text)
        count += len(block)
        if len(block):
            yield replace(block, source=source)


def _with_words(texts: Iterable[str]) -> Iterator[str]:
    """Joins each text that may be mere spacing to a neighbour, whose tokens can record it."""
    held: list[str] = []
    has_word = False
    for text in texts:
        if _WORD.search(text):
            if has_word:
                yield "".join(held)
                held.clear()
            has_word = True
        held.append(text)
    if held:
        yield "".join(held)


def _last_paragraph_end(data: bytes) -> int:
    if match := _LAST_BLANK_LINE.match(data):
        return match.end()
    return len(data) if len(data) > _LONGEST_PARAGRAPH else 0
