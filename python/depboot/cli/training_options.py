"""The options of `train`, which `bootstrap` takes too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cyclopts import Parameter

from depboot.cli import options


@Parameter(name="*", group="Training")
@dataclass(frozen=True, kw_only=True)
class Training:
    """How to train.

    Args:
        parser: By default neural, the most accurate. Transition is the fastest.
        classes: Word classes, from depboot classes or a Brown paths file.
        vectors: Word vectors in the text format of word2vec or fastText.
        encoder: A pretrained encoder: a Hugging Face name or a folder. Needs the extra pretrained.
        given_tags: Read tags and lemmas from the input, instead of predicting them.
        label_first: Guess each word's label before parsing, as a feature.
        max_labels: Keep so many of the commonest labels, and cut the others to their first part.
        epochs: Passes over the treebank. By default the parser chooses.
    """

    parser: Literal["neural", "graph", "transition"] | None = None
    classes: Path | None = None
    vectors: Path | None = None
    encoder: str | None = None
    given_tags: bool = False
    label_first: bool = False
    max_labels: int | None = None
    epochs: int | None = None
    seed: options.Seed = 0
