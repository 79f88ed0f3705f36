"""Files and streams, to and from treebanks."""

from depboot.formats import Format
from depboot.io.output import atomic, refuse_overwrite
from depboot.io.raw import RawSource, read_raw
from depboot.io.reading import read, read_blocks
from depboot.io.stream import Location
from depboot.io.text import Segment
from depboot.io.writing import BlockWriter, convert, write_blocks

__all__ = [
    "BlockWriter",
    "Format",
    "Location",
    "RawSource",
    "Segment",
    "atomic",
    "convert",
    "read",
    "read_blocks",
    "read_raw",
    "refuse_overwrite",
    "write_blocks",
]
