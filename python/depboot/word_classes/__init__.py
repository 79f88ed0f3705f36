"""Word classes from raw text: inducing them, their files, and writing them into FEATS."""

from depboot.word_classes.core import Classes
from depboot.word_classes.induce import classes

__all__ = ["Classes", "classes"]
