"""`evaluate`, and what it returns."""

import math
from dataclasses import asdict
from functools import cached_property
from importlib import import_module
from typing import Any, Unpack

from depboot._native import Corpus
from depboot.errors import DepbootError
from depboot.io import Trees, as_treebank
from depboot.options.declare import takes
from depboot.options.reading import Seeding
from depboot.scoring import breakdowns, significance
from depboot.scoring.breakdowns import Rows
from depboot.scoring.confusions import confusions
from depboot.scoring.metrics import Score, mark_words, score_segmentation
from depboot.scoring.pairing import Pairing
from depboot.scoring.significance import Difference
from depboot.treebank import Treebank
from depboot.treebank.render import predicted_side
from depboot.treebank.series import pl

_CONFUSIONS_IN_JSON = 20


class _Percentage:
    """An attribute that gives one metric's F1, or NaN if there was nothing to score."""

    def __init__(self, metric: str) -> None:
        self._metric = metric

    def __get__(self, evaluation: "Evaluation", owner: type | None = None) -> float:
        f1 = evaluation.scores[self._metric].f1 if evaluation else None
        return math.nan if f1 is None else f1


class Evaluation:
    """The scores of one system. `las`, `upos` and the like are percentages."""

    las, uas, ls = _Percentage("LAS"), _Percentage("UAS"), _Percentage("LS")
    upos, xpos, ufeats = _Percentage("UPOS"), _Percentage("XPOS"), _Percentage("UFeats")
    alltags, lemmas = _Percentage("AllTags"), _Percentage("Lemmas")
    clas, mlas, blex = _Percentage("CLAS"), _Percentage("MLAS"), _Percentage("BLEX")
    tokens, words = _Percentage("Tokens"), _Percentage("Words")
    sentences = _Percentage("Sentences")

    def __init__(
        self,
        pairing: Pairing,
        train: Treebank | None,
        *,
        official: bool,
        punctuation: bool = True,
        full_labels: bool = False,
    ) -> None:
        self.punctuation, self.full_labels = punctuation, full_labels
        self.gold, self.system = pairing.gold.treebank, pairing.system.treebank
        self._pairing, self._train = pairing, train
        self.marks = mark_words(
            pairing, punctuation=punctuation, full_labels=full_labels, official=official
        )
        """By metric, which words count and which gold words are right."""
        self.scores: dict[str, Score] = score_segmentation(pairing) | {
            name: marks.score for name, marks in self.marks.items()
        }
        """Counts, precision and recall, under the official scorer's names and `LS`."""
        self.comparison: dict[str, Difference] = {}
        """For `LAS`, `UAS` and `LS`, if there was a system to compare against."""

    def __repr__(self) -> str:
        return f"<Evaluation: LAS {self.las:.2f}, UAS {self.uas:.2f}, UPOS {self.upos:.2f}>"

    def _repr_html_(self) -> str:
        # Jupyter needs this on the class itself, which lies below the reports.
        return str(import_module("depboot.report.scores").in_a_notebook(self))

    def compare(self, other: "Evaluation", seed: int = 0) -> dict[str, Difference]:
        """How far this system is ahead of another on the same gold trees, by metric."""
        if any(marks.score.gold != other.scores[name].gold for name, marks in self.marks.items()):
            raise DepbootError("Only scores on the same gold words can be compared.")
        return significance.compare(
            (self._pairing, self.marks), (other._pairing, other.marks), seed
        )

    @cached_property
    def breakdowns(self) -> dict[str, Rows]:
        """The rows of the `by_…` tables, as plain values."""
        known = breakdowns.by_known(self._pairing, self.marks, self._train) if self._train else []
        return {
            "label": breakdowns.by_label(self._pairing, self.marks["LAS"], self.full_labels),
            "known": known,
            "arc_length": breakdowns.by_arc_length(self.gold, self.marks),
            "sentence_length": breakdowns.by_sentence_length(self.gold, self.marks),
        }

    @cached_property
    def confused(self) -> dict[str, Rows]:
        """The rows of `confusions` for each column, as plain values."""
        return confusions(self._pairing, self.marks["LAS"].eligible, self.full_labels)

    @property
    def confusions(self) -> "pl.DataFrame":
        """What the `system` wrote for each `gold` value of a `column`, commonest first in each.

        With the number of `words`, their `percent` of the gold value's words, for labels how many
        have their `head_right`, and their commonest form as `example`.
        """
        rows = [{"column": name} | row for name, found in self.confused.items() for row in found]
        texts = dict.fromkeys(("column", "gold", "system"), pl.String)
        numbers = {"words": pl.Int64, "percent": pl.Float64, "head_right": pl.Int64}
        return pl.DataFrame(rows, texts | numbers | {"example": pl.String})

    def _table(self, name: str) -> "pl.DataFrame":
        return pl.DataFrame(self.breakdowns[name], infer_schema_length=None)

    @property
    def by_label(self) -> "pl.DataFrame":
        """Counts, precision, recall and F1 of each label, where the head must be right too."""
        return self._table("label")

    @property
    def by_known(self) -> "pl.DataFrame":
        """Scores on forms that `train` has and has not; empty without `train`."""
        return self._table("known")

    @property
    def by_arc_length(self) -> "pl.DataFrame":
        return self._table("arc_length")

    @property
    def by_sentence_length(self) -> "pl.DataFrame":
        return self._table("sentence_length")

    def percentages(self) -> dict[str, float | None]:
        return {name: score.f1 for name, score in self.scores.items()}

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON. The percentages stand at the top level."""
        against = {
            name: asdict(difference)
            | {"gain": difference.gain, "significant": difference.significant}
            for name, difference in self.comparison.items()
        }
        return {
            **self.percentages(),
            "counts": {name: asdict(score) for name, score in self.scores.items()},
            **{f"by_{name}": rows for name, rows in self.breakdowns.items() if rows},
            "confusions": {
                name: rows[:_CONFUSIONS_IN_JSON] for name, rows in self.confused.items()
            },
            **({"against": against} if against else {}),
            "settings": {"punctuation": self.punctuation, "full_labels": self.full_labels},
        }


@takes
def evaluate(
    gold: Trees,
    system: Trees,
    *,
    against: Trees | None = None,
    punctuation: bool = True,
    full_labels: bool = False,
    train: Trees | None = None,
    **options: Unpack[Seeding],
) -> Evaluation:
    """Scores a parse. The defaults give the figures of the official CoNLL 2018 scorer.

    Args:
        gold: The right trees, or their file. Words without a head count for tags only.
        system: A parse of the same text, tokenised in any way.
        against: Another parse, to test the difference from; see `Evaluation.comparison`.
        punctuation: Whether punctuation counts.
        full_labels: Whether subtypes count, such as `poss` in `nmod:poss`.
        train: The training data, for scores on known and unknown words.
    """
    trees, seen = as_treebank(gold), None if train is None else as_treebank(train)

    def score(parse: Trees) -> Evaluation:
        pairing = Pairing(trees, predicted_side(as_treebank(parse)))
        return Evaluation(
            pairing, seen, official=True, punctuation=punctuation, full_labels=full_labels
        )

    evaluation = score(system)
    if against is not None:
        evaluation.comparison = evaluation.compare(score(against), options["seed"])
    return evaluation


def score_annotated(gold: Treebank, parsed: Corpus, train: Treebank | None = None) -> Evaluation:
    """For training and reports: scores a parse of the gold words, on what they have annotated."""
    return Evaluation(Pairing(gold, gold.with_analysis(parsed)), train, official=False)
