"""Keeping users' text as text in a terminal."""

import re
import sys
import unicodedata

# Control characters but the line feed, line separators, and marks that reorder what follows.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORDS = re.compile("[^ -~](?:[^0-9A-Za-z:>]*[^ -~])?")
"""A run of words that are not ASCII, and the marks between them."""


def printable(text: str) -> str:
    """Spells out the characters that a terminal would obey instead of showing."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def isolated(text: str) -> str:
    """`printable`, and if it holds right-to-left letters, unable to move what stands beside it."""
    text = printable(text)
    if text.isascii() or {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"


def fenced(line: str) -> str:
    """`isolated` for a line of ours that holds users' words, in which only they may turn."""
    return _WORDS.sub(lambda match: isolated(match[0]), line)


def tell(message: str) -> None:
    """Writes a plain message to standard error."""
    print(printable(message), file=sys.stderr, flush=True)
