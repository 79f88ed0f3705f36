"""`token._.confidence` and `token._.words`, without making a `Token` for each word.

The values lie in `user_data` where spaCy itself would put them, so it copies and stores them.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

from spacy.tokens import Doc, Token


def register() -> None:
    """Not on import: spaCy imports every installed component, for those who use none too."""
    for name in "confidence", "words":
        if not Token.has_extension(name):
            Token.set_extension(name, default=None)


def set_confidence(doc: Doc, offsets: Iterable[int], values: Iterable[float]) -> None:
    """For the tokens that start at these characters."""
    keys = zip(repeat("._."), repeat("confidence"), offsets, repeat(None))
    doc.user_data.update(zip(keys, values, strict=True))


def set_words(doc: Doc, offset: int, forms: Iterable[str]) -> None:
    doc.user_data["._.", "words", offset, None] = [{"form": form} for form in forms]


def words_in(doc: Doc) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """The first character and the words of each token that has any listed."""
    for key, words in doc.user_data.items():
        if isinstance(key, tuple) and key[:2] == ("._.", "words") and key[3] is None:
            yield key[2], words
