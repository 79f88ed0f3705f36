"""Files and streams, read as treebanks."""

from depboot.io.conversion import convert
from depboot.io.inputs import RawSource, listed
from depboot.io.raw import read_raw
from depboot.io.treebanks import Trees, as_treebank, read, read_blocks

__all__ = [
    "RawSource",
    "Trees",
    "as_treebank",
    "convert",
    "listed",
    "read",
    "read_blocks",
    "read_raw",
]
