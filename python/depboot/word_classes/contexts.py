"""LDA's input: each word is a document, made of the contexts that it was seen in."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN, word_keys
from depboot.errors import DepbootError
from depboot.options.classes import LdaContext, LdaOptions
from depboot.treebank import Treebank, series

Numbers: TypeAlias = NDArray[np.int32]

_EDGE, _NOTHING = -1, -2
"""Stand for rows: the root or the sentence's edge, and a context that is left out."""
_CONFIDENCE = re.compile(r"(?:^|\|)Conf=([0-9]*\.?[0-9]+)(?:$|\|)")


@dataclass(frozen=True)
class Documents:
    words: list[str]
    counts: NDArray[np.intp]
    document_of_word: Numbers
    """Negative for a word that has no contexts."""
    documents: NDArray[np.uint32]
    """The document of each token."""
    terms: NDArray[np.uint32]


def documents(blocks: Iterable[Treebank], options: LdaOptions, min_count: int = 1) -> Documents:
    keys: dict[str, int] = {}
    tags: dict[str, int] = {}
    words, tagged, links = [], [], []
    rows = 0
    for block in blocks:
        codes, forms = block.coded("form")
        words.append(_numbered(word_keys(forms), keys)[codes])
        if options["backoff"]:
            tagged.append(_tags(block, tags))
        links.append(
            [np.where(to >= 0, to + rows, to).astype(np.int32) for to in _links(block, options)]
        )
        rows += block.word_count
    word = np.concatenate(words)
    counts = np.bincount(word, minlength=len(keys))
    # A unit is a word, or the tag that stands in for a rare one. One more stands for the edge.
    unit, unit_of_word, edge = word, np.arange(len(keys)), len(keys) + len(tags)
    if options["backoff"]:
        tag, rare = np.concatenate(tagged), counts < options["backoff"]
        unit = np.where(rare[word], len(keys) + tag, word)
        unit_of_word = np.where(rare, len(keys) + _commonest(word, tag, len(keys)), unit_of_word)
    unit_counts = np.bincount(unit, minlength=edge)
    is_document = unit_counts >= min_count
    is_term = np.append(is_document, True)
    is_term[np.argsort(-counts, kind="stable")[: options["stop_words"]]] = False

    owners, terms = [], []
    linked = [np.concatenate(side) for side in zip(*links, strict=True)]
    for kind, (owner, term) in enumerate(_pairs(unit, edge, linked, options["context"])):
        kept = is_document[owner] & is_term[term]
        owners.append(owner[kept])
        terms.append(term[kept] + kind * (edge + 1))
    if not sum(map(len, owners)):
        raise DepbootError("No contexts are left for LDA. Give more text, or filter less of it.")
    owner, term = np.concatenate(owners), np.concatenate(terms)
    document_of_unit = _compacted(owner, edge)
    return Documents(
        list(keys),
        counts,
        document_of_unit[unit_of_word],
        document_of_unit[owner].view(np.uint32),
        _compacted(term, 0)[term].view(np.uint32),
    )


def _numbered(values: list[str], numbers: dict[str, int]) -> Numbers:
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)


def _tags(block: Treebank, numbers: dict[str, int]) -> Numbers:
    for name in ("upos", "xpos"):
        codes, values = block.coded(name)
        if (codes != UNKNOWN).any():
            return _numbered([*values, "_"], numbers)[np.minimum(codes, len(values))]
    raise DepbootError(
        f"{block.source} has no tags for rare words to back off to. Give a model with --model."
    )


def _links(block: Treebank, options: LdaOptions) -> list[NDArray[np.int64]]:
    """The row of each word's left and right neighbour, or of its governor."""
    rows, ids = np.arange(block.word_count), block.ids
    if options["context"] == "neighbours":
        is_first = ids == 1
        return [
            np.where(is_first, _EDGE, rows - 1),
            np.where(np.roll(is_first, -1), _EDGE, rows + 1),
        ]
    heads = block.heads
    known = heads != UNKNOWN
    if not known.any():
        raise DepbootError(
            f"The context {options['context']!r} needs trees, and {block.source} has none. Give a "
            "model to parse it with (--model), or use --context neighbours."
        )
    if options["min_confidence"]:
        known &= _confidences(block, known) >= options["min_confidence"]
    return [np.select([~known, heads == 0], [_NOTHING, _EDGE], block.governors)]


def _confidences(block: Treebank, needed: NDArray[np.bool_]) -> NDArray[np.float64]:
    def confidence(misc: str) -> float:
        return float(match[1]) if (match := _CONFIDENCE.search(misc)) else np.nan

    confidences = series.per_word(block.coded("misc"), confidence, np.nan)
    if (missing := np.isnan(confidences) & needed).any():
        raise DepbootError(
            f"{block.locate(int(missing.argmax()))}: the word has no Conf in MISC to filter by. "
            "Parse the text with --confidence, or give a model with --model."
        )
    return confidences


def _pairs(
    unit: Numbers, edge: int, links: list[Numbers], context: LdaContext | None
) -> Iterator[tuple[Numbers, Numbers]]:
    """Units and their contexts, for each kind of context."""
    if context == "wide":
        (governor,) = links
        links = [governor, np.where(governor >= 0, governor[governor.clip(0)], _NOTHING)]
        yield unit[governor[governor >= 0]], unit[governor >= 0]
    unit_or_edge = np.append(unit, np.int32(edge))
    for rows in links:
        yield unit[rows != _NOTHING], unit_or_edge[rows[rows != _NOTHING]]


def _commonest(word: Numbers, tag: Numbers, words: int) -> NDArray[np.int64]:
    """The commonest tag of each word."""
    tags = int(tag.max()) + 1
    pairs, counts = np.unique(word.astype(np.int64) * tags + tag, return_counts=True)
    ordered = pairs[np.argsort(-counts, kind="stable")]
    found, first = np.unique(ordered // tags, return_index=True)
    commonest = np.zeros(words, np.int64)
    commonest[found] = ordered[first] % tags
    return commonest


def _compacted(values: Numbers, size: int) -> Numbers:
    """New numbers without gaps for the values that occur, and -1 for the others."""
    used = np.bincount(values, minlength=size) > 0
    return np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)
