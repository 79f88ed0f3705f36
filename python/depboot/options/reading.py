"""The options for reading files, and those of any long work."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypeAlias, TypedDict

from depboot.formats import ColumnSide, Format, OutputFormat, Pos
from depboot.notebook import default_listener
from depboot.options.declare import Option
from depboot.progress import Runner

Keep: TypeAlias = Literal["tags", "heads"]


class Decoding(TypedDict, total=False):
    format: Annotated[Format | None, Option(None, "The input's format, where its name misleads.")]
    encoding: Annotated[str, Option("utf-8", "The input's encoding, such as utf-16 or cp1252.")]


class Reading(Decoding, total=False):
    tokenized: Annotated[
        bool, Option(False, "Plain text holds one sentence a line, with spaces between words.")
    ]
    presegmented: Annotated[
        bool, Option(False, "Plain text holds one sentence a line, as it was written.")
    ]
    text_column: Annotated[str, Option("text", "The column of a table that holds the texts.")]
    id_column: Annotated[
        str | None, Option(None, "The column that names each row. By default its number, from 0.")
    ]
    sheet: Annotated[
        str | None, Option(None, "A workbook's sheet. By default all that have the text column.")
    ]


class Skipping(TypedDict, total=False):
    skip_bad: Annotated[
        bool, Option(False, "Leave out and list the files that cannot be read, and go on.")
    ]


class RawReading(Reading, Skipping, total=False):
    """For raw text that is read beside treebanks."""

    raw_encoding: Annotated[
        str | None, Option(None, "The raw text's encoding, where it differs from --encoding.")
    ]


class ColumnReading(Reading, total=False):
    pos: Annotated[
        Pos, Option("coarse", "Whether the POS of CoNLL-2009 is UPOS (coarse) or XPOS (fine).")
    ]
    columns: Annotated[
        ColumnSide | None,
        Option(None, "Which columns of CoNLL-2009 to read. By default the gold, unless blank."),
    ]


class Writing(TypedDict, total=False):
    to: Annotated[
        OutputFormat | None,
        Option(None, "The format to write. By default that of the output's name, or the input's."),
    ]


class Keeping(TypedDict, total=False):
    keep: Annotated[
        Keep | Iterable[Keep],
        Option(
            (),
            "Hold the input's tags and lemmas, or its heads and labels, or both.",
            typed_as=list[Keep],
        ),
    ]


class Parsing(Keeping, Reading, Skipping, Writing, total=False):
    confidence: Annotated[
        bool,
        Option(False, "Add the probability that head and label are right: Conf, and a column."),
    ]
    offsets: Annotated[
        bool, Option(False, "Write TokenRange=start:end into MISC. A table always has offsets.")
    ]


class Seeding(TypedDict, total=False):
    seed: Annotated[int, Option(0, "The same seed gives the same result.", (0, 2**63 - 1))]


class Threading(TypedDict, total=False):
    threads: Annotated[int | None, Option(None, "How many to use. All by default.", (0, 1024))]


class Running(Threading, total=False):
    runner: Annotated[
        Runner | None, Option(None, "Receives progress and notes, and overrides `threads`.")
    ]


def runner_of(options: Running) -> Runner:
    return options["runner"] or Runner(options["threads"], default_listener())
