"""`train`, and the mistakes that people make with it."""

import zlib
from dataclasses import replace

import numpy as np
import pytest

import depboot
from depboot import DepbootError
from depboot._native import UNKNOWN
from support import PARSERS, Recorder, assert_trees, bare, quick


def las(model, gold):
    return depboot.evaluate(gold, model.parse(gold)).las


@pytest.mark.parametrize("parser", PARSERS)
def test_each_parser_learns(model_of, few_dev, parser):
    model = model_of(parser, epochs=20) if parser == "neural" else model_of(parser)
    assert model.kind == parser
    assert model.about["dev_scores"]["LAS"] == pytest.approx(las(model, few_dev))
    assert las(model, few_dev) > 25


@pytest.mark.parametrize("parser", PARSERS)
def test_the_seed_alone_decides_the_bytes(model_of, parser):
    first = model_of(parser).to_bytes()
    assert model_of(parser, threads=2).to_bytes() == first
    assert (
        model_of(parser, seed=1).parser.core.to_bytes() != model_of(parser).parser.core.to_bytes()
    )


@pytest.mark.parametrize("parser", PARSERS)
@pytest.mark.parametrize("columns", [["head"], ["head", "deprel"], ["head", "deprel", "xpos"]])
def test_columns_may_be_missing(few_trees, parser, columns):
    trees = few_trees[:12].with_analysis(few_trees[:12].to_corpus(columns))
    parsed = depboot.train(trees, **quick(parser)).parse(few_trees[20:25], confidence=True)
    assert (parsed.heads != UNKNOWN).all()
    for name in ("lemma", "upos", "feats"):
        assert parsed.words[name].null_count() == parsed.word_count


@pytest.mark.parametrize("parser", PARSERS)
@pytest.mark.parametrize("case", ["clean", "partial-heads"])
def test_the_smallest_treebanks(cases, few_dev, parser, case):
    assert_trees(depboot.train(cases / f"{case}.conllu", **quick(parser)).parse(few_dev))


@pytest.mark.parametrize("parser", PARSERS)
def test_a_long_sentence_can_be_learned(cases, parser):
    trees = depboot.read(cases / "long-sentence.conllu")
    assert trees.lengths.max() >= 1200
    assert_trees(depboot.train(trees, **quick(parser) | {"epochs": 1}).parse(trees))


def test_without_dev_a_tenth_is_held_out(train):
    heard, trees = Recorder(), train[:1000]
    model = depboot.train(trees, **quick("transition"), runner=heard.runner)
    assert "100 of the 1,000 trees are held out" in heard.notes[0]
    assert model.about["dev_scores"]["LAS"] < las(model, trees) - 5


def test_from_the_command_line(command, model_of, few_trees, few_dev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    few_trees.write("train.conllu.gz")
    few_dev.write("dev.conllu")
    command(
        *[
            "train",
            "train.conllu.gz",
            "--dev",
            "dev.conllu",
            "-o",
            "m",
            "--parser",
            "graph",
            "--epochs",
            "4",
        ]
    )
    assert command("parse", "m", "dev.conllu") == model_of("graph").parse(few_dev).to_conllu()


def test_init_keeps_what_the_model_knew(model_of, train, few_dev):
    start, more = model_of("neural", epochs=20), train[5:400:10]
    continued = depboot.train(more, dev=few_dev, init=start, epochs=2)
    assert continued.parser.core.to_bytes() != start.parser.core.to_bytes()
    # Without rules, which add several points to so small a network, but not the same to each.
    before, after = (replace(m, parser=replace(m.parser, rules=None)) for m in (start, continued))
    assert las(after, few_dev) > las(before, few_dev) - 3
    assert las(continued, few_dev) > las(depboot.train(more, epochs=2), few_dev) + 10
    with pytest.raises(DepbootError, match="the model decides --parser"):
        depboot.train(more, init=start, parser="graph")
    with pytest.raises(DepbootError, match="continues a neural model"):
        depboot.train(more, init=model_of("graph"))


def test_init_learns_new_labels_and_tags(model_of, cases):
    trees = depboot.read(cases / "own-labels-crossing-arcs.conllu")
    continued = depboot.train(trees, init=model_of("neural"), epochs=150)
    parsed = continued.parse(trees)
    for name in ("deprel", "upos"):
        assert parsed.words[name].eq_missing(trees.words[name]).mean() > 0.5


def test_an_encoder_may_be_any_function(model_of, few_trees, few_dev, tmp_path):
    tags = {
        form: zlib.crc32(tag.encode()) % 32
        for trees in (few_trees, few_dev)
        for form, tag in trees.words["form", "upos"].rows()
    }

    def knows_the_tags(sentences):
        return [np.eye(32)[[tags[word] for word in words]] for words in sentences]

    model = depboot.train(few_trees, dev=few_dev, encoder=knows_the_tags, **quick("neural"))
    assert model.about["dev_scores"]["UPOS"] > model_of("neural").about["dev_scores"]["UPOS"] + 5
    model.save(path := tmp_path / "teacher.depboot")
    again = depboot.load(path, encoder=knows_the_tags)
    assert again.parse(few_dev).to_conllu() == model.parse(few_dev).to_conllu()
    with pytest.raises(DepbootError, match=r"depboot.load\(path, encoder="):
        depboot.load(path).parse(few_dev)
    with pytest.raises(DepbootError, match="gives 3 numbers a word"):
        depboot.load(path, encoder=lambda all: [np.ones((len(s), 3)) for s in all]).parse(few_dev)


@pytest.mark.parametrize(
    "encoder",
    [
        lambda sentences: [np.ones(8) for _ in sentences],
        lambda sentences: [np.ones((len(words) + 2, 8)) for words in sentences],
        lambda sentences: [np.full((len(words), 8), np.nan) for words in sentences],
    ],
)
def test_a_faulty_encoder_is_refused(few_trees, encoder):
    with pytest.raises(DepbootError, match=r"An encoder must return|gave NaN"):
        depboot.train(few_trees[:10], encoder=encoder, epochs=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.conllu", "holds no sentences"),
        ("words.conllu", "has no heads"),
        ("trees.conllu --dev trees.conllu", "100% of the dev set"),
        ("trees.conllu --dev words.conllu", "has no heads"),
        ("trees.conllu --epochs 0", "at least 1"),
        ("trees.conllu --parser graph --encoder any", "Only the neural parser"),
        ("trees.conllu --init trees.conllu", "not a depboot model"),
        ("untagged.conllu --given-tags", "has no tags"),
        ("prose.txt", "plain text, but a treebank is needed"),
        ("trees.txt", "CoNLL"),
    ],
)
def test_ordinary_mistakes(refusal, few_dev, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    few_dev.write("trees.conllu")
    few_dev.write("trees.txt", "conllu")
    few_dev.with_analysis(few_dev.to_corpus(["head"])).write("untagged.conllu")
    bare(few_dev).write("words.conllu")
    (tmp_path / "empty.conllu").touch()
    (tmp_path / "prose.txt").write_text("Some words.\n")
    before = set(tmp_path.iterdir())
    assert message in refusal("train", *arguments.split(), "-o", "model.depboot")
    assert set(tmp_path.iterdir()) == before


def test_a_short_training_writes_the_perceptrons_tags(model_of, few_dev, tmp_path):
    model_of("neural", epochs=1).save(path := tmp_path / "model")
    upos = depboot.evaluate(few_dev, depboot.load(path).parse(few_dev)).upos
    assert upos > model_of("transition").about["dev_scores"]["UPOS"] - 1


def test_epochs_scale_a_gentle_stage_and_do_not_replace_it(model_of, few_trees):
    # The default for so few words is 150, and a continued model gets a share of that.
    plain, same, less = (
        depboot.train(few_trees[:5], init=model_of("neural"), epochs=epochs).to_bytes()
        for epochs in (None, 150, 45)
    )
    assert plain == same != less
