"""How good a parse is: scores as counts, breakdowns, and tests of significance."""

from depboot.scoring.evaluation import Evaluation, evaluate, score_annotated
from depboot.scoring.metrics import Score
from depboot.scoring.significance import Difference

__all__ = ["Difference", "Evaluation", "Score", "evaluate", "score_annotated"]
