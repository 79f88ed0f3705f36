"""Parts that the reports on a run and on an experiment share, from figures as JSON holds them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from depboot.report.document import Table, Value, change

Figures: TypeAlias = Mapping[str, Any]

LABEL_NOTE = "A word counts as right when its head and its label are. Commonest label first."
KNOWN_NOTE = "A word is unknown if the treebank does not have its form."
SIGNIFICANCE_NOTE = (
    "Significant means that McNemar's test gives p < 0.05 and that the 95% interval, from a "
    "paired bootstrap over sentences, excludes zero."
)


def _paired(ours: Sequence[Figures], theirs: Sequence[Figures], key: str) -> Iterator[Any]:
    others = {row[key]: row for row in theirs}
    return ((row, others.get(row[key], {})) for row in ours)


def _with_changes(ours: Figures, theirs: Figures, names: Sequence[str]) -> Iterator[Value]:
    for name in names:
        yield from (theirs.get(name), ours[name], change(ours[name], theirs.get(name)))


def _headers(names: Sequence[str]) -> list[str]:
    return [header for name in names for header in (f"Baseline {name}", "Result", "Change")]


def by_label(result: Figures, baseline: Figures) -> Table:
    names = ("precision", "recall")
    pairs = _paired(result.get("by_label", []), baseline.get("by_label", []), "label")
    return Table(
        ["Label", "Words", *_headers(names)],
        [[new["label"], new["gold"], *_with_changes(new, old, names)] for new, old in pairs],
    )


def by_known(result: Figures, baseline: Figures) -> Table:
    names = ("LAS", "UPOS")
    pairs = _paired(result.get("by_known", []), baseline.get("by_known", []), "group")
    return Table(
        ["Words", "Count", *_headers(names)],
        [[new["group"], new["words"], *_with_changes(new, old, names)] for new, old in pairs],
    )


def curves(steps: Sequence[Figures]) -> dict[str, list[tuple[float, float]]]:
    """The points of each series that a loop made."""
    lines: dict[str, list[tuple[float, float]]] = {}
    for step in steps:
        if "iteration" in step and step["dev"]["LAS"] is not None:
            point = step["added"], step["dev"]["LAS"]
            lines.setdefault(step["series"], []).append(point)
    return lines


SELECTION_HEADERS = ("Parsed", "Length", "Agreed %", "Added", "Length", "Arcs %")
SELECTION_NOTE = (
    "Sentences parsed, and added over all iterations, with their mean length. Agreed: parsed "
    "sentences with the same tree from all labellers. Arcs: added words that kept their head."
)


def selection(figures: Figures) -> list[Value]:
    def ratio(part: str, whole: str, scale: int = 1) -> float | None:
        known = figures[part] is not None and figures[whole]
        return float(scale * figures[part] / figures[whole]) if known else None

    return [
        figures["parsed_sentences"],
        ratio("parsed_words", "parsed_sentences"),
        ratio("agreed_sentences", "parsed_sentences", 100),
        figures["sentences"],
        ratio("words", "sentences"),
        ratio("arcs", "words", 100),
    ]


def settings(values: Figures) -> Table:
    return Table(["Setting", "Value"], list(_flattened(values, "")), names=2)


def _flattened(values: Figures, prefix: str) -> Iterator[list[Value]]:
    for key, value in values.items():
        name = prefix + key.replace("_", " ")
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{name}: ")
        elif value not in (None, []):
            yield [name, _plain(value)]


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(_plain, value)) if isinstance(value, list | tuple) else str(value)
