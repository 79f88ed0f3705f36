"""What a release saved must open, and parse as it did."""

from pathlib import Path

import pytest

import depboot
from test_running_text import TEXT

STORED = Path(__file__).parent / "stored"
ANALYSIS = ["lemma", "upos", "xpos", "feats", "head", "deprel"]


def confidence(treebank):
    return treebank.words["misc"].str.strip_prefix("Conf=").cast(float)


@pytest.mark.parametrize("place", range(4))
def test_each_parser_of_format_1(place):
    model, _ = depboot.load(STORED / "format-1.depboot").parser.members[place]
    expected = depboot.read(STORED / "format-1.conllu")[8 * place : 8 * place + 8]
    parsed = model.parse(expected, confidence=True)
    same = parsed.words[ANALYSIS].hash_rows() == expected.words[ANALYSIS].hash_rows()
    # Near-ties in a neural parser depend on the processor.
    assert same.mean() >= (0.95 if model.kind == "neural" else 1)
    assert (confidence(parsed) - confidence(expected)).abs().mean() < 0.01


def test_a_run_folder_of_format_1():
    run = depboot.Run.load(STORED / "format-1-run")
    assert run.results["settings"]["strategy"]["name"] == "self-training"
    assert run.baseline.kind == "transition"
    assert run.model.parse(TEXT).to_conllu() == (STORED / "format-1-run.conllu").read_text("utf-8")
