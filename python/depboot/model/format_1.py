"""The migration from model format 1, which had one version for all its parts."""

from typing import Any

from depboot._native import Lemmatizer, Spelling, Tagger, migrate_neural_parser, migrate_segmenter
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
    parser = _parser(old, parts)
    spelling = _first_spelling(parser)
    return {
        "about": old["about"],
        "parser": parser,
        "lemmatizer": _part(old, "lemmatizer"),
        "segmenter": _segmenter(old, parts, parts.get(spelling, Spelling)),
        "confidence": old.get("confidence"),
        "learned": "",
        "spelling": spelling,
        "style": None,
    }


def _first_spelling(parser: Entry) -> Entry:
    return (
        _first_spelling(parser["members"][0]) if "members" in parser else dict(parser["spelling"])
    )


def _made(part: Any, parts: Parts) -> Entry | None:
    """A part that the file did not have."""
    parts.opened[file := f"migrated {len(parts.opened)}"] = part
    return None if part is None else {"part": part.PART, "file": file}


def _part(old: Entry, role: str) -> Entry | None:
    return {"part": _PARTS[old[role]["type"]], "file": old[role]["file"]} if role in old else None


def _segmenter(old: Entry, parts: Parts, spelling: Spelling) -> Entry | None:
    if "segmenter" not in old:
        return None
    try:
        return _made(migrate_segmenter(parts.files[old["segmenter"]["file"]], spelling), parts)
    except DepbootError as error:
        raise ValueError(f"its segmenter cannot be read: {error}") from error


def _parser(old: Entry, parts: Parts) -> Entry:
    if "members" in old:
        members, weights = zip(*old["members"], strict=True)
        return {
            "kind": "ensemble",
            "members": [_parser(m, parts) for m in members],
            "weights": weights,
        }
    entry: Entry = {role: _part(old, role) for role in ("tagger", "guesser", "classes")}
    if old["parser"]["type"] == "NeuralParser":
        # The network held its tagger.
        try:
            network, tagger = migrate_neural_parser(parts.files[old["parser"]["file"]])
        except DepbootError as error:
            raise ValueError(f"its parser cannot be read: {error}") from error
        entry |= {"kind": "neural", "parser": _made(network, parts), "tagger": _made(tagger, parts)}
        entry |= {"encoder": old.get("context"), "writes_guesses": False}
    else:
        entry |= {
            "kind": _PARTS[old["parser"]["type"]].partition("/")[0],
            "parser": _part(old, "parser"),
        }
    known = parts.get(_part(old, "lemmatizer"), Lemmatizer), parts.get(entry["tagger"], Tagger)
    return entry | {"spelling": _made(Spelling.of_format_1(*known), parts)}
