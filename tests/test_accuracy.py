"""Floors on the demo treebank, about a point under what was measured. Seeds differ by half that."""

import pytest

import depboot


@pytest.fixture(scope="module")
def run():
    return depboot.demo()


@pytest.fixture(scope="module")
def on_dev(run):
    return {step["name"]: step["dev"] for step in run.results["steps"]}


@pytest.mark.parametrize(("parser", "floor"), [("transition", 66.2), ("graph", 68)])
def test_the_linear_parsers_with_tagger_and_lemmatiser(train, dev, parser, floor):
    scores = depboot.train(train[::10], dev=dev, parser=parser).about["dev_scores"]
    assert scores["LAS"] > floor
    assert scores["UPOS"] > 89.2 and scores["UFeats"] > 83.4
    assert scores["Lemmas"] > 89.5


def test_the_neural_parser(on_dev):
    assert on_dev["Baseline"]["LAS"] > 71.6
    assert on_dev["Baseline"]["UPOS"] > 90.5


def test_classes_and_vectors_help(on_dev):
    assert on_dev["Neural, with classes and vectors"]["LAS"] > on_dev["Baseline"]["LAS"] + 0.8
    assert on_dev["Transition, with classes"]["LAS"] > 67.7


def test_the_ensemble_beats_its_members(on_dev):
    members = [scores["LAS"] for name, scores in on_dev.items() if "with classes" in name]
    assert len(members) == 3 and on_dev["Teacher ensemble"]["LAS"] > max(members)


def test_the_students_learn_from_it(run, on_dev):
    assert on_dev["Student"]["LAS"] > on_dev["Neural, with classes and vectors"]["LAS"] + 0.5
    assert on_dev["Fast student"]["LAS"] > on_dev["Transition, with classes"]["LAS"] + 2.2
    assert on_dev["Fast student"]["UPOS"] > on_dev["Transition, with classes"]["UPOS"] + 0.3
    assert run.results["models"]["model"]["test"]["LAS"] > 75.3
    assert run.results["models"]["fast"]["test"]["LAS"] > 72.5


def test_the_raw_text_helps(run):
    assert run.verdict.startswith("The raw text helped")
    assert run.results["comparison"]["model"]["against"]["LAS"]["gain"] > 1.5
