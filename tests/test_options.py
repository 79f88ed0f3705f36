"""Each option is declared once, and shows wherever it is taken."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import depboot
from depboot import DepbootError
from depboot.cli import COMMANDS
from support import quick

DOCS = Path(__file__).parents[1] / "docs"


def test_every_documented_option_is_in_some_help(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    helps = " ".join(command(name, "--help") for name in [*COMMANDS, "--install-completion"])
    pages = ["reference", "strategies", "formats", "evaluation", "methods/classes"]
    text = " ".join((DOCS / f"{page}.md").read_text("utf-8") for page in pages)
    documented = set(re.findall(r"--[a-z][a-z-]+", text)) - {"--help"}
    assert len(documented) > 50 and documented <= set(re.findall(r"--[a-z-]+", helps))


def test_signatures_and_docstrings_spell_options_out():
    parameters = inspect.signature(depboot.bootstrap).parameters
    assert (parameters["text_column"].default, parameters["seed"].default) == ("text", 0)
    assert "options" not in parameters and "\n    max_labels: Keep" in depboot.bootstrap.__doc__


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"seeed": 1}, TypeError, "unexpected keyword argument 'seeed'"),
        ({"seed": 1.5}, DepbootError, "--seed takes a whole number"),
        ({"seed": -1}, DepbootError, "--seed must"),
        ({"parser": "fast"}, DepbootError, "Choose from: neural, graph, transition"),
    ],
)
def test_mistakes_are_named(few_trees, options, error, message):
    with pytest.raises(error, match=message):
        depboot.train(few_trees, **options)


def test_numpy_numbers_serve(model_of, few_trees, few_dev, train, tmp_path):
    numbers = {"seed": np.int64(1), "epochs": np.int32(4), "threads": np.uint8(1)}
    model = depboot.train(few_trees, dev=few_dev, **quick("transition") | numbers)
    assert model.to_bytes() == model_of("transition", seed=1).to_bytes()
    loop = depboot.Loop(step=np.int64(5), iterations=np.int64(1))
    run = depboot.bootstrap(
        few_trees[:20], raw=train[2000:2030], strategy=loop, output=tmp_path, **numbers
    )
    assert run.results["steps"][-1]["added"] == 5
    assert len(depboot.classes(few_trees, size=np.int64(8), seed=np.int64(1)).members()) == 8


def test_documented_modules_need_no_import_of_their_own():
    code = (
        "import depboot; depboot.progress.Runner, depboot.bootstrapping.Strategy, depboot.demo_data"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
