"""Progress and displays, in a real Jupyter kernel."""

import os
import re
import subprocess
import sys

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from support import write_text

OPENING = """
import depboot, depboot.notebook, depboot.progress
# These trainings are too short to be drawn otherwise.
depboot.notebook._REDRAW_SECONDS = 0
shared = {"threads": 1}
quick = {"parser": "transition", "epochs": 2, **shared}
"""
TRAIN = "depboot.train('train.conllu', dev='dev.conllu', **quick)"


@pytest.fixture(scope="module")
def folder(train, dev, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    train[:300:10].write(folder / "train.conllu")
    dev[:20].write(folder / "dev.conllu")
    write_text(train[2000:2030], folder / "raw.txt")
    return folder


@pytest.fixture(scope="module")
def cell(folder):
    """Runs code, and returns the kind and the HTML of each output."""
    kernel = KernelManager(ip="127.0.0.1", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    kernel.start_kernel(cwd=folder, env=os.environ | {"IPYTHONDIR": str(folder)})
    client = kernel.client()
    client.start_channels()
    client.wait_for_ready(60)

    def cell(code):
        messages = []
        reply = client.execute_interactive(OPENING + code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        return [
            (message["msg_type"], message["content"].get("data", {}).get("text/html"))
            for message in messages
            if message["msg_type"] not in ("status", "execute_input")
        ]

    try:
        yield cell
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def assert_progress(outputs):
    """One output, redrawn in place, whose bars are gone in the end."""
    kinds, drawn = zip(*outputs, strict=True)
    assert kinds[0] == "display_data" and set(kinds[1:]) == {"update_display_data"}
    assert any(re.search("<progress.*Training", html) for html in drawn)
    assert "<progress" not in drawn[-1]


def test_train_shows_progress(cell):
    assert_progress(cell(f"model = {TRAIN}"))


def test_a_run_shows_progress_and_then_itself(cell):
    *progress, (kind, html) = cell(
        "depboot.bootstrap('train.conllu', dev='dev.conllu', raw='raw.txt', tokenized=True,"
        " strategy=depboot.strategy('self-training', iterations=1, word_classes='none'), **quick)"
    )
    assert_progress(progress)
    assert kind == "execute_result" and 'class="verdict"' in html and "<svg" in html
    assert "<details><summary>Settings" in html
    # A rule for `body` or `table` would restyle the whole notebook.
    rules = re.findall(r"^\s*([^@\s].*?) \{", html.partition("</style>")[0], re.MULTILINE)
    assert rules and all(rule.startswith(".depboot") for rule in rules)


def test_an_experiment_shows_progress_and_then_itself(cell):
    spec = {
        "treebanks": {"<img src=x>": {"train": "train.conllu", "test": "dev.conllu"}},
        "methods": {"told": {"strategy": "oracle-labels", "epochs": 2}},
    }
    *progress, (kind, html) = outputs = cell(f"depboot.experiment({spec!r}, **shared)")
    assert_progress(progress)
    assert kind == "execute_result" and "&lt;img src=x&gt;" in html
    assert not any("<img" in html for _, html in outputs)


def test_notes_stay_text(cell):
    ((_, html),) = cell("depboot.notebook.default_listener().note('<b>$1 and $2')")
    assert "&lt;b&gt;$1 and $2" in html and "mathjax_ignore" in html


def test_a_runner_of_ones_own_is_silent(cell):
    assert cell(f"quick['runner'] = depboot.progress.Runner(1); model = {TRAIN}") == []


def test_a_script_is_silent_even_with_ipython_at_hand(folder):
    code = f"import IPython\n{OPENING}\n{TRAIN}"
    result = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
