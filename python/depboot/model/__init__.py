"""A whole model: segmenter, parser, lemmatiser and confidence, and its file."""

from depboot.model.core import Model, ensemble
from depboot.model.loading import load

__all__ = ["Model", "ensemble", "load"]
