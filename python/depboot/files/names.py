"""What the name of a file says of its format."""

from depboot.files.stream import Location, as_path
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
}
ANY_CONLL = ".conll"
"""In use for all of the CoNLL formats."""
TABLES = (".csv", ".json", ".ods", ".xls", ".xlsx")
"""Names that promise something other than CoNLL or prose."""


def suffix_of(location: Location) -> str:
    path = as_path(location)
    name = path.name.lower().removesuffix(".gz") if path else ""
    return name[name.rfind(".") :] if "." in name else ""
