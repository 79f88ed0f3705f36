"""Text that is cut already: one sentence a line, with spaces between words."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from depboot._native import Corpus
from depboot.io.documents import Documents
from depboot.segment import NEWPAR
from depboot.treebank import Treebank
from depboot.treebank.origins import Origins
from depboot.treebank.series import Integers

_SPACE = " \t\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_BOM = "\ufeff"


def read_tokenized(
    batch: Documents, openings: Sequence[str] | None, first_id: int | None, *, spans: bool
) -> Treebank:
    """As `segment_documents`. Without `first_id`, the sentences get no comments."""
    texts = list(map(_clean, batch.texts))
    lines = [line.strip(_SPACE) for line in "\n".join(texts).split("\n")]
    filled = np.flatnonzero(np.fromiter(map(bool, lines), bool))
    later_lines = np.cumsum([text.count("\n") + 1 for text in texts[:-1]])
    documents = np.searchsorted(later_lines, filled, side="right")
    text = "\n".join(filter(None, lines))
    comments = _comments(text, first_id) if text and first_id else []
    starts_document = np.diff(documents, prepend=-1) > 0
    if comments and openings:
        for at in np.flatnonzero(starts_document | (np.diff(filled, prepend=0) > 1)).tolist():
            opening = openings[documents[at]] if starts_document[at] else NEWPAR
            comments[at] = opening + comments[at]
    block = Treebank.from_corpus(Corpus.from_lines(text), comments=comments)
    numbers = _spans(batch.texts, np.repeat(documents, block.lengths)) if spans else {}
    return replace(
        block,
        source=batch.source,
        lines=np.repeat(filled + batch.line, block.lengths) if batch.line else None,
        origins=Origins(batch.ids, documents, numbers, len(texts) - int(starts_document.sum())),
    )


def _clean(text: str) -> str:
    """Text with line feeds for line ends, and no byte order mark where files began."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace(_BOM, "")


def _comments(text: str, first_id: int) -> list[str]:
    if "  " in text or "\t" in text or "\f" in text:
        text = _SPACES.sub(" ", text)
    numbered = enumerate(text.split("\n"), first_id)
    return [f"# sent_id = {number}\n# text = {line}" for number, line in numbered]


def _spans(texts: list[str], documents: Integers) -> dict[str, Integers]:
    """Where each word starts and ends, given its document."""
    characters = np.frombuffer("\n".join(texts).encode("utf-32-le"), np.uint32)
    places = np.flatnonzero(characters != ord(_BOM))
    in_word = np.isin(characters[places], list(map(ord, f"{_SPACE}\n")), invert=True)
    edges = np.flatnonzero(np.diff(in_word, prepend=False, append=False))
    firsts = np.cumsum([0, *(len(text) + 1 for text in texts)])[documents]
    return {"start": places[edges[0::2]] - firsts, "end": places[edges[1::2] - 1] + 1 - firsts}
