"""Interruptions, full disks and input past the limits: nothing is lost, and nothing hangs."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import depboot
from depboot import limits
from depboot.progress import Listener, Runner
from support import DEPBOOT, PARSERS, names_in, posix, run_limited, write_text

pytestmark = posix


def heed_ctrl_c():
    """A test run in the background starts with the signal ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.mark.parametrize("parser", PARSERS)
def test_ctrl_c_stops_training_within_a_second(few_trees, parser):
    sent = []

    class Impatient(Listener):
        @contextmanager
        def task(self, title):
            def progress(fraction):
                if "parser" in title and fraction > 0 and not sent:
                    # Processor time, which a busy machine does not stretch.
                    sent.append(time.process_time())
                    os.kill(os.getpid(), signal.SIGINT)

            yield progress

    heed_ctrl_c()
    with pytest.raises(KeyboardInterrupt):
        depboot.train(few_trees, parser=parser, epochs=2000, runner=Runner(1, Impatient()))
    assert time.process_time() - sent[0] < 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_the_old_file(few_trees, tmp_path, number):
    few_trees.write(tmp_path / "trees.conllu")
    (old := tmp_path / "model").write_text("old")
    heed_ctrl_c()
    command = [
        *DEPBOOT,
        *["train", "trees.conllu", "-o", "model", "--epochs", "2000", "--threads", "1"],
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert b"No dev set" in process.stderr.readline()
        process.send_signal(number)
        assert (process.wait(60), b"Traceback" in process.stderr.read()) == (128 + number, False)
    assert (old.read_text(), len(names_in(tmp_path))) == ("old", 2)


def test_a_closed_pipe_ends_quietly(model_file, few_dev, tmp_path):
    few_dev.write(path := tmp_path / "dev.conllu")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*DEPBOOT, "parse", model_file, path, "--quiet"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("name", ["parse", "train"])
def test_a_full_disk_leaves_the_old_file(model_file, few_dev, tmp_path, name):
    few_dev.write(trees := tmp_path / "trees.conllu")
    (old := tmp_path / "old").write_text("old")
    arguments = [model_file, trees] if name == "parse" else [trees, "--epochs", "1"]
    result = run_limited("RLIMIT_FSIZE", 10_000, name, *arguments, "-o", old)
    assert (result.returncode, result.stderr) == (1, f"depboot: {old}: File too large.\n")
    assert (old.read_text(), len(names_in(tmp_path))) == ("old", 2)


@pytest.mark.parametrize(
    "arguments",
    [
        "parse model trees.conllu -o trees.conllu",
        "parse model trees.conllu -o link.conllu",
        "parse model trees.conllu -o model",
        "train trees.conllu -o link.conllu",
        "train other.conllu --dev trees.conllu -o trees.conllu",
        "suggest model trees.conllu -n 1 -o trees.conllu",
        "suggest model other.conllu -n 1 --exclude trees.conllu -o trees.conllu",
        "ensemble model model -o model",
        "train trees.conllu --init model -o model",
    ],
)
def test_no_input_is_overwritten(refusal, model_file, few_dev, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    few_dev.write("trees.conllu")
    (tmp_path / "link.conllu").symlink_to("trees.conllu")
    (tmp_path / "model").write_bytes(model_file.read_bytes())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "is also an input" in refusal(*arguments.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_fault_late_in_the_input_leaves_no_output(
    refusal, model_file, few_dev, tmp_path, monkeypatch
):
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", 1000)
    with write_text(few_dev, text := tmp_path / "text.txt").open("ab") as file:
        file.write(b"caf\xe9\n")
    assert "line 61" in refusal("parse", model_file, text, "--tokenized", "-o", tmp_path / "out")
    assert names_in(tmp_path) == ["text.txt"]


@pytest.mark.parametrize(
    ("words", "message"), [(1_000_000, "more than 5,000 words"), (20_000_000, "limit of 32 MB")]
)
def test_input_past_the_limits_is_refused_in_little_memory(model_file, tmp_path, words, message):
    (text := tmp_path / "text.txt").write_text("ve " * words)
    result = run_limited("RLIMIT_DATA", 1 << 30, "parse", model_file, text, "--tokenized")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "line 1" in result.stderr and message in result.stderr


def test_too_many_labels_are_refused(refusal, tmp_path):
    rows = (f"1\tword\t_\t_\t_\t_\t0\tlabel{n}\t_\t_\n\n" for n in range(limits.LABELS + 1))
    (trees := tmp_path / "trees.conllu").write_text("".join(rows))
    assert "2,001 different labels" in refusal("train", trees, "-o", tmp_path / "model")


def test_the_next_run_removes_a_killed_ones_draft_but_not_a_live_ones(
    command, few_trees, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    few_trees.write("trees.conllu")
    arguments = ["train", "trees.conllu", "-o", "model", "--threads", "1", "--epochs"]
    with subprocess.Popen([*DEPBOOT, *arguments, "2000"], stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        command(*arguments, 1)
        drafts = list(tmp_path.glob(".*.part"))
        process.kill()
    assert len(drafts) == 1 and drafts[0].exists()
    command(*arguments, 1)
    assert sorted(names_in(tmp_path)) == ["model", "trees.conllu"]


def test_ctrl_c_stops_parallel_trainings(few_trees, train):
    sent = []

    class Impatient(Listener):
        @contextmanager
        def task(self, title):
            def progress(fraction):
                if title == "Baseline" and fraction > 0.001 and not sent:
                    sent.append(time.process_time())
                    os.kill(os.getpid(), signal.SIGINT)

            yield progress

    heed_ctrl_c()
    # As the handler of polars does, this makes the system resume a wait after the signal.
    signal.siginterrupt(signal.SIGINT, False)
    with pytest.raises(KeyboardInterrupt):
        depboot.bootstrap(
            few_trees, raw=train[2000:2050], epochs=2000, runner=Runner(2, Impatient())
        )
    assert time.process_time() - sent[0] < 2


def test_ctrl_c_ends_a_wait_for_standard_input(cases):
    heed_ctrl_c()
    path = str(cases / "clean.conllu")
    code = f"import depboot; depboot.read({path!r}); print(flush=True); depboot.read('-')"
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT
