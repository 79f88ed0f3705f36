from pathlib import Path
from typing import Unpack

import depboot
from depboot.cli.options import Common, Output, command, start
from depboot.options.classes import ClassOptions
from depboot.options.reading import Reading, Skipping


class _Options(ClassOptions, Reading, Skipping, Common): ...


@command
def classes(
    raw: list[Path],
    /,
    *,
    output: Output = None,
    model: Path | None = None,
    **options: Unpack[_Options],
) -> None:
    """Sort the words of raw text into classes.

    Args:
        raw: Files or folders of text, tables or CoNLL.
        model: Splits running text, and tags and parses for LDA in place of the input's own trees.
    """
    runner, passed = start(options)
    from depboot.files import atomic_content, refuse_overwrite
    from depboot.files.folders import files_in

    refuse_overwrite(output, *(f for path in raw for f in files_in(path)), *filter(None, [model]))
    # Opened first, so that a bad name is found before the work.
    with atomic_content(output) as file:
        found = depboot.classes(raw, model=depboot.load(model) if model else None, **passed)
        file.write(found.file_content())
    runner.listener.note(f"Sorted {len(found):,} words into {len(found.members()):,} classes.")
