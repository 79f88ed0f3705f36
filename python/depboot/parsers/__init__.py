"""Parsers behind one protocol. Nothing outside this package asks which kind it has."""

from depboot.parsers.ensemble import Ensemble
from depboot.parsers.linear import Graph, Reverse, Transition
from depboot.parsers.neural import Neural
from depboot.parsers.protocol import Parser, ParserKind, Phase, Recipe, Source, Training

KINDS: dict[str, type[Parser]] = {
    kind.name: kind for kind in (Neural, Graph, Transition, Reverse, Ensemble)
}

__all__ = [
    "KINDS",
    "Ensemble",
    "Graph",
    "Neural",
    "Parser",
    "ParserKind",
    "Phase",
    "Recipe",
    "Source",
    "Training",
    "Transition",
]
