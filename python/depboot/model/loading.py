"""`load`. It runs no code from the file."""

import io
from collections.abc import Iterable
from pathlib import Path

from depboot.errors import DepbootError
from depboot.files.stream import name_of, open_input
from depboot.model import format_1
from depboot.model.core import Model
from depboot.options.training import Encoder, PathLike
from depboot.parsers import KINDS, Parser
from depboot.parsers.archive import Parts, unpack


def load(
    path: PathLike, *, encoder: Encoder | None = None, parsers: Iterable[type[Parser]] = ()
) -> Model:
    """Opens a model file.

    Args:
        encoder: For a model that was trained with your own encoder object, that object.
        parsers: For an ensemble with parsers of your own, their classes.
    """
    if Path(path).is_dir():
        raise DepbootError(f"{path} is a folder. Name a model in it, such as model.depboot.")
    parts = Parts(kinds=KINDS | {kind.name: kind for kind in parsers}, encoder=encoder)
    with (
        open_input(path) as file,
        unpack(
            file if file.seekable() else io.BytesIO(file.read()), name_of(path), parts
        ) as stored,
    ):
        entry = stored["model"]
        return Model.restore(
            format_1.migrate(entry, parts) if stored["format"] == 1 else entry, parts
        )
