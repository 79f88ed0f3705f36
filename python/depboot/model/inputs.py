"""What a model is given to parse, and the mistakes in it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from depboot._native import Corpus
from depboot.columns import is_tagged
from depboot.errors import DepbootError
from depboot.options.declare import plain
from depboot.treebank import Treebank
from depboot.treebank.origins import Ids

Parsable: TypeAlias = Treebank | str | Sequence[str] | Sequence[Sequence[str]]

_LETTER = r"[^\W\d_]"
_MAY_BE_TEXT = re.compile(r"[\s。！？]")
_THREE_WORDS = re.compile(rf"{_LETTER}\S*\s+\S*{_LETTER}\S*\s+\S*{_LETTER}")
_SENTENCE = re.compile(
    rf"{_LETTER}\S*\s+(?:\S*{_LETTER}{{3}}\s?[.!?…]|.*[।؟])\W*$|{_LETTER}{{2}}[。！？]"
)


def from_lists(source: Sequence[str] | Sequence[Sequence[str]]) -> Treebank:
    """One sentence as a list of words, or a list of such lists."""
    if isinstance(source, os.PathLike):
        raise DepbootError("parse takes text or a treebank: open a file with depboot.read.")
    items: list[Any] = list(source)
    if not items or not isinstance(items[0], str):
        return Treebank.from_words(items)
    if _are_texts(list(map(str, items))):
        raise DepbootError(
            "parse takes a list of strings for the words of one sentence, but these seem to be "
            "texts. Use model.parse_texts(texts), or model.parse(text) for each. If they "
            "are words, use model.parse([words])."
        )
    return Treebank.from_words([items])


def _are_texts(items: list[str]) -> bool:
    """Words may hold spaces, as 10 000 and many Vietnamese ones do, but seldom end a sentence."""
    spaced = [item for item in items if _MAY_BE_TEXT.search(item)]
    sentences = sum(bool(_SENTENCE.search(item[-40:])) for item in spaced)
    phrases = sum(bool(_THREE_WORDS.search(item[:80])) for item in spaced)
    return 2 * sentences >= len(items) or 2 * phrases > len(items)


def texts_and_ids(texts: Iterable[str | None], ids: Iterable[Any] | None) -> tuple[list[str], Ids]:
    """Strings, with an empty one for each missing text, and an id for each."""
    for name, given in {"texts": texts, "ids": ids}.items():
        if isinstance(given, str | bytes | os.PathLike | Mapping) or hasattr(given, "columns"):
            raise DepbootError(
                f"parse_texts takes a list or one column as its {name}, not a "
                f"{type(given).__name__}. For files, use depboot.parse."
            )
    listed = _values(texts)
    if not set(map(type, listed)) <= {str}:
        listed = [_as_text(text, at) for at, text in enumerate(listed)]
    if ids is None:
        return listed, range(len(listed))
    names = cast(Ids, ids) if _is_polars(ids) else _values(ids)
    if len(names) != len(listed):
        raise DepbootError(f"There are {len(listed):,} texts, but {len(names):,} ids.")
    return listed, names


def _is_polars(column: object) -> bool:
    """Asks without importing it."""
    return type(column).__module__.startswith("polars")


def _values(column: Any) -> list[Any]:
    return list(column.to_list() if _is_polars(column) else plain(column))


def _as_text(text: object, at: int) -> str:
    # pandas has two more ways to say that a value is missing.
    if text is None or (not isinstance(text, str) and str(text) in ("nan", "<NA>")):
        return ""
    if not isinstance(text, str):
        raise DepbootError(f"Text {at:,} is of type {type(text).__name__}, and must be a string.")
    return text


def require_tags(treebank: Treebank, corpus: Corpus) -> None:
    """Refuses a sentence without any tag, which a parser that reads tags would get wrong."""
    untagged = treebank.starts[~np.logical_or.reduceat(is_tagged(corpus), treebank.starts)]
    if len(untagged):
        raise DepbootError(
            f"{treebank.locate(int(untagged[0]))}: this sentence has no tags, and --given-tags "
            "means that they come from the input. Tag it first, or train without --given-tags."
        )
