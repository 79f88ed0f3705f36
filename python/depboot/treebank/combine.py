"""Picking sentences from a treebank, and joining treebanks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from depboot._native import Corpus
from depboot.treebank import series
from depboot.treebank.asides import Asides
from depboot.treebank.layout import ANALYSIS, CONLLU
from depboot.treebank.origins import Origins
from depboot.treebank.render import rearranged
from depboot.treebank.series import CodedColumn, Integers
from depboot.treebank.table import Column, Table, ready


def select(treebank: Table, indices: Sequence[int] | Integers) -> Table:
    given = np.asarray(indices)
    chosen = np.arange(len(treebank))[given if len(given) else slice(0)]
    starts, lengths = treebank.starts[chosen], treebank.lengths[chosen]
    rows = series.ranges(starts, lengths)

    def take(column: Column) -> Column:
        if isinstance(column, CodedColumn):
            return CodedColumn(column.codes[rows], column.values)
        return cache(lambda: series.take(column(), rows))

    return replace(
        treebank,
        lengths=lengths,
        columns={name: take(column) for name, column in treebank.columns.items()},
        corpus=None if treebank.corpus is None else treebank.corpus.select(chosen.tolist()),
        asides=treebank.asides.select(starts, lengths),
        lines=None if treebank.lines is None else treebank.lines[rows],
        origins=treebank.origins and treebank.origins.select(chosen, rows),
    )


def concat(parts: list[Table]) -> Table:
    parts = [part for part in parts if len(part)] or parts[:1]
    if len({(part.layout.format, part.layout.names) for part in parts}) > 1:
        parts = [rearranged(part, CONLLU) for part in parts]
    corpora = [part.corpus for part in parts if part.corpus is not None]
    native = len(corpora) == len(parts)
    names = dict.fromkeys(name for part in parts for name in part.columns)
    if not native:
        names |= dict.fromkeys(("form", *ANALYSIS))
    sources = list(dict.fromkeys(part.source for part in parts))
    lines = [part.lines for part in parts if part.lines is not None]
    origins = [part.origins for part in parts if part.origins]
    offsets = np.cumsum([0] + [part.word_count for part in parts])
    return type(parts[0])(
        np.concatenate([part.lengths for part in parts]),
        {name: ready(series.chain([part.written(name) for part in parts])) for name in names},
        Corpus.concat(corpora) if native else None,
        Asides.merge([part.asides.moved(rows) for part, rows in zip(parts, offsets, strict=False)]),
        np.concatenate(lines) if len(lines) == len(parts) else None,
        parts[0].layout,
        " + ".join(sources if len(sources) <= 3 else [*sources[:2], "…"]),
        Origins.concat(origins) if len(origins) == len(parts) else None,
    )
