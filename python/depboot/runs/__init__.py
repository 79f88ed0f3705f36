"""Whole jobs that end in a folder of results. They stand above the strategies and the reports."""

from depboot.runs.run import Run
from depboot.runs.whole import bootstrap

__all__ = ["Run", "bootstrap"]
