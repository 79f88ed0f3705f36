"""The strategies: who labels the raw text, what is kept, and who learns."""

from depboot.bootstrapping.strategies.loop import Loop
from depboot.bootstrapping.strategies.named import strategy

__all__ = ["Loop", "strategy"]
