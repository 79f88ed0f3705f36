"""The options of the tools for annotators: `show`, `suggest` and `audit`."""

from typing import Annotated, TypedDict

from depboot.options.declare import Option

DOUBTFUL = 0.7
"""Arcs with less confidence are marked."""


class Showing(TypedDict, total=False):
    lemmas: Annotated[bool, Option(False, "Show each word's lemma.")]
    features: Annotated[bool, Option(False, "Show each word's features.")]
    doubtful_below: Annotated[
        float, Option(DOUBTFUL, "Mark the arcs whose Conf in MISC is lower; 0 marks none.", (0, 1))
    ]
