"""A file of plain text as one document, in parts that can be cut into sentences separately."""

import re
from collections.abc import Iterable, Iterator

from depboot.files.stream import Chunk, decode, regroup
from depboot.io.documents import Documents

_WORD = re.compile(r"\w")
_LAST_BLANK_LINE = re.compile(rb"(?s).*\n[ \t\r]*\n")
_LONGEST_PARAGRAPH = 4_000_000
_SPACING = 200
"""So many characters on each side of a cut show whether it lies at a blank line."""


def parts_of(chunks: Iterable[Chunk], source: str, id: str, by_line: bool) -> Iterator[Documents]:
    """Each part ends with a paragraph, or with any line if each line is a sentence."""
    start, tail = 0, ""
    chunks = chunks if by_line else regroup(chunks, _last_paragraph_end)
    for text, line in _with_words((decode(data, source, line), line) for data, line in chunks):
        head = text[:_SPACING]
        gap = tail[len(tail.rstrip()) :] + head[: len(head) - len(head.lstrip())]
        yield Documents([text], [id], source, line, start, gap.count("\n") > 1)
        start, tail = start + len(text), text[-_SPACING:]


def _with_words(texts: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Joins each text that may be mere spacing to a neighbour, whose tokens can record it."""
    held: list[str] = []
    has_word, first_line = False, 1
    for text, line in texts:
        if _WORD.search(text):
            if has_word:
                yield "".join(held), first_line
                held, first_line = [], line
            has_word = True
        held.append(text)
    if held:
        yield "".join(held), first_line


def _last_paragraph_end(data: bytes) -> int:
    if match := _LAST_BLANK_LINE.match(data):
        return match.end()
    return len(data) if len(data) > _LONGEST_PARAGRAPH else 0
