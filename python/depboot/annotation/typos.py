"""Rare labels, tags and features that are a slip of the finger away from a common one."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from depboot.annotation.words import Numbers, Words, findings
from depboot.scoring.confusions import features
from depboot.treebank.series import pl

_RARE = 5
"""A value with more uses is meant."""
_LONGEST = 60


def typing_errors(words: Words) -> Iterator["pl.DataFrame"]:
    for column in ("deprel", "upos", "xpos", "feats"):
        yield from _check(words, column, words["deprel"] if column == "upos" else words.tags)


def _check(words: Words, column: str, company: Numbers) -> Iterator["pl.DataFrame"]:
    """`company` tells a slip from a rare value that is meant, which goes with other words."""
    values, texts = words.described(column, str)
    fields: dict[str, list[int]] = defaultdict(list)
    for code, text in enumerate(texts[1:], 1):
        for item in features(text).values() if column == "feats" else [text]:
            fields[item].append(code)
    sizes = np.bincount(values, minlength=len(texts))
    counts = {item: size for item, codes in fields.items() if (size := int(sizes[codes].sum()))}
    for rare, common, odds in _look_alikes(counts):
        rows = np.flatnonzero(np.isin(values, fields[rare]))
        theirs = company[np.isin(values, fields[common])]
        fit = np.array([(theirs == key).mean() for key in company[rows]])
        yield findings(
            "typo",
            column,
            rows,
            odds * (0.03 + np.minimum(5 * fit, 1)),
            proposed=[
                "|".join(common if item == rare else item for item in texts[value].split("|"))
                if column == "feats"
                else common
                for value in values[rows].tolist()
            ],
            reasons=[f"uses: {counts[rare]:,} of {rare}, {counts[common]:,} of {common}"]
            * len(rows),
        )


def _look_alikes(counts: Mapping[str, int]) -> Iterator[tuple[str, str, float]]:
    """Rare values, each with a commoner one, and the odds that this one was meant."""
    by_remains: dict[str, list[str]] = defaultdict(list)
    for value in counts:
        for remains in _shortened(value):
            by_remains[remains].append(value)
    near = {
        value: {other for remains in _shortened(value) for other in by_remains[remains]} - {value}
        for value in counts
    }
    # In a positional tag set, one letter is all that tells most tags apart.
    common = [value for value in counts if counts[value] > _RARE]
    crowded = Counter(any(counts[other] > _RARE for other in near[value]) for value in common)
    spacing = ((crowded[False] + 1) / (len(common) + 1)) ** 3
    for value, count in counts.items():
        meant = [
            (_likeness(value, other, count) * spacing * min(counts[other] / 10, 1), other)
            for other in near[value]
            if count <= _RARE and counts[other] > count
        ]
        if meant:
            odds, other = max(meant, key=lambda pair: (pair[0], counts[pair[1]], pair[1]))
            yield value, other, odds


def _shortened(value: str) -> set[str]:
    """Two values share one of these if a letter was added, lost, changed or moved."""
    plain = value.casefold().strip()[:_LONGEST]
    return {plain[:at] + plain[at + 1 :] for at in range(len(plain) + 1)} - {""}


def _likeness(rare: str, common: str, uses: int) -> float:
    """The odds that `common` was meant, by how the two are spelled."""
    if rare.casefold().strip() == common.casefold().strip():
        return 1000 / uses
    shared = os.path.commonprefix([rare, common])  # noqa: RUF071
    typed, meant = rare[len(shared) :], common[len(shared) :]
    if typed[:1].isdigit() and meant[:1].isdigit():
        return 0
    # Schemes tell names apart by the first letter (obj, iobj), and short ones by any (Abl, All).
    lead = len(re.split("[=:]", shared)[-1])
    if typed == meant[1::-1] + meant[2:]:
        odds = 300.0
    elif typed[1:] == meant or typed == meant[1:]:
        odds = 30 if lead else 0.4
    elif typed[1:] == meant[1:]:
        odds = 30 if lead and lead + len(typed) > 3 else 0.2
    else:
        odds = 0
    return odds / uses**3
