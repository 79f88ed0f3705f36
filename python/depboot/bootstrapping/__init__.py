"""From a treebank and raw text to a better parser. These are the names that a strategy needs."""

from depboot.bootstrapping.outcome import Candidate, Outcome, best_of
from depboot.bootstrapping.setup import Setup, Strategy
from depboot.parsers import Source
from depboot.training import Plan

__all__ = ["Candidate", "Outcome", "Plan", "Setup", "Source", "Strategy", "best_of"]
