"""What a model is given to parse, and the mistakes in it."""

import os
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from depboot._native import Corpus
from depboot.columns import is_tagged
from depboot.errors import DepbootError
from depboot.treebank import Treebank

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
            'texts. Use model.parse("\\n\\n".join(texts)), or model.parse(text) for each. If they '
            "are words, use model.parse([words])."
        )
    return Treebank.from_words([items])


def _are_texts(items: list[str]) -> bool:
    """Words may hold spaces, as 10 000 and many Vietnamese ones do, but seldom end a sentence."""
    spaced = [item for item in items if _MAY_BE_TEXT.search(item)]
    sentences = sum(bool(_SENTENCE.search(item[-40:])) for item in spaced)
    phrases = sum(bool(_THREE_WORDS.search(item[:80])) for item in spaced)
    return 2 * sentences >= len(items) or 2 * phrases > len(items)


def require_tags(treebank: Treebank, corpus: Corpus) -> None:
    """Refuses a sentence without any tag, which a parser that reads tags would get wrong."""
    untagged = treebank.starts[~np.logical_or.reduceat(is_tagged(corpus), treebank.starts)]
    if len(untagged):
        raise DepbootError(
            f"{treebank.locate(int(untagged[0]))}: this sentence has no tags, and --given-tags "
            "means that they come from the input. Tag it first, or train without --given-tags."
        )
