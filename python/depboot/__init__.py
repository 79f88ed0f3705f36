"""A small treebank and raw text in, a fast and accurate dependency parser out."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so that the command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
