"""The order of words on a line, in scripts that run from right to left and in mixed text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "0", "AN": "0"}
# A number goes with the word before it, and a mark only with words on both of its sides.
_AGAINST_THE_LINE = {True: re.compile(r"L(?:[L0.]*[L0])?"), False: re.compile(r"R(?:[R0.]*[R0])?")}


@lru_cache(1 << 14)
def _kinds(text: str) -> str:
    return "".join(_KINDS.get(unicodedata.bidirectional(letter), "") for letter in text)


def _kind(word: str) -> str:
    """`L` or `R` by its first letter; without any, `0` for a number and `.` for a mark."""
    kinds = _kinds(word)
    return (kinds.lstrip("0") or kinds or ".")[0]


def is_right_to_left(words: Sequence[str]) -> bool:
    kinds = "".join(map(_kinds, words))
    return kinds.count("R") > kinds.count("L")


def from_the_left(words: Sequence[str]) -> list[tuple[int, bool]]:
    """The words as they stand: the number of each, from 1, and whether it runs to the left.

    A phrase in another script keeps its own direction.
    """
    leftward = is_right_to_left(words)
    line = [(number, leftward) for number in range(1, len(words) + 1)]
    for run in _AGAINST_THE_LINE[leftward].finditer("".join(map(_kind, words))):
        line[run.start() : run.end()] = [
            (at, not leftward) for at in range(run.end(), run.start(), -1)
        ]
    return line[::-1] if leftward else line
