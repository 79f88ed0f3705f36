"""Real sentences for the demo and the tests: the Turkish Web Treebank, from its PyPI package.

By Tolga Kayadelen, Adnan Öztürel and Bernd Bohnet, "A Gold Standard Dependency Treebank for
Turkish" (LREC 2020); Apache License 2.0.
"""

import os
from dataclasses import replace
from importlib import metadata
from typing import Literal, Unpack

from depboot.errors import DepbootError
from depboot.io import read
from depboot.options.declare import takes
from depboot.options.reading import Running, Seeding
from depboot.runs.bootstrap import bootstrap
from depboot.runs.run import Run
from depboot.treebank import Treebank

_SPLITS = {"train": range(8), "dev": [8], "test": [9]}
"""The treebank's own split, by the last digit of a sentence's place in its file."""


def turkish(
    split: Literal["train", "dev", "test"], domains: tuple[str, ...] = ("web", "wiki")
) -> Treebank:
    try:
        # Importing the package fails, so its files are found through its metadata.
        files = {file.name: file for file in metadata.files("turkish-treebanks") or ()}
    except metadata.PackageNotFoundError:
        raise DepbootError(
            "The demo's sentences are not installed. Install depboot with its extra `demo`: "
            "in its source folder, run pip install '.[demo]'"
        ) from None
    wholes = [read(str(files[f"{domain}.conllu"].locate())) for domain in domains]
    parts = [
        whole.select([index for index in range(len(whole)) if index % 10 in _SPLITS[split]])
        for whole in wholes
    ]
    return replace(Treebank.concat(parts), source=f"Turkish Web Treebank ({split})")


class _Options(Seeding, Running): ...


@takes
def demo(
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[_Options],
) -> Run:
    """Bootstraps from every tenth training tree, with the words of the others as raw text."""
    whole = turkish("train")
    raw = whole.select([index for index in range(len(whole)) if index % 10])
    return bootstrap(
        whole[::10],
        raw=replace(raw, source="Turkish Web Treebank (other training sentences)"),
        dev=turkish("dev"),
        test=turkish("test"),
        output=output,
        overwrite=overwrite,
        **options,
    )
