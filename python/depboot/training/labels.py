"""Cerisara's work on labels: fewer of them, and labels as hints to the parser."""

import os
import re

import numpy as np

from depboot._native import UNKNOWN, Corpus
from depboot.errors import DepbootError
from depboot.model import Model

_FIRST_PART = re.compile(r".[^-:]*", re.DOTALL)


def reduce_labels(trees: Corpus, kept: int) -> Corpus:
    """Keeps the commonest labels, and cuts the others at their first hyphen or colon."""
    codes, labels = trees.column("deprel")
    counts = np.bincount(codes[codes != UNKNOWN], minlength=len(labels)).tolist()
    ranked = sorted((-count, label) for count, label in zip(counts, labels, strict=True))
    common = {label for _, label in ranked[:kept]}
    numbers: dict[str, int] = {}
    reduced = (label if label in common else _FIRST_PART.findall(label)[0] for label in labels)
    table = [*(numbers.setdefault(label, len(numbers)) for label in reduced), UNKNOWN]
    new_codes = np.array(table, np.uint32)[np.minimum(codes, len(labels))]
    return trees.with_column("deprel", new_codes, list(numbers))


def with_hints(corpus: Corpus, source: Corpus, column: str = "hint") -> Corpus:
    return corpus.with_column("hint", *source.column(column))


class Oracle(Model):
    """A parser that is told the gold labels, and so is good only for an experiment."""

    def readable(self, corpus: Corpus) -> Corpus:
        return with_hints(super().readable(corpus), corpus, "deprel")

    def save(self, path: str | os.PathLike[str]) -> None:
        raise DepbootError("An oracle reads gold labels, so it cannot parse new text or be saved.")
