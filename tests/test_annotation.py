"""`suggest` and `audit`."""

import json

import numpy as np
import pytest

import depboot
from depboot import DepbootError, Treebank
from depboot._native import Corpus
from depboot.annotation.suggestions import DOUBTFUL, choose
from support import Recorder, assert_trees, sentences_of, write_text


def confidences(parsed):
    return parsed.words["misc"].str.extract(r"Conf=([\d.]+)").cast(float).to_numpy()


def test_suggestions_are_parsed_marked_and_hard(model_of, held_out):
    model, pool = model_of("transition"), held_out[:300]
    chosen = depboot.suggest(model, pool, 30)
    assert len(chosen) == 30
    assert_trees(chosen)
    marked, said = chosen.words["misc"].str.contains("Doubtful=Yes").to_numpy(), confidences(chosen)
    assert said[marked].max() <= DOUBTFUL <= said[~marked].min()
    gold = pool.select([sentences_of(pool).index(words) for words in sentences_of(chosen)])
    assert chosen.comments == gold.comments
    assert depboot.evaluate(gold, chosen).las < depboot.evaluate(pool, model.parse(pool)).las - 3


def test_a_near_copy_waits_for_its_turn():
    corpus = Corpus.from_lines("a b c d e f\na b c d e g\nu v w x y z")
    assert choose(corpus, np.repeat([0.9, 0.8, 0.4], 6), 3) == [0, 2, 1]


def test_repeated_annotated_and_endless_sentences_are_passed_over(model_of, few_dev):
    heard, sentences = Recorder(), sentences_of(few_dev[:10])
    pool = Treebank.from_words([*sentences, *sentences, ["ve"] * 101])
    chosen = depboot.suggest(model_of("graph"), pool, 20, exclude=few_dev[:4], runner=heard.runner)
    assert sorted(sentences_of(chosen)) == sorted(sentences[4:])
    assert heard.notes == ["The input holds only 6 new sentences."]
    with pytest.raises(DepbootError, match="nothing to suggest"):
        depboot.suggest(model_of("graph"), pool, 20, exclude=few_dev)


@pytest.mark.parametrize("options", [[], ["--tokenized"]])
def test_suggest_from_a_folder(command, model_file, few_dev, tmp_path, monkeypatch, options):
    monkeypatch.setattr("depboot.annotation.suggestions._CANDIDATES", 10)
    (folder := tmp_path / "texts").mkdir()
    for start in range(0, 60, 3):
        write_text(few_dev[start : start + 3], folder / f"{start}.txt")
    lines = command("suggest", model_file, folder, "-n", 12, *options).split("\n")
    assert len({line for line in lines if line.startswith("# sent_id")}) == 12


def test_audit_finds_and_mends_planted_errors(command, train, tmp_path):
    train[:250].write(path := tmp_path / "trees.conllu")
    lines, planted = path.read_text("utf-8").split("\n"), {}
    for word in depboot.read(path).words.filter(deprel="det")[::12].iter_rows(named=True):
        lines[word["line"] - 1] = lines[word["line"] - 1].replace("\tdet\t", "\tnsubj\t")
        planted[word["line"]] = word
    path.write_text("\n".join(lines), "utf-8")
    listed = json.loads(command("audit", path, "-n", 30, "--json"))
    found = [row for row in listed if row["line"] in planted]
    # Among 4,000 words, chance would find none.
    assert len(listed) == 30 and len(found) >= 3 and len(planted) < 10
    first, truth = found[0], planted[found[0]["line"]]
    assert (first["form"], first["deprel"]) == (truth["form"], "nsubj")
    assert (first["proposed_head"], first["proposed_deprel"]) == (truth["head"], "det")
    assert f"{path}:{first['line']}: " in command("audit", path, "--parser", "transition")


def test_audit_passes_over_missing_heads(cases, few_trees):
    partial = depboot.read(cases / "partial-heads.conllu")
    listed = depboot.audit(Treebank.concat([few_trees[:10], partial]), parser="transition")
    assert len(listed) and listed["head"].null_count() == 0
    with pytest.raises(DepbootError, match="too few trees"):
        depboot.audit(partial)
