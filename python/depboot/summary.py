"""`info`: what a file holds."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from depboot._native import UNKNOWN
from depboot.formats import Format
from depboot.io import read
from depboot.io.detection import suffix_of
from depboot.treebank import Treebank
from depboot.treebank.asides import Kind
from depboot.treebank.trees import non_projective
from depboot.word_classes import Classes
from depboot.word_classes.file import is_class_file

Value: TypeAlias = str | int | float | None

_EXAMPLES = 8


@dataclass(frozen=True)
class Info:
    """Named facts, then tables by title, each a list of rows."""

    facts: dict[str, Value]
    tables: dict[str, list[dict[str, Value]]]
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**self.facts, **self.tables}


def _value_counts(treebank: Treebank, name: str) -> list[tuple[str, int]]:
    codes, values = treebank.coded(name)
    counts = np.bincount(codes[codes != UNKNOWN], minlength=len(values)).tolist()
    pairs = [pair for pair in zip(values, counts, strict=True) if pair[1]]
    return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))


def describe_treebank(treebank: Treebank) -> Info:
    heads, words = treebank.heads, treebank.word_count
    sentences = np.repeat(np.arange(len(treebank)), treebank.lengths)
    crossing = non_projective(treebank.ids, heads)
    counts = {
        name: _value_counts(treebank, name)
        for name in ("form", "lemma", "upos", "xpos", "feats", "deprel")
    }

    def sentences_with(flags: Any, least: int = 1) -> int:
        return int((np.bincount(sentences[flags]) >= least).sum())

    def shares(heading: str, name: str) -> list[dict[str, Value]]:
        return [
            {heading: value, "words": count, "percent": 100 * count / words}
            for value, count in counts[name]
        ]

    facts: dict[str, Value] = {
        "format": treebank.layout.format,
        "sentences": len(treebank),
        "words": words,
        "multiword_tokens": len(treebank.asides.only(Kind.MULTIWORD)),
        "empty_nodes": len(treebank.asides.only(Kind.EMPTY_NODE)),
        "mean_sentence_length": words / len(treebank) if words else None,
        "longest_sentence": int(treebank.lengths.max(initial=0)),
        "distinct_forms": len(counts["form"]),
        "distinct_lemmas": len(counts["lemma"]),
        "distinct_coarse_tags": len(counts["upos"]),
        "distinct_fine_tags": len(counts["xpos"]),
        "distinct_feature_sets": len(counts["feats"]),
        "distinct_labels": len(counts["deprel"]),
        "crossing_arcs": int(crossing.sum()),
        "sentences_with_crossing_arcs": sentences_with(crossing),
        "missing_heads": int((heads == UNKNOWN).sum()),
        "sentences_with_missing_heads": sentences_with(heads == UNKNOWN),
        "missing_labels": words - sum(count for _, count in counts["deprel"]),
        "sentences_with_several_roots": sentences_with(heads == 0, least=2),
    }
    tables = {"labels": shares("label", "deprel"), "tags": shares("tag", "upos")}
    return Info(facts, tables, tuple(treebank.notes))


def describe_classes(classes: Classes) -> Info:
    members = classes.members()
    rows: list[dict[str, Value]] = [
        {"class": name, "words": len(words), "commonest": " ".join(words[:_EXAMPLES])}
        for name, words in members.items()
    ]
    facts: dict[str, Value] = {
        "method": classes.method,
        "words": len(classes),
        "class_count": len(members),
    }
    return Info(facts, {"classes": rows})


def info(
    subject: Treebank | Classes | str | os.PathLike[str],
    *,
    format: Format | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
) -> Info:
    """Describes a treebank, a text or word classes. A file's content tells which it is."""
    if isinstance(subject, str | os.PathLike):
        # A pipe can be read only once, so only files are looked into first.
        can_look = format is None and Path(subject).is_file() and suffix_of(subject) != ".parquet"
        if can_look and is_class_file(subject, encoding):
            subject = Classes.load(subject, encoding=encoding)
        else:
            subject = read(subject, format=format, encoding=encoding, tokenized=tokenized)
    if isinstance(subject, Classes):
        return describe_classes(subject)
    return describe_treebank(subject)
