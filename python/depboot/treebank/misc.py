"""The MISC column: `key=value` items between bars."""

from collections.abc import Callable
from functools import cache

import numpy as np

from depboot._native import UNKNOWN
from depboot.treebank import series
from depboot.treebank.series import Coded, CodedColumn, Integers, pl

RANGE = "TokenRange="


def without(misc: Callable[[], "pl.Series"], key: str) -> Callable[[], "pl.Series"]:
    """Worked out when asked for, unless the key is plainly absent."""
    start = f"{key}="
    if isinstance(misc, CodedColumn) and start not in "".join(misc.values):
        return misc

    def remove(value: str) -> str | None:
        return "|".join(item for item in value.split("|") if not item.startswith(start)) or None

    @cache
    def rest() -> "pl.Series":
        column = misc()
        return series.map_values(column, remove) if series.any_contains(column, start) else column

    return rest


def with_key(misc: Callable[[], "pl.Series"], key: str, values: Coded) -> CodedColumn:
    (old_codes, old), (new_codes, new) = series.as_coded(without(misc, key)), values
    # Each distinct pair is joined once; one past the last value stands for none.
    befores, items = [*old, ""], [*new, None]
    pairs = np.minimum(old_codes, len(old)).astype(np.int64) * len(items)
    distinct, codes = np.unique(pairs + np.minimum(new_codes, len(new)), return_inverse=True)
    joined = []
    for before, item in (divmod(pair, len(items)) for pair in distinct.tolist()):
        added = "" if items[item] is None else f"{key}={items[item]}"
        joined.append("|".join(filter(None, (befores[before], added))))
    is_blank = np.array([not value for value in joined], bool)
    return CodedColumn(np.where(is_blank[codes], UNKNOWN, codes).astype(np.uint32), joined)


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
