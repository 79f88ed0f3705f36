"""An evaluation in the terminal and in a notebook."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from depboot.report.document import Document, Part, Section, Table, Value, shown
from depboot.report.terminal import table
from depboot.scoring import Difference, Evaluation
from depboot.scoring.breakdowns import Rows

_BREAKDOWNS = {
    "label": "By label (head and label right)",
    "known": "By known and unknown word",
    "arc_length": "By length of the gold arc",
    "sentence_length": "By sentence length",
}
_CONFUSED = {"deprel": "labels", "upos": "UPOS", "xpos": "XPOS", "feats": "features"}
_CONFUSIONS_SHOWN = 10


def p_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.4f}"


def _comparison_row(name: str, difference: Difference) -> list[Value]:
    low, high = difference.interval
    return [
        name,
        difference.system,
        difference.other,
        f"{difference.gain:+.2f}",
        f"{low:+.2f} to {high:+.2f}",
        p_text(difference.p_value),
    ]


def _verdict(difference: Difference) -> str:
    if not difference.significant:
        return f"The difference of {difference.gain:+.2f} LAS is not significant: it may be chance."
    side = "better" if difference.gain > 0 else "worse"
    return f"The system is {abs(difference.gain):.2f} LAS {side}, and that is significant."


def _table(rows: Rows) -> Table:
    headers = [key if key.isupper() else key.replace("_", " ").capitalize() for key in rows[0]]
    names = [isinstance(value, str) for value in rows[0].values()].index(False)
    return Table(headers, [list(row.values()) for row in rows], names)


def _scores(evaluation: Evaluation) -> Iterator[Part]:
    scores = evaluation.scores
    yield Table(
        ["Metric", "Precision", "Recall", "F1", "Gold"],
        [[name, s.precision, s.recall, s.f1, s.gold] for name, s in scores.items()],
    )
    if missing := scores["UPOS"].gold - scores["UAS"].gold:
        yield f"{missing:,} gold words have no head, and are left out of the parsing scores."


def _sections(evaluation: Evaluation, *, details: bool) -> Iterator[Section]:
    yield Section("", list(_scores(evaluation)))
    for name, rows in evaluation.breakdowns.items():
        if rows and (details or name == "known"):
            yield Section(_BREAKDOWNS[name], [_table(rows)], detail=name != "known")
    confused = evaluation.confused if details else {}
    for name, rows in confused.items():
        # Many treebanks repeat UPOS as XPOS.
        if rows and (name != "xpos" or rows != confused["upos"]):
            title = f"Commonest confusions of {_CONFUSED[name]}"
            yield Section(title, [_table(rows[:_CONFUSIONS_SHOWN])], detail=True)
    if comparison := evaluation.comparison:
        headers = ["Metric", "System", "Other", "Gain", "95% interval", "McNemar p"]
        verdicts = [_verdict(comparison["LAS"])] if "LAS" in comparison else []
        differences = Table(headers, [_comparison_row(*item) for item in comparison.items()])
        yield Section("Against the other parse", [differences, *verdicts])


def render_evaluation(evaluation: Evaluation, *, details: bool) -> Iterator[RenderableType]:
    for section in _sections(evaluation, details=details):
        for part in section.parts:
            if isinstance(part, Table):
                yield table(section.title, part.headers, part.rows, part.names)
            else:
                yield Text(str(part))


def in_a_notebook(evaluation: Evaluation) -> str:
    from depboot.report.page import fragment  # The command does without its templates.

    scores = evaluation.percentages()
    verdict = ", ".join(f"{name} {shown(scores[name])}" for name in ("LAS", "UAS", "UPOS"))
    sections = sorted(_sections(evaluation, details=True), key=lambda section: section.detail)
    return fragment(Document(f"Scores on {evaluation.gold.source}", verdict, sections))
