"""From a treebank to a model."""

from depboot.training.learner import Learner, Recipe
from depboot.training.split import Split
from depboot.training.whole import train

__all__ = ["Learner", "Recipe", "Split", "train"]
