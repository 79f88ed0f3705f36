"""Specs, the grid, and its tables."""

import csv
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest

import depboot
from depboot.cli import main
from depboot.errors import DepbootError
from depboot.experiments.spec import read_spec
from depboot.progress import Listener, Runner
from depboot.report import markup
from depboot.report.document import Table

EXAMPLES = Path(__file__).parents[1] / "examples"
SPEC = """
seeds = [0, 1]

[treebanks."=tr"]
train = "train.conllu"
dev = "dev.conllu"
test = "test.conllu"
raw = { web = "a.conllu", wiki = ["b.conllu"] }

[methods.self-training]
step = 20
iterations = 2
epochs = 2
word_classes = "none"

[methods."<b>told</b>"]
strategy = "oracle-labels"
epochs = 2
"""


@pytest.fixture(scope="module")
def spec(tmp_path_factory, train, dev, held_out):
    folder = tmp_path_factory.mktemp("grid")
    parts = {"train": train[:40], "dev": dev[:20], "test": held_out[:30]}
    for name, part in (parts | {"a": train[100:200], "b": train[200:300]}).items():
        part.write(folder / f"{name}.conllu")
    (folder / "spec.toml").write_text(SPEC)
    return folder / "spec.toml"


class Watch(Listener):
    def __init__(self, stop=None):
        self.stop, self.titles = stop, []

    @contextmanager
    def task(self, title):
        self.titles.append(title)
        if (title, self.titles.count(title)) == self.stop:
            raise KeyboardInterrupt
        yield lambda fraction: None


@pytest.fixture(scope="module")
def finished(spec):
    watch = Watch()
    return depboot.experiment(spec, spec.parent / "out", runner=Runner(1, watch)), watch.titles


def test_shared_work_is_done_once_for_each_seed(finished):
    done, titles = finished
    assert len(done.table) == 8
    assert titles.count("Baseline") == titles.count("Training the tagger") == 2


def test_the_baseline_is_what_train_gives(spec, finished):
    train, dev, test = (depboot.read(spec.parent / f"{n}.conllu") for n in ("train", "dev", "test"))
    model = depboot.train(train, dev=dev, parser="transition", epochs=2, seed=1, threads=1)
    row = finished[0].table.filter(method="baseline", seed=1)
    assert row["LAS"].item() == depboot.evaluate(test, model.parse(test)).las


def test_the_summary_is_the_mean_and_spread_of_the_runs(finished):
    done = finished[0]
    groups = done.table.group_by("raw", "method", maintain_order=True)
    expected = groups.agg(pl.col("LAS").mean(), LAS_sd=pl.col("LAS").std())
    for column in ("LAS", "LAS_sd"):
        assert done.summary[column].to_list() == pytest.approx(expected[column].to_list())
    assert done.summary.filter("oracle")["LAS_significant"].item()
    assert "of 2 comparisons" in done.verdict


def test_names_stay_text_in_every_file(spec, finished):
    out = spec.parent / "out"
    assert {row["treebank"] for row in csv.DictReader((out / "results.csv").open())} == {"'=tr"}
    assert "<b>" not in (out / "report.html").read_text("utf-8")
    assert r"\<b\>told\</b\> (oracle)" in (out / "summary.md").read_text("utf-8")
    table = Table(["a"], [["[x] 5% a_b \\input{c}"]])
    assert r"{[}x{]} 5\% a\_b \textbackslash{}input\{c\} \\" in markup.latex(table)


def test_an_interrupted_experiment_continues(spec, finished, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        depboot.experiment(spec, tmp_path, runner=Runner(1, Watch(("Iteration 2", 4))))
    resumed = depboot.experiment(spec, tmp_path, runner=Runner(1, watch := Watch()))
    assert "1 runs" in watch.titles
    assert resumed.table.drop("seconds").equals(finished[0].table.drop("seconds"))


def test_another_spec_needs_overwrite_and_reuses_runs(spec, finished, tmp_path, capsys):
    shutil.copytree(spec.parent / "out", tmp_path / "out")
    (tmp_path / "less.toml").write_text(SPEC.replace("[0, 1]", "[1]"))
    arguments = [
        "experiment",
        tmp_path / "less.toml",
        "-o",
        tmp_path / "out",
        "--data",
        spec.parent,
    ]
    with pytest.raises(SystemExit):
        main(list(map(str, arguments)))
    assert "--overwrite" in capsys.readouterr().err
    main([*map(str, arguments), "--overwrite"])
    printed = capsys.readouterr()
    assert "4 of the 4 runs are already done" in printed.err
    assert "self-training" in printed.out


def test_folds_score_every_tree_once(spec):
    small = {"tr": {"train": "train.conllu", "folds": 2, "raw": "a.conllu"}}
    methods = {"confidence": {"step": 5, "iterations": 1, "epochs": 1}}
    grid = {"treebanks": small, "methods": methods, "tags": "given"}
    done = depboot.experiment(grid, data=spec.parent, threads=1)
    assert done.table["fold"].to_list() == [1, 1, 2, 2]
    assert set(done.table["UPOS"]) == {100}
    counted = done.results["summary"][0]["details"]["by_known"]
    whole = depboot.read(spec.parent / "train.conllu")
    assert sum(row["words"] for row in counted) == whole.word_count


def test_a_cluster_gives_the_same_table(spec, finished):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        done = depboot.experiment(spec, client=cluster.scheduler_address)
    assert done.table.drop("seconds").equals(finished[0].table.drop("seconds"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("iterations", "iteratons", "methods.self-training.iteratons: .* mean iterations"),
        ("a.conllu", "c.conllu", "raw.web: there is no file .*c.conllu"),
        ("step = 20", "step = 'many'", "step: .* not 'many'"),
        ("step = 20", "margin = 1", "no use for --margin"),
        ("step = 20", "labeller = ['self', 'transition']", "different parsers"),
        ('"oracle-labels"', '"oracle"', "no strategy 'oracle'"),
        ('test = "test.conllu"', "", "either test, or folds"),
        ("raw =", "# raw =", "needs raw text"),
        ("[0, 1]", "[1, 1]", "seeds: .* twice"),
        ("[0, 1]", "[0, 1", "not valid TOML: .*line"),
    ],
)
def test_mistakes_are_named_before_any_work(spec, tmp_path, old, new, message):
    (tmp_path / "spec.toml").write_text(SPEC.replace(old, new))
    with pytest.raises(DepbootError, match=message):
        depboot.experiment(tmp_path / "spec.toml", tmp_path / "out", data=spec.parent)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_the_examples_are_valid(example, tmp_path):
    for name in re.findall(r'"((?:treebanks|raw)/[^"]+)"', example.read_text("utf-8")):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
    assert read_spec(example, tmp_path).methods
