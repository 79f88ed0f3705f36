"""A finished run: its models and figures, and their files."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from depboot.errors import DepbootError
from depboot.files.folders import REPORT, RESULTS
from depboot.model import Model, load
from depboot.options.training import Encoder
from depboot.report.page import fragment, page
from depboot.report.run import run_report
from depboot.runs.folder import FORMAT, publish


@dataclass(frozen=True, repr=False)
class Run:
    models: Mapping[str, Model]
    results: Mapping[str, Any]
    """All figures and settings, as in results.json."""

    @property
    def model(self) -> Model:
        """The best on dev."""
        return self.models["model"]

    @property
    def baseline(self) -> Model:
        """The same kind of parser, from the treebank alone."""
        return self.models["baseline"]

    @property
    def fast(self) -> Model | None:
        """The perceptron tagger and transition parser that `teach` makes."""
        return self.models.get("fast")

    @property
    def teacher(self) -> Model | None:
        """The parser that reads an encoder's vectors, if there was an encoder."""
        return self.models.get("teacher")

    @property
    def verdict(self) -> str:
        """Whether the raw text helped, in plain words."""
        return str(self.results["verdict"])

    def __repr__(self) -> str:
        return f"<Run: {self.verdict}>"

    def _repr_html_(self) -> str:
        return fragment(run_report(self.results))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the models, report.html and, last of all, results.json."""
        files = {f"{name}.depboot": model.to_bytes() for name, model in self.models.items()}
        publish(Path(folder), files | {REPORT: page(run_report(self.results))}, self.results)

    @staticmethod
    def load(folder: str | os.PathLike[str], *, encoder: Encoder | None = None) -> "Run":
        path = Path(folder, RESULTS)
        try:
            results = json.loads(path.read_bytes())
            newer, names = results["format"] > FORMAT, list(results["models"])
        except (ValueError, LookupError, TypeError) as error:
            raise DepbootError(f"{path} is damaged. Remove the run, and run it again.") from error
        if newer:
            raise DepbootError(f"{path} was written by a newer depboot. Upgrade depboot.")
        return Run({n: load(Path(folder, f"{n}.depboot"), encoder=encoder) for n in names}, results)
