"""The MISC column: `key=value` items between bars."""

from collections.abc import Callable

import numpy as np

from depboot.treebank import series
from depboot.treebank.series import pl


def without(misc: Callable[[], "pl.Series"], key: str) -> "pl.Series":
    column, start = misc(), f"{key}="
    if not series.any_contains(column, start):
        return column

    def remove(value: str) -> str | None:
        return "|".join(item for item in value.split("|") if not item.startswith(start)) or None

    return series.map_values(column, remove)


def with_key(misc: Callable[[], "pl.Series"], key: str, values: "pl.Series") -> "pl.Series":
    old_codes, old = series.encode(without(misc, key))
    new_codes, new = series.encode(values.cast(pl.String))
    # Each distinct pair is joined once; one past the last value stands for none.
    befores, items = [*old, ""], [*(f"{key}={value}" for value in new), ""]
    pairs = np.minimum(old_codes, len(old)).astype(np.int64) * len(items)
    distinct, codes = np.unique(pairs + np.minimum(new_codes, len(new)), return_inverse=True)
    joined = [
        "|".join(filter(None, (befores[pair // len(items)], items[pair % len(items)]))) or None
        for pair in distinct.tolist()
    ]
    return series.decode(codes, joined)
