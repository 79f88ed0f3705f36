"""Telling the format of a file from its name or, where that says too little, its first lines."""

import codecs
import re
from functools import cache

from depboot.errors import DepbootError
from depboot.files.names import ANY_CONLL, JSON, SUFFIXES, TYPESET, suffix_of
from depboot.files.stream import BOM, Location, encoding_fault, fault, name_of
from depboot.formats import ConllFormat, Format
from depboot.options.reading import Reading
from depboot.treebank.layout import HEADER

_FIRST_ROW = re.compile(rb"^(?![ \t\r]*$|#|<).*", re.MULTILINE)
_WORD_ROW = re.compile(
    rb"[01](?:[-.]\d+)?(?:(?:\t[^\t]*){5}|(?: +\S+){5} +(?:\d+|_) +\S+ +_ +\S+\s*$)"
)
_ONLY_IN_CONLLU = re.compile(rb"^(?:#|\d+[-.]\d+\t|(?:[^\t\n]*\t){9}[^\t\n]*=)", re.MULTILINE)
_ONLY_IN_CONLLX = re.compile(rb"^(?:[^\t\n]*\t){8}\d+\t", re.MULTILINE)


def binary_format(location: Location, options: Reading) -> Format | None:
    """The format of a file that is not to be read as lines."""
    format = options["format"] or SUFFIXES.get(suffix_of(location))
    return format if format in ("parquet", "excel") else None


def names_rows(options: Reading) -> bool:
    """Whether the options say that the input is a table."""
    return options["id_column"] is not None or options["sheet"] is not None


def detect(location: Location, options: Reading, opening: bytes) -> Format:
    """The format of the file whose first lines are `opening`, unless `options` give it."""
    suffix = suffix_of(location)
    if suffix in TYPESET and options["format"] is None:
        raise DepbootError(f"{name_of(location)} is not plain text. Save it as that, in UTF-8.")
    if b"\0" in opening[:2] or opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise encoding_fault(name_of(location), 1)
    if options["format"] is not None:
        return options["format"]
    opening = opening[:100_000].removeprefix(BOM)
    named, seen = SUFFIXES.get(suffix), _conll_dialect(opening, suffix)
    if named == "text" and seen:
        raise fault(
            name_of(location),
            1,
            f"this is a CoNLL file, but its name says plain text. Rename it to end in .{seen} or "
            f"pass --format {seen}; to read it as plain text anyway, pass --format text.",
        )
    if named in ("csv", "tsv"):
        # A wide table whose first column is called # looks like CoNLL, but for its text column.
        return seen if seen and not _table_format(opening, options) else named
    if not seen and suffix == JSON:
        raise DepbootError(
            f"{name_of(location)} seems to be a table, and depboot reads JSON only with one object "
            "a line. If it has that, pass --format jsonl."
        )
    format = named or seen or ("conllx" if suffix == ANY_CONLL else "text")
    if format == "text" and b"\0" in opening[:16]:
        # An encoding such as latin-1 would take a picture or an archive for text.
        raise encoding_fault(name_of(location), 1, options["encoding"])
    if format == "text" and (table := _table_format(opening, options)):
        if names_rows(options) or options["text_column"] != "text":
            return table
        raise DepbootError(
            f"{name_of(location)} seems to be a table. Pass --format {table}; to read it as plain "
            "text anyway, pass --format text."
        )
    return format


def _table_format(opening: bytes, options: Reading) -> Format | None:
    """What the first line shows, if it names the text column among others."""
    header, json = _signs_of_table(options["text_column"])
    if json.match(opening):
        return "jsonl"
    found = header.match(opening)
    return None if not found else "tsv" if b"\t" in found[0] else "csv"


@cache
def _signs_of_table(column: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    name = re.escape(column.encode(errors="replace"))
    cell, other = rb'"?%s"?' % name, rb"[^,;\t\r\n]{0,60}+[,;\t]"
    header = rb"(?i)(?:(?:%s)+?%s[,;\t\r\n]|%s[,;\t]\S)" % (other, cell, cell)
    return re.compile(header), re.compile(rb'\{[^\n]*?"%s" *:[^\n]*\}\s*(?:\n|\Z)' % name)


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
