"""What the tests of models and commands share."""

import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from depboot import Treebank
from depboot.progress import Listener, Runner
from depboot.treebank.trees import rows_on_cycles

PARSERS = ("transition", "graph", "neural")
DEPBOOT = [sys.executable, "-m", "depboot"]

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def quick(parser):
    """Options for `train` that take a moment."""
    return {"parser": parser, "epochs": 16 if parser == "neural" else 4, "threads": 1}


class Recorder(Listener):
    def __init__(self):
        self.titles, self.notes = [], []
        self.runner = Runner(1, self)

    @contextmanager
    def task(self, title):
        self.titles.append(title)
        yield lambda fraction: None

    def note(self, message):
        self.notes.append(message)


def assert_trees(parsed):
    """Each sentence has one root, which alone has the root label, and no cycle."""
    heads = parsed.heads
    assert (heads <= np.repeat(parsed.lengths, parsed.lengths)).all()
    assert (np.add.reduceat((heads == 0).astype(int), parsed.starts) == 1).all()
    assert not len(rows_on_cycles(parsed.ids, heads))
    assert ((parsed.words["deprel"] == "root").to_numpy() == (heads == 0)).all()


def sentences_of(treebank):
    forms = treebank.words["form"].to_numpy()
    return [part.tolist() for part in np.split(forms, treebank.starts[1:])]


def bare(treebank):
    return Treebank.from_words(sentences_of(treebank))


def write_text(treebank, path):
    """As tokenised text."""
    path.write_text("".join(f"{' '.join(words)}\n" for words in sentences_of(treebank)), "utf-8")
    return path


def run_limited(limit, size, *arguments):
    """Runs a command under a resource limit, named as in `resource`."""
    code = (
        f"import resource; resource.setrlimit(resource.{limit}, ({size}, {size}));"
        "from depboot.cli import main; main()"
    )
    command = [sys.executable, "-B", "-c", code, *arguments, "--threads", "1", "--quiet"]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def names_in(folder):
    return [path.name for path in folder.iterdir()]
