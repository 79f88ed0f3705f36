"""The loop, what it keeps, and the named strategies."""

import runpy
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import depboot
from depboot._native import UNKNOWN
from depboot.bootstrapping import Plan, Setup
from depboot.bootstrapping.raw import Texts
from depboot.bootstrapping.strategies import selection
from depboot.bootstrapping.strategies.named import STRATEGIES
from depboot.bootstrapping.strategies.pool import Labelling, Ranking
from depboot.cache import Cache
from depboot.cli import main
from depboot.errors import DepbootError
from depboot.options.declare import pick
from depboot.options.reading import RawReading
from depboot.options.training import TrainingOptions
from depboot.parsers import Graph
from depboot.progress import Listener, Runner
from depboot.training.labels import reduce_labels


@pytest.fixture(scope="module")
def small(train, dev):
    return {"treebank": train[:60], "dev": dev[:40], "raw": train[100:400], "epochs": 2}


def set_up(small, cache, threads=1, **options):
    trees, texts = (
        (small["treebank"], small["dev"], None),
        Texts([small["raw"]], (), pick(RawReading, {})),
    )
    options = pick(TrainingOptions, {"epochs": 2} | options)
    return Setup.of(trees, texts, depboot.Loop(), options, cache, Runner(threads))


@pytest.fixture(scope="module")
def cache():
    return Cache()


@pytest.fixture
def setup(small, cache):
    return set_up(small, cache)


@pytest.fixture
def baseline(setup):
    return Labelling(setup, setup.trainer.fit(setup.baseline_plan()))


def trees(tmp_path, *rows):
    """From `head label misc` for each word; an empty row ends a sentence."""
    lines, number = [], 0
    for row in rows:
        number = number + 1 if row else 0
        head, label, misc = [*row.split(), "_", "_", "_"][:3]
        lines.append(f"{number}\tw\t_\t_\t_\t_\t{head}\t{label}\t_\t{misc}" if row else "")
    (tmp_path / "t.conllu").write_text("\n".join(lines) + "\n\n")
    return depboot.read(tmp_path / "t.conllu")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"score": "mean"}, [0.7, 0.8]),
        ({"score": "product"}, [0.3 ** (1 / 3), 0.8]),
        ({"score": "inter-chunk", "chunk_labels": "det, root"}, [0.8, 0.8]),
        ({"score": "min"}, [False, True]),
        ({"score": "max", "threshold": 0.9}, [True, False]),
    ],
)
def test_sentence_scores(tmp_path, options, expected):
    parsed = trees(tmp_path, "2 det:x", "3 obj", "0 root", "", "0 root")
    confidence = np.array([0.5, 0.6, 1, 0.8], np.float32)
    batch = depboot.Batch([parsed], confidence, np.ones(4, bool), parsed)
    assert selection.Confident(**options)(batch).tolist() == pytest.approx(expected)


def test_chunks_come_from_marks_or_else_from_childless_words(tmp_path):
    assert selection.chunk_labels(trees(tmp_path, "2 a", "3 b", "0 root", "3 c")) == {"a", "c"}
    marked = ["2 a ChunkId=NP", "3 b ChunkId=VP", "0 root ChunkId=VP", "3 c ChunkId=NP2"]
    assert selection.chunk_labels(trees(tmp_path, *marked)) == {"b"}


def test_label_reduction_keeps_the_commonest(tmp_path):
    whole = trees(tmp_path, "0 ROOT-VAN-ATT", "1 A-B", "1 A-B", "1 nmod:poss", "1 -x-y", "1 _")
    reduced = whole.with_analysis(reduce_labels(whole.to_corpus(), 1))
    assert reduced.column("deprel").to_list() == ["ROOT", "A-B", "A-B", "nmod", "-x", None]


def test_agreed_sentences_get_the_same_tree_from_both(setup):
    plans = setup.baseline_plan(), Plan("graph", setup.recipe.for_parser(Graph))
    parsers = [setup.trainer.fit(plan) for plan in plans]
    ranking = Ranking(setup, [Labelling(setup, one) for one in parsers], selection.Agreed())
    drawn, places, tally = ranking.draw(10_000, [])
    pool = depboot.Treebank.from_corpus(setup.raw.pool)
    ours, theirs = (depboot.Model(parser).parse(pool).words for parser in parsers)
    same = ours.with_columns(
        same=(ours["head"] == theirs["head"]) & (ours["deprel"] == theirs["deprel"])
    )
    agreed = same.group_by("sentence", maintain_order=True).agg(pl.col("same").all())["same"]
    assert places == agreed.arg_true().to_list()
    assert 0 < len(drawn) == tally["agreed_sentences"] < len(pool)


def test_scores_draw_the_best_that_are_left(setup, baseline):
    ranking = Ranking(setup, [baseline], lambda batch: batch.trees.lengths)
    first, places, _ = ranking.draw(5, [])
    second, *_ = ranking.draw(5, places)
    longest = np.sort(setup.raw.pool.lengths())[::-1]
    assert sorted(first.lengths(), reverse=True) == longest[:5].tolist()
    assert sorted(second.lengths(), reverse=True) == longest[5:10].tolist()


def test_partial_trees_hold_only_the_confident_arcs(setup, baseline):
    drawn, *_ = Ranking(setup, [baseline], selection.ConfidentArcs(0.6)).draw(10_000, [])
    confidence = np.concatenate([sure for _, sure in baseline.blocks(setup)])
    known = drawn.heads() != UNKNOWN
    assert 0 < known.sum() == (confidence >= 0.6).sum() < len(known)
    assert np.array_equal(known, drawn.column("deprel")[0] != UNKNOWN)


def test_a_keep_of_the_wrong_shape_is_explained(setup, baseline):
    with pytest.raises(DepbootError, match="for each of the"):
        Ranking(setup, [baseline], lambda batch: [True]).draw(5, [])


@pytest.mark.parametrize("name", list(STRATEGIES)[1:8])
def test_every_loop_adds_sentences_and_never_clearly_loses_on_dev(setup, name):
    threshold = {"threshold": 0.5} if name == "confident-arcs" else {}
    outcome = depboot.strategy(name, step=3, iterations=2, **threshold).run(setup)
    assert [step["added"] for step in setup.steps if "iteration" in step] == [0, 3, 6]
    assert outcome.facts["selected"][name]["sentences"] == 6
    best = max(step["dev"]["LAS"] for step in setup.steps)
    assert outcome.best.las > best - setup.trainer.split.doubt > best - 7


def test_a_loop_stops_by_itself_and_the_same_on_more_threads(setup, small, tmp_path):
    loop, wide = depboot.Loop(step=2, classes=None), set_up(small, Cache(tmp_path), threads=3)
    one, three = loop.run(setup), loop.run(wide)
    resumed = loop.run(set_up(small, Cache(tmp_path), threads=3))
    assert setup.steps[-1]["iteration"] == int(one.contender.name.split()[1]) + 6
    assert (setup.steps, one.facts) == (wide.steps, three.facts)
    assert len({each.contender.parser.core.to_bytes() for each in (one, three, resumed)}) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"word_classes": "brown"},
        {"word_classes": "lda", "lda_iterations": 5, "lda_min_confidence": 0.3, "lda_backoff": 2},
    ],
)
def test_classes_come_from_the_raw_text(setup, options):
    outcome = depboot.strategy("classes", class_count=8, **options).run(setup)
    found = outcome.contender.parser.classes.lookup(setup.raw.pool.column("form")[1])
    assert 2 <= len(set(found[:, 0].tolist()) - {0}) <= 8


def test_the_guesser_learns_from_its_surest_guesses(setup):
    outcome = depboot.strategy("label-first", margin=0.5).run(setup)
    (_, plain, taught) = outcome.gains[-1]
    assert 0 < (taught.plan.recipe.guessed_labels.column("deprel")[0] != UNKNOWN).mean() < 1
    assert plain.parser.guesser.to_bytes() != taught.parser.guesser.to_bytes()


def test_the_oracle_is_scored_but_not_kept(small, held_out):
    run = depboot.bootstrap(**small, test=held_out[:40], strategy="oracle-labels", threads=1)
    (scores,) = run.results["also_scored"].values()
    assert scores["LAS"]["gain"] > 10
    assert "oracle" in run.verdict
    assert run.model is run.baseline


def test_the_example_runs_with_a_neural_learner(small, cache):
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "custom_strategy.py")
    neural = set_up(small, cache, parser="neural", epochs=1)
    loop = replace(example["strategy"], labellers=["graph"], step=5, iterations=1, classes=None)
    contender = loop.run(neural).contender
    assert contender.parser.name == "neural"
    assert len(contender.plan.others[0].trees) == 5
    assert contender.plan.others[0].trees.lengths().min() >= 10


class Watch(Listener):
    def __init__(self, stop=None):
        self.stop, self.titles = stop, []

    @contextmanager
    def task(self, title):
        if title == self.stop:
            raise KeyboardInterrupt
        self.titles.append(title)
        yield lambda fraction: None


def test_a_killed_loop_resumes_to_the_same_result(small, tmp_path):
    strategy = depboot.strategy("co-training", step=20, iterations=4, mutual=True)

    def run(output, watch):
        return depboot.bootstrap(**small, strategy=strategy, output=output, runner=Runner(1, watch))

    whole = run(None, watch := Watch())
    assert "Iteration 1: the graph labeller" in watch.titles
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, Watch("Iteration 4"))
    resumed = run(tmp_path, watch := Watch())
    assert "Iteration 1: the graph labeller" not in watch.titles
    assert resumed.model.to_bytes() == whole.model.to_bytes()
    for part in ("steps", "facts"):
        assert resumed.results[part] == whole.results[part]


def test_corpora_are_compared_and_their_names_stay_text(small, train, tmp_path, capsys):
    names = ["<img src=x> $a_b$ [red].conllu", "_wiki.conllu"]
    files = {"t": small["treebank"], "d": small["dev"], "s": train[500:520]}
    files |= {names[0]: train[100:200], names[1]: train[200:300]}
    t, d, s, *raw = (str(tmp_path / name) for name in files)
    for name, treebank in files.items():
        treebank.write(tmp_path / name, "conllu")
    options = [
        "--strategy",
        "self-training",
        "--step",
        "60",
        "--compare-raw",
        "--epochs",
        "2",
        "--threads",
        "1",
        "-q",
    ]
    inputs = [t, "--dev", d, "--silver", s, "--raw", *raw]
    main(["bootstrap", *inputs, "-o", str(tmp_path / "run"), *options])
    steps = depboot.Run.load(tmp_path / "run").results["steps"]
    for name in names:
        curve = [step for step in steps if step["series"] == name and "iteration" in step]
        assert [step["silver_sentences"] for step in curve] == [20, 80, 120]
    assert "[red]" in capsys.readouterr().out
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    chart = page[page.index("<svg") : page.index("</svg>")]
    assert "<img" not in page
    assert "&lt;img src=x&gt; $a_b$ [red].conllu</text>" in chart
    assert "_wiki.conllu</text>" in chart


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("teach", {"step": 5}, "no use for --step"),
        ("classes", {"lda_best": 2}, "--word-classes lda"),
        ("agreement", {"labeller": ["graph"]}, "two labellers"),
        ("confidence", {"threshold": 90}, "between 0 and 1"),
        ("self-training", {"step": 0}, "--step"),
        ("selftraining", {}, "Choose from"),
    ],
)
def test_mistakes_are_named(name, options, message):
    with pytest.raises(DepbootError, match=message):
        depboot.strategy(name, **options)
