"""The MISC column: `key=value` items between bars."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from depboot.treebank import series
from depboot.treebank.series import Coded, Integers, pl

RANGE = "TokenRange="


def lacking(misc: Callable[[], "pl.Series"], key: str) -> Callable[[], "pl.Series"]:
    """`without`, to be worked out when asked for, unless the key is plainly absent."""
    if isinstance(misc, series.CodedColumn) and f"{key}=" not in "".join(misc.values):
        return misc
    return cache(partial(without, misc, key))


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


def with_token_ranges(misc: Coded, starts: Integers, ends: Integers, skip: Integers) -> "pl.Series":
    """Adds UDPipe's `TokenRange` to all rows but `skip`. No two are alike, so polars joins them."""
    codes, values = misc
    before = series.decode(
        np.minimum(codes, len(values)), [*(f"{value}|{RANGE}" for value in values), RANGE]
    )
    start, end = (pl.Series(numbers).cast(pl.String) for numbers in (starts, ends))
    ranged = before + start + series.strings([":"]) + end
    rows = np.arange(len(codes))
    rows[skip] = len(codes) + np.arange(len(skip))
    return series.take(series.chain([ranged, series.decode(codes[skip], values)]), rows)
