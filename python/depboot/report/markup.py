"""A table as Markdown, LaTeX or CSV, in which users' text stays text."""

import re
from collections.abc import Iterable

from depboot.report.document import Table, Value, shown
from depboot.report.text import printable
from depboot.treebank.series import pl

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
        # After the \\ that ends a row, these would be read as its arguments.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": "--",
    }
)


def _line(value: Value) -> str:
    return printable(" ".join(shown(value).split()))


def markdown(table: Table) -> str:
    def row(values: Iterable[Value]) -> str:
        cells = (_MARKDOWN.sub(r"\\\g<0>", _line(value)) for value in values)
        return f"| {' | '.join(cells)} |\n"

    rule = "|---" * table.names + "|--:" * (len(table.headers) - table.names) + "|\n"
    return "".join([row(table.headers), rule, *map(row, table.rows)])


def latex(table: Table) -> str:
    """A `tabular` that needs no package."""

    def row(values: Iterable[Value]) -> str:
        return " & ".join(_line(value).translate(_LATEX) for value in values) + " \\\\\n"

    columns, rule = "l" * table.names + "r" * (len(table.headers) - table.names), "\\hline\n"
    body = [rule, row(table.headers), rule, *map(row, table.rows), rule]
    return f"\\begin{{tabular}}{{{columns}}}\n{''.join(body)}\\end{{tabular}}\n"


def csv(frame: "pl.DataFrame") -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    guarded = frame.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))
    return guarded.write_csv(float_precision=4)
