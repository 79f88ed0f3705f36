"""Scores by label, and by groups of gold words."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from depboot._native import UNKNOWN
from depboot.scoring.metrics import Marks, Score, main_label, percent
from depboot.scoring.pairing import Numbering, Pairing, per_word
from depboot.treebank import Treebank
from depboot.treebank.series import Integers

Rows: TypeAlias = list[dict[str, str | int | float | None]]

_ARC_LENGTHS = (1, 2, 3, 7, 16)
_SENTENCE_LENGTHS = (1, 11, 21, 31, 41, 61)


def by_label(pairing: Pairing, arcs: Marks, full_labels: bool) -> Rows:
    """A word is correct if its head and its label are. The commonest label comes first."""
    labels = Numbering()
    gold, system = pairing.numbered("deprel", str if full_labels else main_label, labels)
    counts = [
        np.bincount(codes, minlength=len(labels)).tolist()
        for codes in (gold[arcs.correct], gold[arcs.gold], system[arcs.system])
    ]
    scores = {str(label): Score(*row) for label, *row in zip(labels, *counts, strict=True)}
    return [
        {
            "label": label,
            "gold": score.gold,
            "system": score.system,
            "correct": score.correct,
            "precision": score.precision,
            "recall": score.recall,
            "f1": score.f1,
        }
        for label, score in sorted(scores.items(), key=lambda item: (-item[1].gold, item[0]))
        if score.gold or score.system
    ]


def by_known(pairing: Pairing, marks: Mapping[str, Marks], train: Treebank) -> Rows:
    codes, forms = train.coded("form")
    seen = {forms[code] for code in np.flatnonzero(np.bincount(codes)).tolist()}
    groups = per_word(pairing.gold.coded("form"), lambda form: form not in seen)
    return _by_group(marks, groups, ("known", "unknown"))


def by_arc_length(gold: Treebank, marks: Mapping[str, Marks]) -> Rows:
    names = ["root", *_range_names(_ARC_LENGTHS)]
    groups = np.digitize(np.abs(gold.heads - gold.ids), _ARC_LENGTHS)
    groups[gold.heads == 0], groups[gold.heads == UNKNOWN] = 0, len(names)
    return _by_group(marks, groups, names)


def by_sentence_length(gold: Treebank, marks: Mapping[str, Marks]) -> Rows:
    groups = np.repeat(np.digitize(gold.lengths, _SENTENCE_LENGTHS) - 1, gold.lengths)
    return _by_group(marks, groups, _range_names(_SENTENCE_LENGTHS))


def _range_names(starts: Sequence[int]) -> list[str]:
    closed = [f"{low}-{high - 1}" if high > low + 1 else str(low) for low, high in pairwise(starts)]
    return [*closed, f"{starts[-1]}+"]


def _by_group(marks: Mapping[str, Marks], groups: Integers, names: Sequence[str]) -> Rows:
    counts = {
        metric: [
            np.bincount(groups[flags], minlength=len(names)).tolist()
            for flags in (marks[metric].correct, marks[metric].gold)
        ]
        for metric in ("UPOS", "UAS", "LAS")
    }
    sizes = np.bincount(groups[marks["LAS"].eligible], minlength=len(names)).tolist()
    return [
        {
            "group": name,
            "words": words,
            **{metric: percent(right[at], total[at]) for metric, (right, total) in counts.items()},
        }
        for at, name in enumerate(names)
        if (words := sizes[at])
    ]
