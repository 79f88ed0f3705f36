"""Pretrained encoders. PyTorch and `transformers` are imported only when one is run."""

import operator
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from depboot.errors import DepbootError

if TYPE_CHECKING:
    from depboot.pretrained.transformer import Transformer

_LEAST_KNOWN = 0.1
"""Foreign names give an encoder a few per cent of the words of a script that it cannot read."""
_LOADING = threading.Lock()


@dataclass(frozen=True)
class PretrainedEncoder:
    """A frozen model from Hugging Face or a local folder, as a source of word vectors."""

    name: str
    layers: int | None = None
    """How many of its layers run; by default two thirds. The upper half of those is averaged."""
    fingerprint: str | None = None
    """Of its weights and tokeniser, from `pinned`. Any others are then refused."""

    def __post_init__(self) -> None:
        # A saved model must find the folder from any working directory.
        folder = Path(self.name)
        name = folder.resolve() if folder.is_dir() else self.name
        object.__setattr__(self, "name", os.fspath(name))
        if self.layers is not None:
            object.__setattr__(self, "layers", operator.index(self.layers))
            if self.layers < 0:
                raise DepbootError(f"An encoder cannot run {self.layers} layers. Give at least 1.")

    def __call__(self, sentences: list[list[str]]) -> list[NDArray[np.float32]]:
        return self.loaded().encode(sentences)

    def pinned(self, forms: Sequence[str]) -> "PretrainedEncoder":
        """A copy with its fingerprint, unless it knows almost none of a treebank's word forms."""
        transformer = self.loaded()
        # Every encoder knows digits and punctuation.
        words = [form for form in forms if any(map(str.isalpha, form))]
        known = transformer.tokeniser.count_known(words)
        if known < _LEAST_KNOWN * len(words):
            raise DepbootError(
                f"The encoder {self.name} knows the pieces of only {known:,} of the treebank's "
                f"{len(words):,} distinct words. Choose one that covers this language and script."
            )
        return replace(self, fingerprint=transformer.fingerprint)

    def loaded(self) -> "Transformer":
        """The running encoder, checked against the fingerprint."""
        try:
            with _LOADING:
                transformer = _load(self.name, self.layers, _file_stamps(Path(self.name)))
        except BaseException as error:
            # The libraries raise every type for a damaged file, and a Rust panic is no Exception.
            if isinstance(error, Exception) or type(error).__name__ == "PanicException":
                raise DepbootError(f"Cannot load the encoder {self.name}: {_why(error)}") from error
            raise
        if self.fingerprint not in (None, found := transformer.fingerprint):
            same_weights = str(self.fingerprint).split("-")[0] == found.split("-")[0]
            changed = "tokeniser has" if same_weights else "weights have"
            raise DepbootError(
                f"The encoder {self.name} would give wrong parses: its {changed} changed since "
                "this model was trained. Restore the earlier encoder, or train the model again."
            )
        return transformer


def _file_stamps(folder: Path) -> frozenset[tuple[str, int, int]]:
    """Changes when a folder is saved again, so that a long-lived process loads it again."""
    files = {file.name: file.stat() for file in folder.glob("[!.]*") if file.is_file()}
    return frozenset((name, stat.st_size, stat.st_mtime_ns) for name, stat in files.items())


@lru_cache(maxsize=1)
def _load(name: str, layers: int | None, stamps: object) -> "Transformer":
    if not (find_spec("torch") and find_spec("transformers")):
        raise DepbootError(
            "It needs PyTorch and transformers. Install depboot with its extra "
            "`pretrained`: in its source folder, run pip install '.[pretrained]'"
        )
    from depboot.pretrained.transformer import Transformer

    return Transformer(name, layers)


def _why(error: BaseException) -> str:
    if isinstance(error, DepbootError):
        return str(error)
    cause = str(error).strip().partition("\n")[0].rstrip(". ")
    if not (cause and isinstance(error, OSError | ValueError | ImportError)):
        cause = f"{type(error).__name__}: {cause}"
    if isinstance(error, ImportError):
        return f"{cause}. Install what is missing, or choose another encoder."
    return (
        f"{cause}. It must be a Hugging Face name or a folder, of a text model that needs no code "
        "of its own, with its configuration, weights and tokeniser whole."
    )
