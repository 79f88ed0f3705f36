"""The files that `train` and `bootstrap` both read."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import depboot
from depboot.cli.options import read_treebank
from depboot.progress import Runner

if TYPE_CHECKING:
    from depboot.treebank import Treebank

Related = Annotated[
    list[Path] | None,
    Parameter(
        help="A treebank of another language, domain or scheme to learn from as well. Give it "
        "once for each."
    ),
]


def file_or_folder(path: Path, options: Mapping[str, Any], runner: Runner) -> "Treebank | Path":
    return path if path.is_dir() else read_treebank(path, options, runner)


def with_lexicon(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with the lexicon read in the treebank's encoding."""
    path = options["lexicon"]
    return {**options, "lexicon": path and depboot.read_lexicon(path, encoding=options["encoding"])}
