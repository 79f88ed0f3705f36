"""What makes a CoNLL block unusable, and how to say so. Each check looks at all lines at once."""

import numpy as np

from depboot._native import UNKNOWN
from depboot.io.lines import Lines
from depboot.treebank.layout import Layout
from depboot.treebank.series import Integers
from depboot.treebank.trees import rows_on_cycles

_TITLES = {
    "conllu": "CoNLL-U",
    "conllup": "its global.columns line",
    "conllx": "this CoNLL-X file",
    "conll09": "CoNLL-2009",
}


def check_fields(lines: Lines, layout: Layout) -> None:
    width = len(layout.names)
    open_ended = layout.names[-1] == "pred"
    wrong = lines.is_row & (lines.widths < width if open_ended else lines.widths != width)
    if open_ended and not wrong.any():
        wrong[1:] = lines.is_row[1:] & lines.is_row[:-1] & (np.diff(lines.widths) != 0)
        for at in np.flatnonzero(wrong).tolist():
            if not lines.text(at).startswith("1\t"):
                raise lines.fault(
                    at,
                    f"the line has {lines.widths[at]} columns, but the line above has "
                    f"{lines.widths[at - 1]}. Look for a lost or a stray tab in both.",
                )
    elif wrong.any():
        at = int(wrong.argmax())
        raise lines.fault(at, _explain_width(lines, at, layout))


def check_filled(lines: Lines, layout: Layout) -> set[str]:
    """Returns the columns with empty fields, which released CoNLL-U Plus files have for `_`."""
    at, places = lines.empty_fields()
    names = np.array(layout.names)[np.minimum(places, len(layout.names) - 1)]
    vital = np.isin(names, ("id", "form"))
    if (wrong := vital | (layout.format != "conllup")).any():
        first = int(wrong.argmax())
        remedy = "Fill it in." if vital[first] else "Write _ where there is no value."
        raise lines.fault(
            at[first], f"column {places[first] + 1} ({names[first].upper()}) is empty. {remedy}"
        )
    return set(names.tolist())


def _explain_width(lines: Lines, at: int, layout: Layout) -> str:
    text, found, width = lines.text(at), lines.widths[at], len(layout.names)
    if text.startswith('"#'):
        return "this comment is in quotes, as a spreadsheet adds them. Save without quoting."
    if found > 1:
        other = " If the file is CoNLL-2009, pass --format conll09." if found >= 14 else ""
        return (
            f"the line has {found} columns, but {_TITLES[layout.format]} has {width}. "
            f"Look for a lost or a stray tab, and write _ in empty columns.{other}"
        )
    if text.lstrip().startswith("#"):
        return "a comment must start at the beginning of the line. Remove the space before #."
    if text.startswith("<"):
        return f"{text[:40]!r} is an XML tag, which CoNLL does not allow. Remove such lines."
    if text.lstrip()[:1].isdigit():
        for mark, name in (" ", "spaces"), (";", "semicolons"), (",", "commas"):
            if text.count(mark) >= 5 and (mark != " " or "_" in text):
                return f"the columns are separated by {name}. Put one tab between columns."
    if at and lines.is_comment[at - 1]:
        return "the comment above seems to run on into this line. Join them, or start it with #."
    return (
        f"{text[:40]!r} is neither a comment nor a word with tabs between its columns. "
        "If the file is plain text, pass --format text."
    )


def check_head_range(lines: Lines, at: Integers, sizes: Integers, heads: Integers) -> None:
    """`sizes` gives each word the length of its sentence."""
    if (wrong := (heads != UNKNOWN) & (heads > sizes)).any():
        row = int(wrong.argmax())
        raise lines.fault(
            at[row],
            f"HEAD is {heads[row]}, but the sentence has {sizes[row]} words. "
            "Give the ID of one of them, 0 for the root, or _.",
        )


def check_cycles(lines: Lines, at: Integers, ids: Integers, heads: Integers) -> None:
    if not len(rows := rows_on_cycles(ids, heads)):
        return
    row = int(rows[0])
    cycle = [int(ids[row])]
    while (head := int(heads[row - ids[row] + cycle[-1]])) != cycle[0]:
        cycle.append(head)
    path = " → ".join(map(str, cycle[:10])) + (" → …" if len(cycle) > 10 else f" → {cycle[0]}")
    cause = "the word is its own head" if len(cycle) == 1 else f"the heads form a cycle ({path})"
    raise lines.fault(at[row], f"{cause}. Every word must lead up to a root, whose HEAD is 0.")
