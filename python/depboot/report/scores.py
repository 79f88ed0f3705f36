"""An evaluation in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from depboot.report.terminal import Cell, rows_table, table
from depboot.scoring import Difference, Evaluation

_TITLES = {
    "label": "By label (head and label right)",
    "known": "By known and unknown word",
    "arc_length": "By length of the gold arc",
    "sentence_length": "By sentence length",
}


def p_text(p_value: float) -> str:
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.4f}"


def _comparison_row(name: str, difference: Difference) -> list[Cell]:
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


def render_evaluation(evaluation: Evaluation, *, details: bool) -> Iterator[RenderableType]:
    scores = evaluation.scores
    yield table(
        "",
        ["Metric", "Precision", "Recall", "F1", "Gold"],
        ([name, s.precision, s.recall, s.f1, s.gold] for name, s in scores.items()),
    )
    if missing := scores["UPOS"].gold - scores["UAS"].gold:
        yield Text(f"{missing:,} gold words have no head, and are left out of the parsing scores.")
    for name, rows in evaluation.breakdowns.items():
        if rows and (details or name == "known"):
            yield rows_table(_TITLES[name], rows)
    if comparison := evaluation.comparison:
        yield table(
            "",
            ["Metric", "System", "Other", "Gain", "95% interval", "McNemar p"],
            (_comparison_row(*item) for item in comparison.items()),
        )
        if "LAS" in comparison:
            yield Text(_verdict(comparison["LAS"]))
