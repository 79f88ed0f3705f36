"""`info`: what a file holds."""

import os
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from depboot._native import UNKNOWN
from depboot.formats import Format
from depboot.io import read
from depboot.treebank import Treebank
from depboot.treebank.asides import Kind
from depboot.treebank.trees import non_projective

Value: TypeAlias = str | int | float | None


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


def info(
    subject: Treebank | str | os.PathLike[str],
    *,
    format: Format | None = None,
    encoding: str = "utf-8",
    tokenized: bool = False,
) -> Info:
    """Describes a treebank or a text: its size, labels, crossing arcs and missing heads."""
    if isinstance(subject, Treebank):
        return describe_treebank(subject)
    return describe_treebank(read(subject, format=format, encoding=encoding, tokenized=tokenized))
