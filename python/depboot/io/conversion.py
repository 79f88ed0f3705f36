"""`convert`: from one format to another."""

from collections.abc import Callable
from typing import Unpack

from depboot.files import Location, refuse_overwrite
from depboot.io.inputs import single
from depboot.io.reading import Located, Reader
from depboot.options.declare import takes
from depboot.options.reading import ColumnReading, Running, Writing, runner_of
from depboot.treebank import Treebank
from depboot.treebank.writing import write_blocks


class _Options(ColumnReading, Writing, Running): ...


@takes
def convert(
    input: Location,
    output: Location = None,
    *,
    edit: Callable[[Treebank], Treebank] | None = None,
    **options: Unpack[_Options],
) -> list[str]:
    """Rewrites a file in flat memory, and returns what the new format had no place for.

    Args:
        edit: Changes each block on its way, as `Classes.to_feats` does.
    """
    refuse_overwrite(output, input)
    runner = runner_of(options)
    listener = runner.listener
    notes: list[str] = []
    with (
        listener.task("Converting") as progress,
        write_blocks(output, options["to"], pos=options["pos"]) as writer,
    ):
        origins: Located = "all" if writer.is_table else "none"
        reader = Reader(options, runner=runner, origins=origins, lazy=False)
        for block in reader.blocks([single(input)], progress):
            writer.write(edit(block) if edit else block)
            notes = notes or block.notes
    for note in [*notes, *writer.notes]:
        listener.note(note)
    return writer.dropped
