"""Words that break a rule which the rest of the treebank keeps."""

from collections.abc import Iterator

import numpy as np

from depboot._native import Rules
from depboot.annotation.words import Words, findings
from depboot.parsers import Source
from depboot.progress import Runner
from depboot.treebank.series import pl

_TOLERANCE = 0.1
"""Wider than a parser's, or one slip would be enough to undo a rule of a small treebank."""


def breaches(words: Words, runner: Runner) -> Iterator["pl.DataFrame"]:
    job = runner.unseen_job()
    rules = Rules.learn(job, [Source(words.corpus)], tolerance=_TOLERANCE)
    if found := rules.breaches(job, words.corpus):
        rows, _, _, seen, expected = map(np.array, zip(*found, strict=True))
        yield findings(
            "rule",
            "deprel",
            rows,
            0.02 * expected / np.maximum(seen, 1) ** 1.5,
            reasons=[
                f"{what}: {times:,.0f} in the treebank, where chance would give {chance:,.0f}"
                for _, _, what, times, chance in found
            ],
            others=[None if other == row else other for row, other, *_ in found],
        )
