"""From a treebank to the bytes of a CoNLL format."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from depboot.errors import DepbootError
from depboot.formats import ConllFormat, Pos
from depboot.treebank import series
from depboot.treebank.asides import Asides, Kind
from depboot.treebank.layout import CONLLU, CONLLX, TWIN, Layout, conll09, plus
from depboot.treebank.table import Table, ready

_FEW_WORDS = 1_000
"""Python writes so many in the time that polars takes to start a query."""
_ASIDES = {
    Kind.COMMENT: "comments",
    Kind.MULTIWORD: "multiword tokens",
    Kind.EMPTY_NODE: "empty nodes",
}
_CONLL09_TITLES = (
    "ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEAT", "PFEAT",
    "HEAD", "PHEAD", "DEPREL", "PDEPREL", "FILLPRED", "PRED with its arguments",
)  # fmt: skip


def rearranged(treebank: Table, layout: Layout) -> Table:
    """The treebank in another layout. Only CoNLL-U and its Plus have lines that are not words."""
    roomy = layout.format in ("conllu", "conllup")
    asides = treebank.asides.rearranged(treebank.layout, layout) if roomy else Asides()
    columns = dict(treebank.columns)
    if "head" in columns:
        # Some formats tolerate heads that others refuse.
        columns["head"] = ready(treebank.column("head").cast(series.pl.String))
    for name in layout.names:
        if name.startswith(TWIN):
            columns[name] = columns.get(name.removeprefix(TWIN)) or partial(
                treebank.written, name.removeprefix(TWIN)
            )
    return replace(treebank, layout=layout, asides=asides, columns=columns)


def predicted_side(treebank: Table) -> Table:
    """A parser's output. In CoNLL-2009 that is the predicted columns, where they are filled."""
    layout = treebank.layout
    if layout.format != "conll09" or layout.side or treebank.corpus is not None:
        return treebank
    names, columns = list(layout.names), dict(treebank.columns)
    for at in range(2, 12, 2):
        gold, predicted = names[at : at + 2]
        if predicted.startswith(TWIN) and _is_filled(treebank, predicted):
            names[at : at + 2] = predicted, gold
            columns[gold], columns[predicted] = columns[predicted], columns[gold]
    swapped = replace(treebank, columns=columns, layout=replace(layout, names=tuple(names)))
    heads = swapped.written("head")
    outside = series.to_numbers(heads) > np.repeat(treebank.lengths, treebank.lengths)
    for row in np.flatnonzero(outside & heads.is_not_null().to_numpy())[:1].tolist():
        raise DepbootError(
            f"{treebank.locate(row)}: PHEAD is {heads[row][:40]!r}. "
            "Give the ID of a word of the sentence, 0 for the root, or _."
        )
    return swapped


def converted(treebank: Table, format: ConllFormat, pos: Pos = "coarse") -> tuple[Table, list[str]]:
    """The treebank in `format`, and the names of what that has no place for."""
    old = treebank.layout
    if format == old.format:
        lost = ["MISC"] if "misc" not in old.names and _is_filled(treebank, "misc") else []
        return treebank if treebank.corpus is None else _with_postag(treebank), lost
    if format == "conllup":
        # A column's name is one word, and the arguments of PRED are many columns.
        own = [name for name in old.names if name in ("phead", "pdeprel")]
        layout = plus((*CONLLU.names, *own))
    elif format == "conll09":
        layout = conll09(pos)
    else:
        layout = CONLLU if format == "conllu" else CONLLX
    result = rearranged(treebank, layout)
    titles = _CONLL09_TITLES if old.format == "conll09" else map(str.upper, old.names)
    lost = [
        title
        for name, title in {**dict(zip(old.names, titles, strict=False)), "misc": "MISC"}.items()
        if name not in layout.names and _is_filled(treebank, name)
    ]
    if not len(result.asides):
        lost += [title for kind, title in _ASIDES.items() if kind in treebank.asides.kinds]
    return _with_postag(result), lost


def _with_postag(treebank: Table) -> Table:
    """CoNLL-X wants the coarse tag as POSTAG where there is no fine one."""
    if treebank.layout.format != "conllx":
        return treebank
    fine, words = treebank.written("xpos"), treebank.word_count
    rows = np.arange(words) + words * fine.is_null().to_numpy()
    tags = series.take(series.chain([fine, treebank.written("upos")]), rows)
    return replace(treebank, columns={**treebank.columns, "xpos": ready(tags)})


def _is_filled(treebank: Table, name: str) -> bool:
    return treebank.column(name).null_count() < treebank.word_count


def to_bytes(treebank: Table, *, header: bool = True) -> bytes:
    """The lines of a treebank in its own layout."""
    if not len(treebank):
        return b""
    rows, texts = _text_before_words(treebank, header)
    if treebank.word_count < _FEW_WORDS or not series.can_use_pool():
        columns = map(treebank.listed, treebank.layout.names)
        lines = [*map("\t".join, zip(*columns, strict=True)), ""]
        for row, text in zip(rows.tolist(), texts, strict=True):
            lines[row] = f"{text}\n{lines[row]}"
        return "\n".join(lines).encode()
    first, *others = treebank.layout.names
    if first == "id":
        values = series.strings([str(number) for number in range(treebank.lengths.max() + 1)])
        codes = treebank.ids.astype(np.uint32)
    else:
        values, codes = treebank.written(first), np.arange(treebank.word_count, dtype=np.uint32)
    # All other lines ride in the first field of the next word, so that one pass writes the file.
    fields = series.take(values, codes[rows[:-1]]).to_list()
    loaded = [f"{text}\n{field or '_'}" for text, field in zip(texts, fields, strict=False)]
    codes[rows[:-1]] = len(values) + np.arange(len(loaded))
    carrier = series.take(series.chain([values, series.strings(loaded)]).rechunk(), codes)
    return series.join_fields([carrier, *map(treebank.written, others)], f"{texts[-1]}\n")


def _text_before_words(treebank: Table, header: bool) -> tuple[series.Integers, list[str]]:
    """The rows that have other lines before them, and those lines. The last row is the end."""
    asides, ends = treebank.asides, treebank.starts + treebank.lengths
    top = [treebank.layout.header] if header and treebank.layout.header else []
    # Before a word stand: what follows the last word, the blank line, and what precedes this one.
    # A comment that followed a sentence goes after its blank line.
    after = asides.places % 2 * np.where(asides.kinds == Kind.COMMENT, 3, 1)
    keys = np.concatenate(
        [np.zeros(len(top), int), 3 * (asides.places // 2) + 2 + after, 3 * ends + 1]
    )
    lines = np.concatenate([np.array(top, object), asides.texts, np.full(len(ends), "", object)])
    order = np.argsort(keys, kind="stable")
    rows, ordered = keys[order] // 3, lines[order].tolist()
    bounds = np.concatenate([[True], rows[1:] != rows[:-1], [True]]).nonzero()[0]
    return rows[bounds[:-1]], ["\n".join(ordered[a:b]) for a, b in pairwise(bounds.tolist())]
