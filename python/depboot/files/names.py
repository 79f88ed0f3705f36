"""What the name of a file says of its format."""

import os

from depboot.files.stream import Location
from depboot.formats import Format

SUFFIXES: dict[str, Format] = {
    ".conllu": "conllu",
    ".conllup": "conllup",
    ".cupt": "conllup",
    ".conllx": "conllx",
    ".conll06": "conllx",
    ".conll07": "conllx",
    ".conll09": "conll09",
    ".conll2009": "conll09",
    ".txt": "text",
    ".text": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "tsv",
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
}
ANY_CONLL = ".conll"
"""In use for all of the CoNLL formats."""
JSON = ".json"
"""It may hold anything, but neither CoNLL nor prose."""
TYPESET = (".doc", ".docx", ".epub", ".odt", ".pdf", ".rtf")
"""They hold prose, but not as plain text."""


def suffix_of(location: Location) -> str:
    # On strings, as this is asked of each of many thousands of files.
    name = os.fspath(location or "").rpartition(os.sep)[2].lower().removesuffix(".gz")
    return name[name.rfind(".") :] if "." in name else ""
