"""From a treebank to a model."""

from depboot.training.split import Split
from depboot.training.supervised import recipe_of, train
from depboot.training.trainer import Plan, Trainer

__all__ = ["Plan", "Split", "Trainer", "recipe_of", "train"]
