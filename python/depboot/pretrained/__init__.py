"""Pretrained encoders. PyTorch and `transformers` are imported only when one is run."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from depboot.errors import DepbootError

if TYPE_CHECKING:
    from depboot.pretrained.transformer import Transformer


@dataclass(frozen=True)
class PretrainedEncoder:
    """A frozen model from Hugging Face or a local folder, as a source of word vectors."""

    name: str
    layers: int | None = None
    """How many of its layers run; by default two thirds. The upper half of those is averaged."""

    def __post_init__(self) -> None:
        # A saved model must find the folder from any working directory.
        if Path(self.name).is_dir():
            object.__setattr__(self, "name", str(Path(self.name).resolve()))

    def __call__(self, sentences: list[list[str]]) -> list[NDArray[np.float32]]:
        return self.loaded().encode(sentences)

    def loaded(self) -> "Transformer":
        return _load(self.name, self.layers)


@lru_cache(maxsize=1)
def _load(name: str, layers: int | None) -> "Transformer":
    if not (find_spec("torch") and find_spec("transformers")):
        raise DepbootError(
            f"The encoder {name} needs PyTorch and transformers. Install depboot with its extra "
            "`pretrained`: in its source folder, run pip install '.[pretrained]'"
        )
    from depboot.pretrained.transformer import Transformer

    return Transformer(name, layers)
