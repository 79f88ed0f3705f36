"""A small treebank and raw text in, a fast and accurate dependency parser out."""

from importlib import import_module
from typing import TYPE_CHECKING

# Names are imported on first use, so that the command line starts quickly. A new one goes in both
# lists, and must not be the name of a module.
if TYPE_CHECKING:
    from depboot._native import __version__ as __version__
    from depboot.annotation import audit as audit
    from depboot.annotation import suggest as suggest
    from depboot.bootstrapping.loop import Loop as Loop
    from depboot.bootstrapping.pool import Batch as Batch
    from depboot.bootstrapping.strategies import strategy as strategy
    from depboot.demo_data import demo as demo
    from depboot.errors import DepbootError as DepbootError
    from depboot.io import convert as convert
    from depboot.io import read as read
    from depboot.io import read_blocks as read_blocks
    from depboot.model import Model as Model
    from depboot.model import ensemble as ensemble
    from depboot.model import load as load
    from depboot.parsing import parse as parse
    from depboot.pretrained import PretrainedEncoder as PretrainedEncoder
    from depboot.report.trees import show as show
    from depboot.runs import Run as Run
    from depboot.runs import bootstrap as bootstrap
    from depboot.runs.comparison import Experiment as Experiment
    from depboot.runs.comparison import experiment as experiment
    from depboot.scoring import Evaluation as Evaluation
    from depboot.scoring import evaluate as evaluate
    from depboot.summary import info as info
    from depboot.training import train as train
    from depboot.treebank import Treebank as Treebank
    from depboot.vectors import read_vectors as read_vectors
    from depboot.word_classes import Classes as Classes
    from depboot.word_classes import classes as classes

_HOMES = {
    "__version__": "_native",
    "bootstrap": "runs",
    "Run": "runs",
    "audit": "annotation",
    "suggest": "annotation",
    "strategy": "bootstrapping.strategies",
    "Loop": "bootstrapping.loop",
    "Batch": "bootstrapping.pool",
    "experiment": "runs.comparison",
    "Experiment": "runs.comparison",
    "demo": "demo_data",
    "Model": "model",
    "ensemble": "model",
    "load": "model",
    "parse": "parsing",
    "PretrainedEncoder": "pretrained",
    "train": "training",
    "DepbootError": "errors",
    "convert": "io",
    "read": "io",
    "read_blocks": "io",
    "Evaluation": "scoring",
    "evaluate": "scoring",
    "show": "report.trees",
    "info": "summary",
    "Treebank": "treebank",
    "read_vectors": "vectors",
    "Classes": "word_classes",
    "classes": "word_classes",
}

if not TYPE_CHECKING:
    __all__ = [name for name in _HOMES if not name.startswith("_")]

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'depboot' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"depboot.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__():
        return sorted(_HOMES)
