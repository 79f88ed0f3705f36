"""A trained pipeline, and its file."""

from depboot.model.file import load
from depboot.model.pipeline import Ensemble, Keep, Model, ParserKind, ensemble

__all__ = ["Ensemble", "Keep", "Model", "ParserKind", "ensemble", "load"]
