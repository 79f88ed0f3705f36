"""`bootstrap` from end to end: its folder, its other sources, and ordinary mistakes."""

import json
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import depboot
from depboot import DepbootError
from depboot.progress import Listener, Runner
from support import Recorder, assert_trees, bare, posix, write_text

OPTIONS = {"dev": "dev.conllu", "raw": "raw.txt", "tokenized": True, "epochs": 2, "output": "run"}
MODELS = ("model.depboot", "baseline.depboot", "fast.depboot")


def bootstrap(**changes):
    return depboot.bootstrap("train.conllu", **OPTIONS | changes)


def said(function, **options):
    function(runner=(heard := Recorder()).runner, **options)
    return heard.notes


def contents(folder, names=MODELS):
    return [(folder / name).read_bytes() for name in names]


@pytest.fixture(scope="module")
def original(train, dev, tmp_path_factory):
    """A folder with the inputs, and the finished run."""
    folder = tmp_path_factory.mktemp("bootstrap")
    train[:300:10].write(folder / "train.conllu")
    dev[:20].write(folder / "dev.conllu")
    write_text(train[2000:2060], folder / "raw.txt")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        bootstrap(threads=2)
    return folder


@pytest.fixture
def here(original, tmp_path, monkeypatch):
    """A copy of it, as the working directory."""
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_folder_holds_working_models_and_their_figures(here):
    results, dev = json.loads((here / "run/results.json").read_bytes()), depboot.read("dev.conllu")
    scores = {}
    for name in ("model", "baseline", "fast"):
        assert_trees(parsed := depboot.load(f"run/{name}.depboot").parse(dev))
        scores[name] = depboot.evaluate(dev, parsed).las
        assert results["models"][name]["dev"]["LAS"] == pytest.approx(scores[name])
    assert scores["model"] >= scores["baseline"]
    assert (here / "run/report.html").exists()


def test_a_finished_run_is_read_back(here):
    heard = Recorder()
    run = bootstrap(runner=heard.runner)
    assert (heard.titles, run.fast.kind) == ([], "transition")
    assert "already holds this run" in heard.notes[-1]


@posix
def test_a_killed_run_continues_to_the_same_models(here):
    code = f"""
import os, depboot, depboot.progress as progress
class Killer(progress.Listener):
    def task(self, title):
        if title == "Student":
            os.kill(os.getpid(), 9)
        return super().task(title)
depboot.bootstrap("train.conllu", **{OPTIONS | {"output": "again"}}, runner=progress.Runner(1, Killer()))
"""  # noqa: E501
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert not list(here.glob("again/*.*[nt]"))
    # Damage to a kept stage only means that it is done again.
    max(here.glob("again/work/*.stage"), key=lambda path: path.stat().st_mtime_ns).write_bytes(
        b"cut"
    )
    heard = Recorder()
    bootstrap(output="again", runner=heard.runner)
    assert "Student" in heard.titles and "Baseline" not in heard.titles
    assert contents(here / "again") == contents(here / "run")


@pytest.mark.parametrize("changed", ["seed", "epochs", "raw", "treebank", "dev"])
def test_a_finished_run_is_not_replaced_unasked(here, original, changed):
    options = {changed: 3} if changed in ("seed", "epochs") else {}
    if name := {"raw": "raw.txt", "treebank": "train.conllu", "dev": "dev.conllu"}.get(changed):
        (here / name).write_bytes((here / name).read_bytes().replace(b"bir", b"iki"))
    with pytest.raises(DepbootError, match=f"with another {changed}.*--overwrite"):
        bootstrap(**options)
    assert contents(here / "run") == contents(original / "run")


def test_an_interrupted_overwrite_keeps_the_old_run_and_its_work_is_not_reused(here, original):
    class Stopper(Listener):
        def task(self, title):
            if title == "Student":
                raise KeyboardInterrupt
            return super().task(title)

    with pytest.raises(KeyboardInterrupt):
        bootstrap(seed=1, overwrite=True, runner=Runner(1, Stopper()))
    assert contents(here / "run") == contents(original / "run")
    assert "already holds" in said(bootstrap)[-1]
    assert list(here.glob("run/work/*.stage"))
    bootstrap(overwrite=True)
    assert contents(here / "run") == contents(original / "run")
    assert not list(here.glob("run/work/*"))


def test_two_runs_cannot_share_a_folder(here):
    class Rival(Listener):
        @contextmanager
        def task(self, title):
            yield bootstrap(output="shared")

    with pytest.raises(DepbootError, match="Another run is using shared"):
        bootstrap(output="shared", runner=Runner(1, Rival()))


def test_silver_trees_teach(here, train, command):
    train[2000:2150].write("silver.conllu")
    arguments = "train.conllu --dev dev.conllu --silver silver.conllu --epochs 2 -o taught"
    command("bootstrap", *arguments.split())
    taught, plain = (depboot.load(f"{name}/fast.depboot").about for name in ("taught", "run"))
    assert taught["taught_words"] > 2000
    assert taught["dev_scores"]["LAS"] > plain["dev_scores"]["LAS"] + 5


def test_a_function_as_encoder_is_needed_only_by_the_teacher(here):
    def encoder(sentences):
        return [np.array([[len(w), ord(w[-1]), w.istitle()] for w in words]) for words in sentences]

    run, dev = bootstrap(encoder=encoder, output="encoded"), depboot.read("dev.conllu")
    teacher = depboot.load("encoded/teacher.depboot", encoder=encoder)
    assert teacher.parse(dev).to_conllu() == run.teacher.parse(dev).to_conllu()
    for name in MODELS:
        assert_trees(depboot.load(here / "encoded" / name).parse(dev))
    assert bootstrap(encoder=encoder, parser="transition", output=None).teacher.kind == "neural"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train.conllu", "give --raw or --silver"),
        ("train.conllu --raw missing.txt", "missing.txt: No such file"),
        ("train.conllu --raw empty.txt", "The raw text is empty"),
        ("train.conllu --dev dev.conllu --raw dev.conllu", "No raw text is left"),
        ("train.conllu --raw long.txt --tokenized", "1 have over 100 words"),
        ("train.conllu --raw english.txt", "another language"),
        ("train.conllu --raw trees.txt", "CoNLL"),
        ("train.conllu --silver words.conllu", "--silver takes parsed trees"),
        ("train.conllu --raw raw.txt --dev train.conllu", "100% of the dev set"),
        ("train.conllu --raw raw.txt --dev dev.conllu --test dev.conllu", "of the test set"),
        ("train.conllu --raw raw.txt --strategy magic", "Choose from: teach"),
        ("words.conllu --raw raw.txt", "has no heads"),
        ("empty.conllu --raw raw.txt", "holds no sentences"),
    ],
)
def test_ordinary_mistakes(here, refusal, arguments, message):
    dev = depboot.read("dev.conllu")
    dev.write("trees.txt", "conllu")
    bare(dev).write("words.conllu")
    english = "".join(f"The ferry leaves at {n} and the gulls follow it.\n" for n in range(300))
    endless = " ".join(dev.words["form"].to_list() * 30)
    texts = {"empty.txt": "", "empty.conllu": "", "long.txt": endless, "english.txt": english}
    for name, text in texts.items():
        (here / name).write_text(text)
    assert message in refusal("bootstrap", *arguments.split(), "--epochs", 1, "-o", "other")
