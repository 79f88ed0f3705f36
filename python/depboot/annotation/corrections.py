"""Telling whether suggested sentences have been corrected, so that no later round replaces them."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from depboot.annotation.annotated import Annotated, text_prints
from depboot.annotation.comments import name_and_value, named, texts_of, with_comments
from depboot.errors import DepbootError
from depboot.io import read
from depboot.treebank import Treebank
from depboot.treebank.layout import ANALYSIS

_SEAL = "parse_checksum"


def _checksums(trees: Treebank) -> list[str]:
    words = list(map("\t".join, zip(*map(trees.listed, ("form", *ANALYSIS)), strict=True)))
    spans = zip(trees.starts.tolist(), trees.lengths.tolist(), strict=True)
    return [f"{zlib.crc32(' '.join(words[at : at + n]).encode()):08x}" for at, n in spans]


def sealed(trees: Treebank) -> Treebank:
    """With a comment that no longer fits a sentence once its words or its analysis change."""
    comments = [
        [*(line for line in lines if name_and_value(line)[0] != _SEAL), f"# {_SEAL} = {checksum}"]
        for lines, checksum in zip(trees.comments, _checksums(trees), strict=True)
    ]
    return with_comments(trees, comments)


def protect(path: Path, kept: Sequence[Treebank], learned: bytes) -> None:
    """Raises if this file holds corrected suggestions that are neither `kept` nor learned."""
    try:
        trees = read(path)
    except DepbootError as error:
        # A correction may be half done, or saved as UTF-16.
        with path.open("rb") as file:
            if _SEAL.encode() not in file.read(1 << 16).replace(b"\0", b""):
                return
        raise DepbootError(
            f"{path} holds suggestions that were edited, so it is not replaced. Choose another "
            f"name for the output. {error}"
        ) from None
    comments = [named(lines) for lines in trees.comments]
    if not any(_SEAL in one for one in comments):
        return
    changed = [one.get(_SEAL) != now for one, now in zip(comments, _checksums(trees), strict=True)]
    safe = Annotated.of(kept, learned).includes(trees, text_prints(texts_of(trees, comments)))
    if count := np.count_nonzero(changed & ~safe):
        raise DepbootError(
            f"{path} holds corrections, in {count:,} of its sentences, which would be lost. Add it "
            "to your treebank and name that with --exclude, or choose another name for the output."
        )
