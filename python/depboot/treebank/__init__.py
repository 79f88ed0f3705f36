"""Sentences and their annotation, as a table with one row a word."""

from depboot.treebank.core import ANALYSIS, Treebank

__all__ = ["ANALYSIS", "Treebank"]
