"""From a treebank and raw text to a better parser."""

from depboot.bootstrapping.run import Run
from depboot.bootstrapping.study import Candidate, Outcome, Strategy, Study
from depboot.bootstrapping.whole import bootstrap

__all__ = ["Candidate", "Outcome", "Run", "Strategy", "Study", "bootstrap"]
