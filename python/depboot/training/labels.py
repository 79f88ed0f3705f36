"""Cerisara's reduction of a large set of labels."""

import re

import numpy as np

from depboot._native import UNKNOWN, Corpus
from depboot.treebank import series

_FIRST_PART = re.compile(r".[^-:]*", re.DOTALL)


def first_part(label: str) -> str:
    return str(_FIRST_PART.findall(label)[0])


def reduce_labels(trees: Corpus, kept: int) -> Corpus:
    """Keeps the commonest labels, and cuts the others at their first hyphen or colon."""
    codes, labels = trees.column("deprel")
    counts = np.bincount(codes[codes != UNKNOWN], minlength=len(labels)).tolist()
    ranked = sorted((-count, label) for count, label in zip(counts, labels, strict=True))
    common = {label for _, label in ranked[:kept]}
    numbers: dict[str, int] = {}

    def number(label: str) -> int:
        reduced = label if label in common else first_part(label)
        return numbers.setdefault(reduced, len(numbers))

    new_codes = series.per_word((codes, labels), number, UNKNOWN, np.uint32)
    return trees.with_column("deprel", new_codes, list(numbers))
