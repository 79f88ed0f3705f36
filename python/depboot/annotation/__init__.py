"""Tools for people who build a treebank: what to annotate next, and what to look at again."""

from depboot.annotation.mistakes import audit
from depboot.annotation.suggestions import suggest

__all__ = ["audit", "suggest"]
