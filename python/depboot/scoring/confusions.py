"""What a system writes in place of each gold label, tag and feature."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from depboot._native import UNKNOWN
from depboot.scoring.breakdowns import Rows
from depboot.scoring.metrics import main_label, percent
from depboot.scoring.pairing import Flags, Numbering, Pairing
from depboot.treebank.series import Integers

Parts = Callable[[str], dict[str, str]]
"""Cuts a field into the parts that are compared one by one, each under its name."""


def features(feats: str | None) -> dict[str, str]:
    """Each `Name=Value` under its name."""
    return {item.partition("=")[0]: item for item in (feats or "_").split("|") if item != "_"}


def confusions(pairing: Pairing, counted: Flags, full_labels: bool) -> dict[str, Rows]:
    """By column, commonest first, among the `counted` gold words that have that annotation."""
    columns: dict[str, Parts] = {
        "deprel": lambda label: {"": label if full_labels else main_label(label)},
        "upos": lambda tag: {"": tag},
        "xpos": lambda tag: {"": tag},
        "feats": features,
    }
    has = {name: pairing.gold.coded(name)[0] != UNKNOWN for name in columns}
    # A tagged word may rightly lack features.
    has["feats"] = (has["feats"] | has["upos"] | has["xpos"]) & has["feats"].any()
    return {
        name: _rows(pairing, name, parts, np.flatnonzero(counted & pairing.paired & has[name]))
        for name, parts in columns.items()
    }


def _pairs(pairing: Pairing, name: str, rows: Integers) -> Iterator[tuple[str, str, Integers]]:
    """Each pair of a gold value and a system value, with the gold words that have it."""
    numbers = Numbering()
    gold, system = pairing.numbered(name, str, numbers)
    values, pairs = (
        list(map(str, numbers)),
        gold[rows] * len(numbers) + system[pairing.partners[rows]],
    )
    order = np.argsort(pairs, kind="stable")
    distinct, starts = np.unique(pairs[order], return_index=True)
    for pair, words in zip(distinct.tolist(), np.split(rows[order], starts)[1:], strict=True):
        yield values[pair // len(values)], values[pair % len(values)], words


def _rows(pairing: Pairing, column: str, parts: Parts, rows: Integers) -> Rows:
    confused: dict[tuple[str, str], list[Integers]] = defaultdict(list)
    totals: dict[str, int] = defaultdict(int)
    for gold, system, words in _pairs(pairing, column, rows):
        ours, theirs = parts(gold), parts(system)
        for part in ours.values():
            totals[part] += len(words)
        for name in ours.keys() | theirs.keys():
            if ours.get(name) != theirs.get(name):
                confused[ours.get(name, "_"), theirs.get(name, "_")].append(words)
    codes, forms = pairing.gold.coded("form")

    def row(gold: str, system: str, words: Integers) -> dict[str, str | int | float | None]:
        seen, counts = np.unique(codes[words], return_counts=True)
        heads = {"head_right": int(pairing.same_head[words].sum())} if column == "deprel" else {}
        return {
            "gold": gold,
            "system": system,
            "words": len(words),
            "percent": percent(len(words), totals[gold]),
            **heads,
            # Last, as a right-to-left form would draw the numbers after it to its left.
            "example": min(forms[code] for code in seen[counts == counts.max()].tolist()),
        }

    joined = ((pair, np.concatenate(words)) for pair, words in confused.items())
    ranked = sorted(joined, key=lambda item: (-len(item[1]), item[0]))
    return [row(*pair, words) for pair, words in ranked]
