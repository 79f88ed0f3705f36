"""`info`: what a file holds."""

import os
from dataclasses import dataclass
from typing import Any, TypeAlias, Unpack

import numpy as np

from depboot._native import UNKNOWN
from depboot.files.names import suffix_of
from depboot.files.stream import Drained, Location, as_path, open_input
from depboot.io import read
from depboot.io.detection import binary_format
from depboot.model import Model, load
from depboot.options.declare import takes
from depboot.options.reading import Reading
from depboot.parsers.archive import Parts, starts_like_a_model
from depboot.scoring.interval import span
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


def describe_model(model: Model) -> Info:
    parts = Parts()
    stored = model.store(parts)
    about, parser = stored["about"], stored["parser"]
    encoder, intervals = parser.get("encoder"), about.get("dev_intervals", {})
    facts: dict[str, Value] = {
        "parser": model.kind,
        "tags": "read from the input" if model.given_tags else "predicted",
        "confidence": "calibrated on dev" if model.confidence else "not calibrated",
        "encoder": encoder and (encoder["encoder"] or {"name": "a Python object"})["name"],
        **{name: about.get(name) for name in ("taught_words", "related_words", "seed", "version")},
    }
    members = zip(parser.get("members", ()), parser.get("weights", ()), strict=True)
    tables: dict[str, list[dict[str, Value]]] = {
        "parts": [
            {"part": role, "bytes": len(parts.files[entry["file"]])}
            for role, entry in (parser | stored | {"parser": parser.get("parser")}).items()
            if isinstance(entry, dict) and "part" in entry
        ],
        "members": [{"member": member["kind"], "weight": weight} for member, weight in members],
        "data": [
            {"data": role, **{name: about[role][name] for name in ("source", "sentences", "words")}}
            for role in ("train", "dev")
            if role in about
        ],
        "dev_scores": [
            {"score_on_dev": name, "percent": score, "interval": span(intervals.get(name))}
            for name, score in about.get("dev_scores", {}).items()
        ],
    }
    held_out = about.get("dev", {}).get("held_out")
    note = "Dev was held out from the treebank, and the model learned from it after being scored."
    if "folds" in about.get("dev", {}):
        note = "The scores on dev are from cross-validation of the treebank."
    return Info(facts, tables, (note,) if held_out else ())


def _is_model_file(path: Location) -> bool:
    with open_input(path) as file:
        return starts_like_a_model(file) or suffix_of(path) == ".depboot"


@takes
def info(
    subject: Treebank | Model | Classes | str | os.PathLike[str], **options: Unpack[Reading]
) -> Info:
    """Describes a treebank, a text, a model or word classes. A file's content tells which it is."""
    if isinstance(subject, str | os.PathLike):
        encoding = options["encoding"]
        can_look = options["format"] is None and not binary_format(subject, options)
        if can_look and not ((path := as_path(subject)) and path.is_file()):
            with open_input(subject) as pipe:
                subject = Drained(os.fspath(subject), pipe.read())
        if can_look and _is_model_file(subject):
            subject = load(subject)
        elif can_look and is_class_file(subject, encoding):
            subject = Classes.load(subject, encoding=encoding)
        else:
            subject = read(subject, **options)
    if isinstance(subject, Model):
        return describe_model(subject)
    if isinstance(subject, Classes):
        return describe_classes(subject)
    return describe_treebank(subject)
