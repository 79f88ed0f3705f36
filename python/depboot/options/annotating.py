"""The options of the tools for annotators: `show`, `suggest` and `audit`."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypeAlias, TypedDict

from depboot import limits
from depboot.options.declare import Option

DOUBTFUL = 0.7
"""Arcs with less confidence are marked."""
CHECKED = "Checked=Yes"
"""In MISC, this keeps a word out of an audit."""

_LENGTHS = (1, limits.SENTENCE_WORDS)

Kind: TypeAlias = Literal["arc", "label", "tag", "lemma", "feature", "phrase", "typo", "rule"]


class Showing(TypedDict, total=False):
    lemmas: Annotated[bool, Option(False, "Show each word's lemma.")]
    features: Annotated[bool, Option(False, "Show each word's features.")]
    doubtful_below: Annotated[
        float, Option(DOUBTFUL, "Mark the arcs whose Conf in MISC is lower; 0 marks none.", (0, 1))
    ]


class Suggesting(TypedDict, total=False):
    words: Annotated[int | None, Option(None, "A budget: at most so many words.", (1, 10**9))]
    min_length: Annotated[int, Option(1, "The fewest words of a sentence.", _LENGTHS)]
    # Anything longer is nearly always a fault of segmentation.
    max_length: Annotated[int, Option(100, "The most words of a sentence.", _LENGTHS)]


class Checking(TypedDict, total=False):
    kind: Annotated[
        Kind | Iterable[Kind],
        Option((), "Run only this check. May be given several times.", typed_as=list[Kind]),
    ]
