"""Scores that must not mislead: no leak between splits, and credit only where it is due."""

import re

import numpy as np
import pytest

import depboot
from depboot import DepbootError, Treebank
from depboot._native import UNKNOWN
from depboot.training.split import fingerprints
from support import Recorder, quick, write_text


def without(trees, *names, where=True):
    corpus = trees.to_corpus()
    for name in names:
        codes, values = corpus.column(name)
        corpus = corpus.with_column(name, np.where(where, UNKNOWN, codes).astype(np.uint32), values)
    return trees.with_analysis(corpus)


def test_conll_2009_is_scored_on_its_predicted_columns(command, model_of, few_dev, tmp_path):
    parsed = model_of("graph").parse(few_dev)
    few_dev.write(gold := tmp_path / "gold.conll09")
    parsed.write(system := tmp_path / "system.conll09")
    rows = [
        [line.split("\t") for line in path.read_text("utf-8").split("\n")]
        for path in (gold, system)
    ]
    for truth, row in zip(*rows, strict=True):
        row[2:12:2] = truth[2:12:2]
    system.write_text("\n".join(map("\t".join, rows[1])), "utf-8")
    truth = depboot.evaluate(few_dev, parsed)
    for given in (system, depboot.read(system)):
        found = depboot.evaluate(gold, given, against=given)
        assert (found.las, found.upos, found.lemmas) == (truth.las, truth.upos, truth.lemmas)
        assert found.comparison["LAS"].other == truth.las < 90
    assert f"{truth.las:.2f}" in command("evaluate", gold, system)
    assert depboot.evaluate(gold, depboot.read(system, columns="gold")).las == 100
    rows[1][0][9] = "99"
    system.write_text("\n".join(map("\t".join, rows[1])), "utf-8")
    with pytest.raises(DepbootError, match="line 1: PHEAD is '99'"):
        depboot.evaluate(gold, system)


def test_init_without_dev_learns_all_and_scores_nothing(model_of, few_trees, train, tmp_path):
    start, grown = model_of("neural"), Treebank.concat([few_trees, train[5:300:10]])
    heard = Recorder()
    model = depboot.train(grown, init=start, epochs=4, runner=heard.runner)
    assert "dev_scores" not in model.about and not heard.notes
    assert model.confidence == start.confidence is not None
    assert set(np.frombuffer(model.learned, "<u8")) == set(fingerprints(grown))


def test_a_dev_set_that_the_model_has_learned_is_refused(model_of, few_trees, train, tmp_path):
    model_of("neural").save(path := tmp_path / "old")
    middle = depboot.train(train[5:200:10], init=path, epochs=1)
    for start in (path, middle):
        with pytest.raises(DepbootError, match=r"100% of the dev set.*the model has learned"):
            depboot.train(train[6:200:10], dev=few_trees[:30], init=start, epochs=1)


def test_dev_sentences_that_were_learned_are_not_scored(model_of, few_trees, few_dev):
    mixed, heard = Treebank.concat([few_dev, few_trees[:20]]), Recorder()
    model = depboot.train(few_trees, dev=mixed, **quick("transition"), runner=heard.runner)
    assert model.about["dev_scores"] == model_of("transition").about["dev_scores"]
    assert "Those 20 sentences are not scored" in heard.notes[0]


def test_a_treebank_given_twice_scores_as_once(few_trees):
    once, twice = (
        depboot.train(Treebank.concat([few_trees] * n), **quick("transition")).about for n in (1, 2)
    )
    assert twice["dev"]["sentences"] == 2 * once["dev"]["sentences"]
    assert twice["dev_scores"]["LAS"] == pytest.approx(once["dev_scores"]["LAS"], abs=8)


def test_copies_share_a_fold_in_audit_and_experiment(few_trees, tmp_path):
    twice = Treebank.concat([few_trees[:60]] * 2)
    options = {"parser": "transition", "kind": "arc"}
    listed = [len(depboot.audit(trees, **options)) for trees in (few_trees[:60], twice)]
    assert listed[1] > 1.7 * listed[0]
    twice.write(path := tmp_path / "twice.conllu")
    spec = {"treebanks": {"tr": {"train": path, "folds": 2}}, "methods": ["baseline"]}
    done = depboot.experiment(spec | {"seeds": np.arange(1)})
    assert done.summary["LAS"].item() < 50
    assert (
        sum(row["words"] for row in done.results["summary"][0]["details"]["by_known"])
        == twice.word_count
    )


def test_only_what_is_annotated_is_scored(model_of, few_trees, few_dev):
    bare = [without(trees, "lemma", "upos", "xpos", "feats") for trees in (few_trees, few_dev)]
    scores = depboot.train(bare[0], dev=bare[1], **quick("transition")).about["dev_scores"]
    assert [name for name, score in scores.items() if score is None] == ["UPOS", "UFeats", "Lemmas"]
    assert depboot.evaluate(bare[1], bare[1]).upos == 100

    later = np.repeat(np.arange(len(few_dev)) >= 30, few_dev.lengths)
    half = without(few_dev, "lemma", "upos", "xpos", "feats", where=later)
    model = depboot.train(few_trees, dev=half, **quick("transition"))
    gold, parsed = few_dev[:30], model.parse(few_dev[:30])
    truth, scores = depboot.evaluate(gold, parsed), model.about["dev_scores"]
    assert (scores["UPOS"], scores["UFeats"]) == (truth.upos, truth.ufeats)
    # The comparison is null, and so left out of the mean, where the gold word has no lemma.
    right = gold.words["lemma"] == parsed.words["lemma"].fill_null("")
    assert scores["Lemmas"] == pytest.approx(100 * right.mean())


def test_a_run_on_heads_alone_reports_what_it_can(train, dev, held_out, tmp_path):
    trees, chosen, test = (
        t.with_analysis(t.to_corpus(["head"])) for t in (train[:40], dev[:30], held_out[:30])
    )
    run = depboot.bootstrap(
        trees, dev=chosen, test=test, raw=train[100:300], epochs=2, output=tmp_path
    )
    for figures in run.results["models"].values():
        assert (
            figures["dev"]["UPOS"] is figures["test"]["UPOS"] is figures["test"]["Lemmas"] is None
        )
    assert run.model.about["dev_scores"]["UAS"] == max(
        step["dev"]["UAS"] for step in run.results["steps"] if step["series"] == "model"
    )
    assert run.results["comparison"]["model"]["by_known"]


@pytest.mark.parametrize("strategy", ["teach", "self-training"])
def test_the_text_gets_no_credit_for_the_users_classes(train, dev, held_out, tmp_path, strategy):
    # Classes that give away each word's tag and label, and next to no text.
    words = Treebank.concat([train, dev, held_out]).words.unique(
        "form", keep="first", maintain_order=True
    )
    numbers = words.select(
        "form", tag=words["xpos"].rank("dense"), label=words["deprel"].rank("dense")
    )
    rows = "".join(f"{tag}:{label}\t{form}\n" for form, tag, label in numbers.rows())
    (path := tmp_path / "classes").write_text(
        f"# depboot classes, format 1, method exchange\n{rows}", "utf-8"
    )
    given = {"dev": dev[:80], "classes": path, "parser": "transition", "epochs": 4}
    run = depboot.bootstrap(
        train[:400:10], test=held_out[:150], raw=train[2000:2003], strategy=strategy, **given
    )
    alone = depboot.evaluate(
        held_out[:150], depboot.train(train[:400:10], **given).parse(held_out[:150])
    ).las
    assert alone > run.results["models"]["baseline"]["test"]["LAS"] + 4
    of_text = run.verdict.partition("With only")[0]
    assert "did not help" in of_text or f"went from {alone:.2f} to" in of_text
    assert re.search(
        rf"With only your word classes, test LAS went from \S+ to {alone:.2f}", run.verdict
    )
    assert run.results["gains"][0]["source"] == "Your word classes"


def test_the_advice_asks_for_more_text_than_was_given(train, dev, tmp_path):
    raw = write_text(train[1000:2000], tmp_path / "raw.txt")
    run = depboot.bootstrap(
        train[:20], dev=dev[:20], raw=raw, tokenized=True, strategy="classes", epochs=1
    )
    assert run.results["data"]["raw"]["kept_words"] > 10 * train[:20].word_count
    assert run.verdict.endswith("give 500,000 or more.")
