"""Reading the CoNLL formats, one block of whole sentences at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from depboot import limits
from depboot._native import UNKNOWN
from depboot.files.stream import Chunk, count_lines, regroup
from depboot.formats import ColumnSide, ConllFormat, Pos
from depboot.io import checks
from depboot.io.lines import Lines
from depboot.io.structure import read_structure
from depboot.treebank import series
from depboot.treebank.core import Treebank
from depboot.treebank.layout import CONLLU, CONLLX, HEADER, Layout, conll09, declared_names
from depboot.treebank.series import Integers, pl
from depboot.treebank.table import Column

# A row before a blank line or, in files without those, a word before the next first word.
_SENTENCE_END = re.compile(
    rb"(?m)^[^#\s\xef].*\n(?=[ \t\r]*\n)|^\d+(?:\t[^\t\n#]*){1,17}\n(?=(?:#.*\n){0,50}1[\t-])"
)
_NEEDED_TO_PARSE = ("id", "form", "head", "misc")
_TAB_STAND_IN = "\x1f"


def read_conll(
    chunks: Iterable[Chunk],
    source: str,
    format: ConllFormat,
    pos: Pos,
    side: ColumnSide | None,
    lazy: bool,
) -> Iterator[Treebank]:
    """With `lazy`, the columns that parsing ignores are checked, but split only on demand."""
    layout = None
    for data, first_line in regroup(chunks, _last_sentence_end):
        lines = Lines(data, source, first_line)
        if layout is None:
            layout = _layout_of(lines, format, pos, side)
            if layout.header:
                lines.is_comment[lines.is_comment.argmax()] = False
        if lines.is_row.any():
            yield _read_block(lines, layout, lazy)


def _last_sentence_end(data: bytes) -> int:
    for start in max(len(data) - 8192, 0), 0:
        if ends := [match.end() for match in _SENTENCE_END.finditer(data, start)]:
            return ends[-1]
    # Far too long for one sentence: reading it will say what is wrong.
    return len(data) if count_lines(data) > 20 * limits.SENTENCE_WORDS else 0


def _layout_of(lines: Lines, format: ConllFormat, pos: Pos, side: ColumnSide | None) -> Layout:
    widths = lines.widths[lines.is_row]
    usual = int(np.bincount(widths).argmax()) if len(widths) else 0
    if format == "conllx":
        return replace(CONLLX, names=CONLLX.names[:usual]) if usual in (6, 8) else CONLLX
    if format == "conll09":
        layout = replace(conll09(pos, _predicted_pairs(lines, side)), side=side)
        return replace(layout, names=layout.names[:usual]) if usual in (12, 13) else layout
    at = int(lines.is_comment.argmax())
    if not (header := lines.text(at)).startswith(HEADER) or lines.is_row[:at].any():
        return CONLLU
    names = declared_names(header)
    if not {"id", "form"} <= set(names) or len(set(names)) < len(names):
        raise lines.fault(at, "global.columns must name ID and FORM, and no column twice.")
    return Layout(format if names == CONLLU.names else "conllup", names, header)


def _predicted_pairs(lines: Lines, side: ColumnSide | None) -> tuple[bool, ...]:
    """Unless told, a predicted column serves where its gold column is blank."""
    if side is not None:
        return (side == "predicted",) * 5
    fields = series.split_fields(lines.data, 12, {str(at): at for at in range(2, 12)})
    rows = np.flatnonzero(lines.is_row)
    filled = [series.take(column, rows).null_count() < len(rows) for column in fields.values()]
    return tuple(filled[at + 1] and not filled[at] for at in range(0, 10, 2))


def _read_block(lines: Lines, layout: Layout, lazy: bool) -> Treebank:
    if len(layout.names) == 10:
        lines.unglue()
    _check_headers(lines, layout)
    checks.check_fields(lines, layout)
    gapped = checks.check_filled(lines, layout) - {"head"}
    places = {name: at for at, name in enumerate(layout.names)}
    width = len(places)
    data = lines.with_tail_joined(width, _TAB_STAND_IN) if "pred" in places else lines.data
    first = {
        name: places.pop(name) for name in layout.names if not lazy or name in _NEEDED_TO_PARSE
    }
    fields = series.split_fields(data, width, first)

    at, ids, lengths, asides = read_structure(lines, fields.pop("id"))
    is_word = np.zeros(len(lines.numbers), bool)
    is_word[at] = True
    words = pl.Series(is_word)

    @cache
    def rest() -> dict[str, "pl.Series"]:
        return series.split_fields(data, width, places)

    def column_of(name: str) -> "pl.Series":
        column = (fields if name in fields else rest())[name].filter(words)
        if name in gapped:
            return series.map_values(column, lambda value: value or None)
        if name == "pred":
            return series.map_values(column, lambda value: value.replace(_TAB_STAND_IN, "\t"))
        return column

    columns: dict[str, Column] = {
        name: cache(partial(column_of, name)) for name in (*fields, *places)
    }
    if "head" in columns:
        heads = _read_heads(lines, at, columns["head"]())
        checks.check_head_range(lines, at, np.repeat(lengths, lengths), heads)
        if layout.format == "conllu":
            checks.check_cycles(lines, at, ids, heads)
    return Treebank(lengths, columns, None, asides, lines.numbers[at], layout, lines.source)


def _check_headers(lines: Lines, layout: Layout) -> None:
    """Files that were joined may each declare their columns."""
    comments = np.flatnonzero(lines.is_comment & (lines.ends - lines.starts > len(HEADER)))
    likely = np.frombuffer(lines.data, np.uint8)[lines.starts[comments] + 2] == ord(HEADER[2])
    for at in comments[likely].tolist():
        if (text := lines.text(at)).startswith(HEADER) and declared_names(text) != layout.names:
            raise lines.fault(
                at, "these columns differ from those above. Convert files before joining them."
            )


def _read_heads(lines: Lines, at: Integers, texts: "pl.Series") -> Integers:
    heads = series.to_numbers(texts)
    if np.count_nonzero(heads == UNKNOWN) > texts.null_count():
        is_filled = series.per_word(series.encode(texts), bool, False)
        for row in np.flatnonzero(is_filled & (heads == UNKNOWN))[:1].tolist():
            raise lines.fault(
                at[row], f"HEAD is {texts[row][:40]!r}. Give a word's ID, 0 for the root, or _."
            )
    return heads
