"""The report on an experiment, from the figures in its results.json alone."""

from collections.abc import Iterator, Sequence

from depboot.report import sections
from depboot.report.document import Change, Curves, Document, Part, Section, Table, Value
from depboot.report.sections import Figures

_NAMES = {"treebank": "Treebank", "tags": "Tags", "raw": "Raw text"}


def experiment_report(results: Figures) -> Document:
    rows = results["summary"]
    blocks: dict[str, list[Figures]] = {}
    for row in rows:
        blocks.setdefault(f"{row['treebank']}, {row['tags']} tags", []).append(row)
    parts = [
        Section("Learning curves", list(_curves(blocks)), detail=True),
        *(Section(f"Test scores: {name}", [summary_table(own)]) for name, own in blocks.items()),
        Section("Reading the scores", [_legend(rows)]),
        *(section for name, own in blocks.items() for section in _closer_look(name, own)),
        Section("What was selected", list(_selected(rows)), detail=True),
        Section("Settings", [sections.settings(results["settings"])], detail=True),
    ]
    return Document(results["title"], verdict(rows), [part for part in parts if part.parts])


def _method(row: Figures) -> str:
    marked = not row["oracle"] or "oracle" in row["method"].lower()
    return str(row["method"]) + ("" if marked else " (oracle)")


def _with_raw(row: Figures) -> str:
    return _method(row) + (f" with {row['raw']}" if row["raw"] is not None else "")


def _varying(rows: Sequence[Figures]) -> list[str]:
    return [key for key in _NAMES if len({row[key] for row in rows} - {None}) > 1]


def summary_table(rows: Sequence[Figures]) -> Table:
    """As in the papers. A name that is the same in all rows is left out."""

    def score(row: Figures, metric: str) -> str:
        spread = "" if row[f"{metric}_sd"] is None else f"±{row[f'{metric}_sd']:.2f}"
        # A space that is not trimmed keeps the digits of all rows in line.
        return f"{row[metric]:.2f}{spread}" + ("*" if row[f"{metric}_significant"] else "\xa0")

    names, metrics = _varying(rows), ("UAS", "LAS", "LS")
    return Table(
        [*(_NAMES[key] for key in names), "Method", *metrics, "LAS gain"],
        [
            [
                *(row[key] for key in names),
                _method(row),
                *(score(row, metric) for metric in metrics),
                None if row["LAS_gain"] is None else Change(row["LAS_gain"]),
            ]
            for row in rows
        ],
        names=len(names) + 1,
    )


def _legend(rows: Sequence[Figures]) -> str:
    seeds = rows[0]["seeds"]
    spread = f"Mean ± standard deviation over {seeds} seeds." if seeds > 1 else "One seed."
    return (
        f"{spread} Dev chose each method's iteration. * differs significantly from the baseline"
        f"{' with most seeds' if seeds > 1 else ''}. {sections.SIGNIFICANCE_NOTE}"
    )


def _real(rows: Sequence[Figures]) -> list[Figures]:
    return [row for row in rows if row["LAS_gain"] is not None and not row["oracle"]]


def verdict(rows: Sequence[Figures]) -> str:
    if not (real := _real(rows)):
        return "There is no method to compare with a baseline, other than any oracle."
    clear = [row["LAS_gain"] for row in real if row["LAS_significant"]]
    better, worse = sum(gain > 0 for gain in clear), sum(gain < 0 for gain in clear)
    best = max(real, key=lambda row: row["LAS_gain"])
    return (
        f"Test LAS was significantly above the baseline in {better} of {len(real)} "
        f"comparison{'s' if len(real) > 1 else ''}, and below it in {worse}. The best change was "
        f"{Change(best['LAS_gain'])}, by {_with_raw(best)} on {best['treebank']}"
        f"{'' if best['LAS_significant'] else ', which may be chance'}."
    )


def _baseline(row: Figures, block: Sequence[Figures]) -> Figures:
    return next(other for other in block if other["method"] == row["baseline"])


def _curves(blocks: dict[str, list[Figures]]) -> Iterator[Part]:
    for name, block in blocks.items():
        charts: dict[tuple[str, str], list[Figures]] = {}
        for row in block:
            if len(row["details"]["curve"]) > 1:
                charts.setdefault((row["raw"], row["baseline"]), []).append(row)
        for (raw, _), rows in charts.items():
            lines = {row["method"]: row["details"]["curve"] for row in rows}
            yield Curves(lines, _baseline(rows[0], block)["dev_LAS"], f"{name}: {raw}")


def _closer_look(name: str, block: Sequence[Figures]) -> Iterator[Section]:
    if not (real := _real(block)):
        return
    best = max(real, key=lambda row: row["dev_LAS"])
    pair = best["details"], _baseline(best, block)["details"]
    parts: list[Part] = [
        f"The result is the best on dev: {_with_raw(best)}. Words are counted over all its runs.",
        sections.by_known(*pair),
        sections.LABEL_NOTE,
        sections.by_label(*pair),
    ]
    yield Section(f"Unknown words and labels: {name}", parts, detail=True)


def _selected(rows: Sequence[Figures]) -> Iterator[Part]:
    names = _varying(rows)
    lines: list[list[Value]] = [
        [*(row[key] for key in names), row["method"], *sections.selection(selected)]
        for row in rows
        if (selected := row["details"]["selected"])
    ]
    if lines:
        headers = [*(_NAMES[key] for key in names), "Method", *sections.SELECTION_HEADERS]
        yield Table(headers, lines, names=len(names) + 1)
        yield sections.SELECTION_NOTE
    for row in rows:
        if notes := row["details"]["notes"]:
            yield f"{row['treebank']}, {_with_raw(row)}, first run: {' '.join(notes)}"
