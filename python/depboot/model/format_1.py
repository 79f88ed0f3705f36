"""The migration from model format 1, which had one version for all its parts."""

from depboot._native import migrate_neural_parser
from depboot.errors import DepbootError
from depboot.parsers.archive import Entry, Parts

_PARTS = {
    "GraphParser": "graph/1",
    "TransitionParser": "transition/1",
    "Tagger": "tagger/1",
    "LabelGuesser": "label-guesser/1",
    "Lemmatizer": "lemmatizer/1",
    "Segmenter": "segmenter/1",
    "WordClasses": "classes/1",
}


def migrate(old: Entry, parts: Parts) -> Entry:
    return {
        "about": old["about"],
        "parser": _parser(old, parts),
        "lemmatizer": _part(old, "lemmatizer"),
        "segmenter": _part(old, "segmenter"),
        "confidence": old.get("confidence"),
        "learned": "",
    }


def _part(old: Entry, role: str) -> Entry | None:
    return {"part": _PARTS[old[role]["type"]], "file": old[role]["file"]} if role in old else None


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
