"""The folder of a run: nothing of the user's is touched, and nothing stale is reused."""

import os
from pathlib import Path

import pytest

import depboot
from depboot import DepbootError
from support import Recorder, posix, write_text


@pytest.fixture
def run(train, dev, tmp_path, monkeypatch):
    """Bootstraps in a new working directory, and gives the run and what was said."""
    monkeypatch.chdir(tmp_path)
    train[:300:10].write("train.conllu")
    Path("texts").mkdir()
    write_text(train[2000:2100], Path("texts/raw.txt"))

    def run(**changes):
        heard = Recorder()
        options = {"raw": "texts", "tokenized": True, "strategy": "classes", "output": "run"}
        done = depboot.bootstrap(
            "train.conllu", dev=dev[:20], epochs=1, runner=heard.runner, **options | changes
        )
        return done, " ".join(heard.notes + heard.titles)

    return run


def test_the_users_files_stay(run):
    Path("work").mkdir()
    names = [
        "work/settings.json",
        "work/my.stage",
        f"work/{'0' * 32}.stage",
        ".notes.part",
        ".lock",
    ]
    for name in [*names, "work/.x.part", "summary.md"]:
        Path(name).write_text("mine")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    run(output=".")
    run(output=".", seed=1, overwrite=True)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("name", ["results.json", "report.html", "fast.depboot"])
def test_not_even_overwrite_replaces_a_file_of_the_users(run, name):
    Path(name).write_text('{"format": "mine"}')
    with pytest.raises(DepbootError, match=f"holds {name}, which no finished run"):
        run(output=".", overwrite=True)
    assert "mine" in Path(name).read_text()


def test_overwrite_removes_the_old_runs_other_models(run):
    run(strategy="teach")
    run(overwrite=True)
    assert sorted(path.name for path in Path("run").glob("*.depboot")) == [
        "baseline.depboot",
        "model.depboot",
    ]


def test_a_failure_in_writing_leaves_the_old_run_whole(run, monkeypatch):
    run()
    before = {path: path.read_bytes() for path in Path("run").glob("*.*")}
    opening = Path.open

    def full(path, *arguments, **options):
        if path.name.startswith(".report.html") and arguments == ("wb",):
            raise OSError(28, "No space left on device")
        return opening(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(OSError, match="No space"):
        run(seed=1, overwrite=True)
    assert {path: path.read_bytes() for path in Path("run").glob("*.*")} == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\t_\n2\t", "\tSpaceAfter=No\n2\t"),
        ("# text = ", "# text =  x"),
        ("\n1\t", "\n1-2\tab" + "\t_" * 8 + "\n1\t"),
    ],
)
def test_what_the_segmenter_learns_from_is_part_of_the_run(run, old, new):
    text = (path := Path("train.conllu")).read_text("utf-8").replace("SpaceAfter=No", "_")
    path.write_text(text, "utf-8")
    run()
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")
    with pytest.raises(DepbootError, match="with another treebank"):
        run()


def test_an_own_keep_counts_as_the_same_only_if_it_keeps_the_same(run):
    limits = {"words": 5}

    class Long:
        def __call__(self, batch):
            return batch.trees.lengths > limits["words"]

    def loop(**options):
        return run(strategy=depboot.Loop(keep=Long(), step=10, iterations=1), **options)

    first, _ = loop()
    _, said = loop()
    assert "already holds this run" in said and "Baseline" not in said
    limits["words"] = 20
    with pytest.raises(DepbootError, match="your own code has changed"):
        loop()
    assert depboot.Run.load("run").results["facts"] == first.results["facts"]
    assert loop(overwrite=True)[0].results["facts"]["selected"]["loop"]["words"] > 200


@pytest.mark.parametrize("output", ["texts/run", "texts"])
def test_a_run_inside_the_raw_folder_is_not_read_as_text(run, output):
    run(output=output, strategy=depboot.Loop(keep=lambda batch: batch.agreed, iterations=0))
    assert list(Path(output).glob("work/*.stage"))
    again, _ = run(output=output, overwrite=True)
    assert again.results["data"]["raw"]["sources"] == ["raw.txt"]
    assert "already holds" in run(output=output)[1]


@posix
def test_a_raw_file_whose_name_is_not_utf_8(run):
    Path("texts/raw.txt").rename(os.fsdecode(b"texts/caf\xe9.txt"))
    run()
    assert depboot.Run.load("run").results["data"]["raw"]["sources"] == ["caf\\xe9.txt"]


def test_raw_text_has_an_encoding_of_its_own(run, command, refusal):
    text = Path("texts/raw.txt").read_text("utf-8")
    Path("texts/raw.txt").write_text(text, "iso8859-9", errors="ignore")
    Path("same.txt").write_text(Path("texts/raw.txt").read_text("iso8859-9"), "utf-8")
    arguments = ["bootstrap", "train.conllu", "--tokenized", "--strategy", "classes", "--epochs", 1]
    assert "with --raw-encoding" in refusal(*arguments, "--raw", "texts", "-o", "a")
    command(*arguments, "--raw", "texts", "--raw-encoding", "iso8859-9", "-o", "a")
    command(*arguments, "--raw", "same.txt", "-o", "b")
    ours, theirs = (depboot.Run.load(name).results["steps"] for name in "ab")
    assert ours == theirs
    suggest = ["suggest", "a/model.depboot", "-n", 3, "--tokenized", "--exclude", "train.conllu"]
    ours, theirs = (
        [line for line in command(*suggest, *text).split("\n") if "\t" in line]
        for text in (["texts", "--raw-encoding", "iso8859-9"], ["same.txt"])
    )
    assert ours and ours == theirs


def test_the_oracle_needs_no_text(run):
    assert "This is an oracle" in run(strategy="oracle-labels", raw=())[0].verdict
