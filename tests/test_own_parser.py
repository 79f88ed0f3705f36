"""A user's own parser and strategy, through the public protocols."""

import runpy
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import depboot
from depboot import DepbootError, Treebank
from support import DEPBOOT, assert_trees, write_text

EXAMPLE = Path(__file__).parents[1] / "examples" / "own_parser.py"


@dataclass
class Chain(depboot.Parser):
    """Hangs each word on the next, with the treebank's commonest label."""

    name = "chain"

    label: str

    @classmethod
    def train(cls, training):
        return cls(Treebank.from_corpus(training.gold).words["deprel"].mode().sort()[0])

    def parse(self, corpus, runner, scored):
        trees = Treebank.from_corpus(corpus)
        is_last = trees.ids == np.repeat(trees.lengths, trees.lengths)
        parsed = corpus.with_heads(np.where(is_last, 0, trees.ids + 1).astype(np.uint32))
        return parsed.with_column("deprel", is_last.astype(np.uint32), [self.label, "root"])

    def store(self, parts):
        return {"label": self.label}

    @classmethod
    def load(cls, entry, parts):
        return cls(entry["label"])


@pytest.fixture
def small(train, dev):
    return {"treebank": train[:300:10], "dev": dev[:40], "raw": train[2000:2150], "epochs": 2}


def test_a_class_is_trained_and_labels_in_a_loop(small, tmp_path):
    strategy = depboot.strategy("agreed-arcs", labeller=["self", Chain], step=50, iterations=1)
    run = depboot.bootstrap(**small, strategy=strategy, output=tmp_path)
    selected = run.results["facts"]["selected"]["agreed-arcs"]
    assert 0 < selected["arcs"] < selected["words"] / 2
    assert run.results["settings"]["strategy"]["labellers"] == ["self", "chain"]


def test_it_votes_in_an_ensemble_and_is_stored_with_it(model_of, few_dev, tmp_path):
    model, chain = model_of("graph"), Chain("dep")
    own = depboot.Model(chain).parse(few_dev).heads
    for weights, expected in ([1, 100], own), ([1000, 1], model.parse(few_dev).heads):
        joined = depboot.ensemble([model, chain], weights)
        assert (joined.parse(few_dev).heads == expected).mean() > 0.95
    joined.save(path := tmp_path / "model")
    again = depboot.load(path, parsers=[Chain])
    assert again.parse(few_dev).to_conllu() == joined.parse(few_dev).to_conllu()
    with pytest.raises(DepbootError, match=r"a parser 'chain'.*parsers=\["):
        depboot.load(path)


def test_a_parser_that_loses_words_is_named(few_dev):
    class Sloppy(Chain):
        def parse(self, corpus, runner, scored):
            return super().parse(corpus.select([0]), runner, scored)

    with pytest.raises(DepbootError, match="The parser chain must return"):
        depboot.Model(Sloppy("dep")).parse(few_dev)


def test_the_example_lets_a_stronger_toolkit_teach(small, train, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    depboot.train(train[2200::2], dev=small["dev"], parser="transition").save("strong")
    small["treebank"].write("train.conllu")
    small["dev"].write("dev.conllu")
    write_text(small["raw"], tmp_path / "raw.txt")
    files = ["train.conllu", "dev.conllu", "raw.txt"]
    monkeypatch.setattr(sys, "argv", ["", *files, *DEPBOOT, "parse", "strong"])
    run = runpy.run_path(EXAMPLE, run_name="__main__")["run"]
    assert capsys.readouterr().out.count("and the parser toolkit may have helped") == 2
    assert run.results["facts"]["teacher"] == "Labeller 1: toolkit"
    assert run.model.about["dev_scores"]["LAS"] > run.baseline.about["dev_scores"]["LAS"] + 5


def test_an_own_strategy_as_the_docs_show_it(small):
    text = (Path(__file__).parents[1] / "docs" / "strategies.md").read_text("utf-8")
    code = text[text.index("from depboot.bootstrapping import") :].partition("```")[0]
    exec(code, names := {"depboot": depboot})
    run = depboot.bootstrap(**small, strategy=names["AllAtOnce"]())
    assert [step["silver_sentences"] > 100 for step in run.results["steps"]] == [False, True]
    assert_trees(run.model.parse(small["dev"]))
