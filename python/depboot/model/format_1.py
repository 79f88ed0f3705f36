"""The migration from model format 1, which had one version for all its parts."""

from depboot._native import Spelling, migrate_neural_parser, migrate_segmenter
from depboot.errors import DepbootError
from depboot.parsers.archive import Entry, Parts

_PARTS = {
    "GraphParser": "graph/1",
    "TransitionParser": "transition/1",
    "Tagger": "tagger/1",
    "LabelGuesser": "label-guesser/1",
    "Lemmatizer": "lemmatizer/1",
    "WordClasses": "classes/1",
}


def migrate(old: Entry, parts: Parts) -> Entry:
    return {
        "about": old["about"],
        "parser": _parser(old, parts),
        "lemmatizer": _part(old, "lemmatizer"),
        "segmenter": _segmenter(old, parts, Spelling.literal([])),
        "confidence": old.get("confidence"),
        "learned": "",
    }


def _part(old: Entry, role: str) -> Entry | None:
    return {"part": _PARTS[old[role]["type"]], "file": old[role]["file"]} if role in old else None


def _segmenter(old: Entry, parts: Parts, spelling: Spelling) -> Entry | None:
    if "segmenter" not in old:
        return None
    file = old["segmenter"]["file"]
    try:
        parts.opened[file] = segmenter = migrate_segmenter(parts.files[file], spelling)
    except DepbootError as error:
        raise ValueError(f"its segmenter cannot be read: {error}") from error
    return {"part": segmenter.PART, "file": file}


def _parser(old: Entry, parts: Parts) -> Entry:
    if "members" in old:
        members, weights = zip(*old["members"], strict=True)
        return {
            "kind": "ensemble",
            "members": [_parser(m, parts) for m in members],
            "weights": weights,
        }
    entry: Entry = {role: _part(old, role) for role in ("tagger", "guesser", "classes")}
    if old["parser"]["type"] != "NeuralParser":
        kind = _PARTS[old["parser"]["type"]].partition("/")[0]
        return entry | {"kind": kind, "parser": _part(old, "parser")}
    # The network held its tagger.
    try:
        opened = migrate_neural_parser(parts.files[file := old["parser"]["file"]])
    except DepbootError as error:
        raise ValueError(f"its parser cannot be read: {error}") from error
    for role, part in zip(("parser", "tagger"), opened, strict=True):
        parts.opened[f"{file} {role}"] = part
        entry[role] = None if part is None else {"part": part.PART, "file": f"{file} {role}"}
    return entry | {"kind": "neural", "encoder": old.get("context"), "writes_guesses": False}
