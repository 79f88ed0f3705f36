"""UDPipe's input formats."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from depboot.errors import DepbootError
from depboot.io.conll import read_conll
from depboot.segment import NEWPAR, newdocs, segment_documents
from depboot.serving.order import Order
from depboot.treebank import Treebank, series
from depboot.treebank.asides import Asides, Kind
from depboot.treebank.layout import HEADER
from depboot.treebank.table import ready

_SOURCE = "data"
_LINE_END = re.compile(r"\r*\n|\r")
_FIELDS = r"(?:\t[^\t\r\n#]++){9}"
_ROW = rf"(?:\d+-\d+{_FIELDS}\n)?\d+{_FIELDS}"
_PLAIN_CONLLU = re.compile(rf"(?:(?:#[^\r\n]*\n)*+{_ROW}(?:\n{_ROW})*+(?:\n\n++|\n?\Z))+")
"""Only comments, then words and multiword tokens, then a blank line."""


def stands_apart(order: Order, text: str) -> bool:
    """Whether a text must be read alone, as a stray line of it could reach its neighbours."""
    return order.input.name == "conllu" and (HEADER in text or not _PLAIN_CONLLU.fullmatch(text))


def read(order: Order, texts: Sequence[str], threads: int | None) -> tuple[Treebank, list[int]]:
    """The sentences of all texts, and how many each has."""
    if order.input.name == "conllu":
        return _conllu(texts)
    if order.input.name in ("horizontal", "vertical"):
        return _words(texts, order.input.name == "vertical")
    options = order.input.options
    treebank = segment_documents(
        texts,
        range(len(texts)),
        newdocs([None] * len(texts)),
        order.model.segmenter if order.input.name == "tokenizer" else None,
        presegmented="presegmented" in options,
        threads=threads,
    )
    assert treebank.origins
    counts = np.bincount(treebank.origins.documents, minlength=len(texts)).tolist()
    if "normalized_spaces" in options:
        treebank = _without_exact_spaces(treebank)
    if "ranges" in options:
        treebank = treebank.with_token_ranges()
    return replace(treebank, source=_SOURCE), counts


def _conllu(texts: Sequence[str]) -> tuple[Treebank, list[int]]:
    text = "\n\n".join(texts)
    chunks = [(f"{text}\n".encode(), 1)]
    try:
        blocks = read_conll(chunks, _SOURCE, "conllu", "coarse", None, lazy=False)
        treebank = Treebank.concat(blocks).within_limits()
    except DepbootError as error:
        if "\t" in text:
            raise
        raise DepbootError(
            "The data is not CoNLL-U, which is the default input. For running text, add the "
            "parameter 'tokenizer'."
        ) from error
    if treebank.lines is None or len(texts) == 1:
        return treebank, [len(treebank)]
    ends = np.cumsum([text.count("\n") + 2 for text in texts])
    owners = np.searchsorted(ends, treebank.lines[treebank.starts])
    return treebank, np.bincount(owners, minlength=len(texts)).tolist()


def _words(texts: Sequence[str], vertical: bool) -> tuple[Treebank, list[int]]:
    sentences: list[list[str]] = []
    comments, counts = [], []
    for text, opening in zip(texts, newdocs([None] * len(texts)), strict=True):
        lines, before = _LINE_END.split(text.replace("\ufeff", "")), len(sentences)
        for words in _columns(lines) if vertical else map(_row, lines):
            if words:
                sentences.append(words)
                comments.append(f"{opening}# sent_id = {len(sentences)}")
            opening = "" if words else opening or NEWPAR
        counts.append(len(sentences) - before)
    treebank = Treebank.from_words(sentences)
    asides = Asides.of(2 * treebank.starts, Kind.COMMENT, comments)
    return replace(treebank, asides=asides, source=_SOURCE), counts


def _row(line: str) -> list[str]:
    """A no-break space stands for a space inside a word."""
    words = list(filter(None, line.replace("\t", " ").split(" ")))
    if "\xa0" not in line:
        return words
    return list(filter(None, (word.replace("\xa0", " ").strip(" ") for word in words)))


def _columns(lines: list[str]) -> Iterator[list[str]]:
    """The words between blank lines. A further blank line gives none."""
    words: list[str] = []
    for line in [*lines, ""]:
        if word := line.strip(" \t").partition("\t")[0].rstrip(" "):
            words.append(word)
        else:
            yield words
            words = []


def _without_exact_spaces(treebank: Treebank) -> Treebank:
    """Of what a segmenter writes into MISC, only `SpaceAfter=No` is standard."""

    def standard(misc: str) -> str | None:
        return "SpaceAfter=No" if "SpaceAfter=No" in misc.split("|") else None

    texts, is_token = treebank.asides.texts.copy(), treebank.asides.kinds == Kind.MULTIWORD
    tokens = (line.rpartition("\t") for line in texts[is_token])
    texts[is_token] = [f"{fields}\t{standard(misc) or '_'}" for fields, _, misc in tokens]
    codes, values = treebank.coded("misc")
    misc = ready(series.decode(codes, list(map(standard, values))))
    return replace(treebank, columns={"misc": misc}, asides=replace(treebank.asides, texts=texts))
