"""Sentences and their annotation, as a table with one row a word."""

from depboot.treebank.core import Treebank

__all__ = ["Treebank"]
