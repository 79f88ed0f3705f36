"""What a trained model does with its input."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

import depboot
from depboot import DepbootError, Treebank
from depboot._native import UNKNOWN
from support import PARSERS, assert_trees, bare, quick, sentences_of, write_text

TAGS, ARCS = ["lemma", "upos", "xpos", "feats"], ["head", "deprel"]


def test_every_sentence_becomes_a_tree(any_model, held_out):
    odd = [["."], ["_"], ["🙂", "中文", "a b", "x" * 3000], ["ve"] * 70, ["#", "\x00", "\u0301"]]
    for source in (held_out[:150], Treebank.from_words(odd)):
        parsed = any_model.parse(source, confidence=True)
        assert_trees(parsed)
        assert parsed.words["form"].equals(source.words["form"])
        assert parsed.words["upos"].null_count() == 0


@pytest.mark.parametrize("nothing", ["", " \n\n", [], Treebank.from_words([])])
def test_nothing_in_nothing_out(any_model, nothing):
    assert any_model.parse(nothing, confidence=True).to_conllu() == ""


def test_a_sentence_of_1200_words(any_model, dev):
    words = dev.words["form"].head(1200).to_list()
    parsed = any_model.parse(words, confidence=True, threads=1)
    assert parsed.lengths.tolist() == [1200]
    assert_trees(parsed)


def test_gold_columns_never_leak(any_model, few_dev):
    with_gold, without = any_model.parse(few_dev), any_model.parse(bare(few_dev))
    assert with_gold.words[TAGS + ARCS].equals(without.words[TAGS + ARCS])
    assert depboot.evaluate(few_dev, with_gold).las < 90


@pytest.mark.parametrize("keep", [["tags"], ["heads"], ["tags", "heads"]])
def test_keep_holds_what_is_decided_and_completes_the_rest(any_model, few_dev, keep):
    corpus, random = few_dev.to_corpus(), np.random.default_rng(0)

    def thinned(codes):
        return np.where(random.random(len(codes)) < 0.5, codes, UNKNOWN).astype(np.uint32)

    corpus = corpus.with_heads(thinned(corpus.heads()))
    for name in [*TAGS, "deprel"]:
        codes, values = corpus.column(name)
        corpus = corpus.with_column(name, thinned(codes), values)
    # A label without its head is the next test's business.
    labels, names = corpus.column("deprel")
    labels = np.where(corpus.heads() == UNKNOWN, UNKNOWN, labels).astype(np.uint32)
    partial = few_dev.with_analysis(corpus.with_column("deprel", labels, names))
    parsed = any_model.parse(partial, keep=keep)
    assert_trees(parsed)
    for part, names in {"tags": TAGS, "heads": ARCS}.items():
        for name in names:
            given = partial.words[name]
            same = given.eq_missing(parsed.words[name]).filter(given.is_not_null())
            assert same.all() == (part in keep), name
    assert parsed.words["upos"].null_count() == parsed.words["deprel"].null_count() == 0


def test_a_kept_root_label_decides_the_root(any_model, few_dev):
    labelled = few_dev.with_analysis(few_dev.to_corpus(["deprel"]))
    parsed = any_model.parse(labelled, keep="heads")
    assert parsed.words["deprel"].equals(few_dev.words["deprel"])
    assert_trees(parsed)


@pytest.mark.parametrize("case", ["two-roots", "own-labels-crossing-arcs"])
def test_keep_holds_trees_that_the_model_would_never_make(any_model, cases, case):
    given = depboot.read(cases / f"{case}.conllu")
    parsed = any_model.parse(given, keep=["heads", "tags"], confidence=True)
    assert parsed.words[ARCS].equals(given.words[ARCS])


@pytest.mark.parametrize("parser", PARSERS)
def test_given_tags_are_read_and_required(model_of, few_dev, parser):
    model = model_of(parser, given_tags=True)
    parsed = model.parse(few_dev)
    assert all((parsed.words[name] == few_dev.words[name]).all() for name in TAGS)
    predicted = depboot.evaluate(few_dev, model_of(parser).parse(few_dev))
    assert predicted.las < depboot.evaluate(few_dev, parsed).las < 95
    headless = few_dev.with_analysis(few_dev.to_corpus(TAGS))
    assert model.parse(headless).words[ARCS].equals(parsed.words[ARCS])
    with pytest.raises(DepbootError, match="sentence 1: this sentence has no tags"):
        model.parse(bare(few_dev))


@pytest.mark.parametrize("case", ["comments", "multiword-tokens", "misc-feats-deps", "empty-nodes"])
def test_what_parse_keeps_and_blanks(command, model_file, cases, case):
    path = cases / f"{case}.conllu"

    def kept(line):
        fields = line.split("\t")
        return [*fields[:2], fields[9]] if fields[0].isdigit() else line

    lines = command("parse", model_file, path).split("\n")
    given = path.read_text("utf-8").split("\n")
    without_empty_nodes = [line for line in given if not re.match(r"\d+\.", line)]
    assert list(map(kept, lines)) == list(map(kept, without_empty_nodes))
    assert {line.split("\t")[8] for line in lines if line[:1].isdigit()} == {"_"}


def test_old_confidence_does_not_outlive_its_parse(model_of, few_dev):
    scored = model_of("graph").parse(few_dev, confidence=True)
    assert scored.to_conllu().count("Conf=") == few_dev.word_count
    assert "Conf=" not in model_of("transition").parse(scored).to_conllu()


@pytest.mark.parametrize("parser", PARSERS)
def test_confidence_is_calibrated_on_unseen_sentences(model_of, held_out, parser):
    gold = held_out[:300]
    model = model_of(parser, epochs=20) if parser == "neural" else model_of(parser)
    parsed = model.parse(gold, confidence=True).words
    said = parsed["misc"].str.extract(r"Conf=([\d.]+)").cast(float).to_numpy()
    right = (parsed[ARCS] == gold.words[ARCS]).to_numpy().all(axis=1)
    bins = np.minimum(said * 10, 9).astype(int)
    assert np.abs(np.bincount(bins, said - right)).sum() / len(said) < 0.06
    assert said[right].mean() > said[~right].mean() + 0.1


def test_an_ensemble_follows_its_weights(model_of, few_dev):
    graph, transition = model_of("graph"), model_of("transition")
    own = graph.parse(few_dev).heads

    def agreement(weights):
        return (depboot.ensemble([graph, transition], weights).parse(few_dev).heads == own).mean()

    assert agreement([100, 1]) > 0.95 > agreement([1, 100])
    for weights in ([1], [1, 0], [1, float("nan")]):
        with pytest.raises(DepbootError, match="a weight above 0 for each"):
            depboot.ensemble([graph, transition], weights)


def test_the_ensemble_command(command, model_file, cases, tmp_path):
    command("ensemble", model_file, model_file, "-o", joined := tmp_path / "two.depboot")
    assert joined.stat().st_size < 1.1 * model_file.stat().st_size
    assert command("parse", joined, cases / "clean.conllu").count("\troot\t") == 3


def test_stream_is_lazy_and_equals_parse(model_of, dev, monkeypatch, tmp_path):
    monkeypatch.setattr("depboot.model.core._STREAM_WORDS", 1000)
    model, sentences = model_of("transition"), iter(sentences_of(dev))
    blocks = model.stream(sentences, confidence=True)
    first = next(blocks)
    assert sentences.__length_hint__() == len(dev) - len(first) > 0
    whole = model.parse(bare(dev), confidence=True).to_conllu()
    assert Treebank.concat([first, *blocks]).to_conllu() == whole
    dev.write(path := tmp_path / "dev.conllu")
    (block,) = model.stream(depboot.read_blocks(path))
    assert block.to_conllu() == model.parse(dev).to_conllu()


def test_a_file_is_parsed_alike_in_pieces(model_of, few_dev, monkeypatch, tmp_path):
    monkeypatch.setattr("depboot.parsing._PIECE_WORDS", 100)
    model, text = model_of("graph"), write_text(few_dev, tmp_path / "text.txt")
    depboot.parse(model, text, output := tmp_path / "out.conllu", tokenized=True)
    whole = model.parse(depboot.read(text, tokenized=True)).to_conllu()
    assert output.read_text("utf-8") == f"# newdoc id = text.txt\n# newpar\n{whole}"


def test_without_vector_instructions(model_of, few_dev, tmp_path):
    few_dev.write(tmp_path / "in.conllu")
    for parser in PARSERS:
        model_of(parser).save(tmp_path / parser)
    code = f"import depboot\nfor p in {PARSERS}: depboot.parse(p, 'in.conllu', p + '.conllu')"
    plain = os.environ | {"DEPBOOT_SIMD": "none"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=plain, check=True)
    for parser in PARSERS:
        theirs = depboot.read(tmp_path / f"{parser}.conllu").words[TAGS + ARCS].rows()
        ours = model_of(parser).parse(few_dev).words[TAGS + ARCS].rows()
        same = np.mean([one == other for one, other in zip(ours, theirs, strict=True)])
        assert same >= (0.95 if parser == "neural" else 1)


@pytest.mark.parametrize(
    "texts",
    [
        ["Le chien aboie.", "Les chats dorment."],
        ["Le chien aboie ."],
        ["Hello.", "Good bye!"],
        ["the dog barks", "cats sleep all day"],
        ["我喜欢猫。", "他喜欢狗。"],
    ],
)
def test_a_list_of_texts_is_not_taken_for_words(model_of, texts):
    with pytest.raises(DepbootError, match=r"seem to be texts.*model.parse\(text\)"):
        model_of("transition").parse(texts)
    assert model_of("transition").parse([texts]).word_count == len(texts)


@pytest.mark.parametrize(
    "words",
    [
        ["10 000"],
        ["1 000 000", "euros"],
        ["z. B.", "so"],
        ["học sinh", "Hà Nội", "."],
        ["好", "。"],
    ],
)
def test_a_word_may_hold_a_space(model_of, words):
    assert model_of("transition").parse(words).words["form"].to_list() == words


def test_a_weak_first_member_does_not_spoil_the_tags(model_of, few_trees, few_dev):
    weak, good = depboot.train(few_trees[:1], **quick("transition")), model_of("graph")
    voted = depboot.ensemble([weak, good, good, good]).parse(few_dev)
    assert voted.words["upos", "xpos", "feats"].equals(
        good.parse(few_dev).words["upos", "xpos", "feats"]
    )


@pytest.mark.parametrize("name", ["OUT.JSON.gz", "out.xlsx"])
def test_conll_is_not_written_under_a_tables_name(
    command, refusal, model_file, cases, tmp_path, name
):
    for arguments in (["parse", model_file], ["convert"]):
        arguments += [cases / "clean.conllu", "-o", tmp_path / name]
        assert "--to" in refusal(*arguments) and not (tmp_path / name).exists()
    command(*arguments, "--to", "conllu")
    assert len(depboot.read(tmp_path / name, format="conllu")) == 3


@pytest.mark.parametrize("name", ["in.csv", "in.tsv", "in.json"])
def test_a_table_is_not_parsed_as_prose(command, refusal, model_file, cases, tmp_path, name):
    (path := tmp_path / name).write_text("id,text\n1,Gulls follow.\n")
    if name == "in.json":
        assert "seems to be a table" in refusal("parse", model_file, path)
    else:
        assert "# text = Gulls follow.\n" in command("parse", model_file, path)
    assert "Gulls" in command("parse", model_file, path, "--format", "text")
    path.write_bytes((cases / "clean.conllu").read_bytes())
    assert command("parse", model_file, path) == command(
        "parse", model_file, cases / "clean.conllu"
    )


def test_a_last_comment_stays_after_its_sentence(command, model_file, cases, tmp_path):
    text = (cases / "clean.conllu").read_text("utf-8") + "# the end\n"
    (path := tmp_path / "in.conllu").write_text(text, "utf-8")
    assert command("convert", path) == text
    assert command("parse", model_file, path).endswith("\n\n# the end\n")
    assert "\n\n# the end\n#" in Treebank.concat([depboot.read(path)] * 2).to_conllu()


def test_conllx_has_the_coarse_tag_where_there_is_no_fine_one(command, few_trees, tmp_path):
    trees = few_trees[:20].with_analysis(few_trees[:20].to_corpus(["upos", "head", "deprel"]))
    trees.write(path := tmp_path / "trees.conllx")
    depboot.train(trees, **quick("transition")).save(model := tmp_path / "model")
    for text in (path.read_text("utf-8"), command("parse", model, path)):
        rows = [line.split("\t") for line in text.split("\n") if line]
        assert len(rows) == trees.word_count and all(row[3] == row[4] != "_" for row in rows)
