"""Telling the format of a file from its name or, where that says too little, its first lines."""

import re

from depboot.errors import DepbootError
from depboot.files.names import ANY_CONLL, SUFFIXES, TABLES, suffix_of
from depboot.files.stream import BOM, Location, encoding_fault, fault, name_of
from depboot.formats import ConllFormat, Format
from depboot.treebank.layout import HEADER

_FIRST_ROW = re.compile(rb"^(?![ \t\r]*$|#|<).*", re.MULTILINE)
_WORD_ROW = re.compile(
    rb"[01](?:[-.]\d+)?(?:(?:\t[^\t]*){5}|(?: +\S+){5} +(?:\d+|_) +\S+ +_ +\S+\s*$)"
)
_ONLY_IN_CONLLU = re.compile(rb"^(?:#|\d+[-.]\d+\t|(?:[^\t\n]*\t){9}[^\t\n]*=)", re.MULTILINE)
_ONLY_IN_CONLLX = re.compile(rb"^(?:[^\t\n]*\t){8}\d+\t", re.MULTILINE)


def detect(location: Location, format: Format | None, opening: bytes) -> Format:
    """The format of the file whose first lines are `opening`, unless `format` gives it."""
    source, suffix = name_of(location), suffix_of(location)
    if b"\0" in opening[:2]:
        raise encoding_fault(source, 1)
    if format is not None:
        return format
    opening = opening[:100_000].removeprefix(BOM)
    named, seen = SUFFIXES.get(suffix), _conll_dialect(opening, suffix)
    if named == "text" and seen:
        raise fault(
            source,
            1,
            f"this is a CoNLL file, but its name says plain text. Rename it to end in .{seen} or "
            f"pass --format {seen}; to read it as plain text anyway, pass --format text.",
        )
    if not seen and suffix in (*TABLES, ".tsv"):
        raise DepbootError(
            f"{source} seems to be a table, and depboot reads those only as JSON Lines or Parquet. "
            "Save it as one of these, or say what it holds with --format (text, jsonl)."
        )
    return named or seen or ("conllx" if suffix == ANY_CONLL else "text")


def _conll_dialect(opening: bytes, suffix: str) -> ConllFormat | None:
    if opening.startswith(HEADER.encode()):
        return "conllu"
    row = _FIRST_ROW.search(opening)
    if not row or not _WORD_ROW.match(row[0]):
        return None
    width = row[0].rstrip().count(b"\t") + 1
    if width >= 12:
        return "conll09"
    # Ten columns that show no sign of either format read the same in both.
    either = width == 10 and suffix != ANY_CONLL and not _ONLY_IN_CONLLX.search(opening)
    return "conllu" if either or _ONLY_IN_CONLLU.search(opening) else "conllx"
