"""Drawings of trees: in the terminal, as a page, and in a notebook."""

from depboot.report.trees.drawing import Drawing, show

__all__ = ["Drawing", "show"]
