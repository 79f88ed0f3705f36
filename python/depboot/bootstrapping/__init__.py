"""From a treebank and raw text to a better parser."""

from depboot.bootstrapping.study import Candidate, Outcome, Strategy, Study

__all__ = ["Candidate", "Outcome", "Strategy", "Study"]
