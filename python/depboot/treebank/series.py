"""Columns of strings in polars, to and from bytes and integer codes.

The thread pool of polars does not survive a fork: in the child, most expressions, CSV calls and
pickles hang. Plain `Series` kernels (cast, gather, filter, comparison) do not use the pool, so
treebanks keep to those, and the few steps that need it do without in a forked child.
"""

import functools
import importlib
import io
import os
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from depboot._native import UNKNOWN

if TYPE_CHECKING:
    import polars as pl
else:

    class _Polars:
        """Imports polars on first use: that takes longer than parsing a page of text."""

        def __getattr__(self, name):
            return getattr(_import_polars(), name)

    @functools.cache
    def _import_polars():
        polars = importlib.import_module("polars")
        # Its handler for Ctrl-C resumes a wait, as for standard input, instead of ending it.
        if hasattr(signal, "siginterrupt"):
            signal.siginterrupt(signal.SIGINT, True)
        return polars

    pl = _Polars()

__all__ = ["pl"]

Integers: TypeAlias = NDArray[np.integer[Any]]
Coded: TypeAlias = tuple[NDArray[np.uint32], list[str]]
"""For each word, an index into the list of values, or `UNKNOWN`."""

_pool_is_lost = False


def _after_fork() -> None:
    global _pool_is_lost
    _pool_is_lost = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def can_use_pool() -> bool:
    return not _pool_is_lost


@dataclass(frozen=True)
class CodedColumn:
    """A column that is still `Coded`, and needs no polars until it is called for its strings."""

    codes: NDArray[np.uint32]
    values: list[str]

    def __call__(self) -> "pl.Series":
        return decode(self.codes, self.values)


def strings(values: Sequence[str | None]) -> "pl.Series":
    return pl.Series(values, dtype=pl.String)


def blank(length: int) -> "pl.Series":
    return strings([None]).new_from_index(0, length)


def take(column: "pl.Series", rows: Integers) -> "pl.Series":
    return column.gather(pl.Series(rows.astype(np.uint32, copy=False)))


def chain(parts: Sequence["pl.Series"]) -> "pl.Series":
    joined = parts[0].clone()
    for part in parts[1:]:
        joined.append(part)
    return joined


def equal(first: "pl.Series", second: "pl.Series") -> NDArray[np.bool_]:
    """Row by row; null equals null."""
    return first.eq_missing(second).to_numpy()


def to_numbers(column: "pl.Series") -> NDArray[np.uint32]:
    """Whole numbers, with `UNKNOWN` for anything else."""
    numbers = column.cast(pl.UInt32, strict=False)
    if not numbers.null_count():
        return numbers.to_numpy()
    # Missing values arrive as NaN, which `fmin` passes over.
    return np.asarray(np.fmin(numbers.to_numpy(), UNKNOWN), np.uint32)


def from_numbers(numbers: Integers) -> "pl.Series":
    """Signed integers, among which `UNKNOWN` overflows to null."""
    return pl.Series(numbers).cast(pl.Int32, strict=False)


def encode(column: "pl.Series") -> Coded:
    """Numbers the values in the order in which they first occur."""
    codes = to_numbers(column.rechunk().cast(pl.Categorical(pl.Categories.random())).to_physical())
    # A value is new where the highest code so far rises. `UNKNOWN` wraps around to zero.
    highest = np.maximum.accumulate(codes + np.uint32(1))
    firsts = np.searchsorted(highest, np.arange(1, highest.max(initial=0) + 1, dtype=np.uint32))
    return codes, take(column, firsts).to_list()


def as_coded(column: Callable[[], "pl.Series"]) -> Coded:
    return (column.codes, column.values) if isinstance(column, CodedColumn) else encode(column())


def decode(codes: Integers, values: Sequence[str | None]) -> "pl.Series":
    return take(strings([*values, None]), np.minimum(codes, len(values)))


def per_word(
    column: Coded, describe: Callable[[str], Any], missing: Any, kind: DTypeLike | None = None
) -> NDArray[Any]:
    """Describes each distinct value once."""
    codes, values = column
    return np.array([*map(describe, values), missing], kind)[np.minimum(codes, len(values))]


def map_values(column: "pl.Series", change: Callable[[str], str | None]) -> "pl.Series":
    """Calls `change` once for each distinct value."""
    codes, values = encode(column)
    return decode(codes, [change(value) for value in values])


def any_contains(column: "pl.Series", text: str) -> bool:
    if _pool_is_lost:
        return any(text in value for value in encode(column)[1])
    return column.str.contains(text, literal=True).any()


def split_fields(data: bytes, width: int, wanted: Mapping[str, int]) -> dict[str, "pl.Series"]:
    """The `wanted` fields of every line, by position. `_` is null, except as a form.

    Comments, blank lines and missing fields give rows too, so that rows are numbered as lines.
    """
    # polars would drop a carriage return at the end of a field.
    if _pool_is_lost or b"\r" in data:
        rows = [line.split("\t") + [""] * width for line in data.decode().split("\n")[:-1]]
        return {
            name: strings([None if row[at] == "_" and name != "form" else row[at] for row in rows])
            for name, at in wanted.items()
        }
    # The header also keeps polars from taking the first bytes for a sign of compression.
    header = "\t".join(map(str, range(width))).encode() + b"\n"
    table = pl.scan_csv(
        header + data,
        separator="\t",
        quote_char=None,
        infer_schema=False,
        empty_string_is_null=False,
        truncate_ragged_lines=True,
        null_values={str(at): "_" for name, at in wanted.items() if name != "form"},
    )
    selected = table.select(pl.col(str(at)).alias(name) for name, at in wanted.items())
    return selected.collect().to_dict()


def join_fields(columns: Sequence["pl.Series"], ending: str) -> bytes:
    """One line for each row, with tabs between fields and `_` for null, and then `ending`."""
    out = io.BytesIO()
    pl.DataFrame({str(at): column for at, column in enumerate(columns)}).write_csv(
        out, separator="\t", quote_style="never", include_header=False, null_value="_"
    )
    out.write(ending.encode())
    return out.getvalue()


def ranges(starts: Integers, lengths: Integers) -> NDArray[np.int64]:
    """The runs `start, start + 1, …` of the given lengths, one after another."""
    ends = np.cumsum(lengths, dtype=np.int64)
    rows = np.arange(lengths.sum(), dtype=np.int64)
    rows += np.repeat(starts - (ends - lengths), lengths)
    return rows
