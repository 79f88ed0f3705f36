"""`suggest`, and rounds of annotation with it."""

import re

import numpy as np
import pytest

import depboot
from depboot import DepbootError, Treebank
from depboot._native import Corpus
from depboot.annotation.comments import named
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
    assert all(set(old) < set(new) for old, new in zip(gold.comments, chosen.comments, strict=True))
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


def test_words_that_are_annotated_settle_less():
    corpus, doubts = Corpus.from_lines("a b c\nx y z"), np.repeat([0.9, 0.6], 3)
    assert choose(corpus, doubts, 1) == [0]
    assert choose(corpus, doubts, 1, known=Corpus.from_lines("c b a")) == [1]


def test_lengths_and_budget(command, refusal, model_of, model_file, held_out, tmp_path):
    model, pool = model_of("transition"), held_out[:200]
    chosen = depboot.suggest(model, pool, words=150, min_length=6, max_length=12)
    assert 140 < chosen.word_count <= 150 and 6 <= min(chosen.lengths) <= max(chosen.lengths) <= 12
    assert len(depboot.suggest(model, pool, 3, words=150)) == 3
    assert 0 < depboot.suggest(model, pool, 9, words=5).word_count <= 5
    pool.write(path := tmp_path / "pool.conllu")
    assert "--words" in refusal("suggest", model_file, path)
    assert "--max-length only 4" in refusal(
        "suggest", model_file, path, "-n", 1, "--min-length", 5, "--max-length", 4
    )


def test_rounds_offer_each_sentence_once_and_say_where_it_stands(
    command, refusal, model_file, held_out, tmp_path, monkeypatch
):
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", 200)
    monkeypatch.setattr("depboot.annotation.candidates._SENTENCES_AT_ONCE", 3)
    lines = [" ".join(words) for words in sentences_of(held_out[:100]) if 5 < len(words) < 15][:16]
    files = {"a.txt": lines[:8], "more/a.txt": lines[8:]}
    (tmp_path / "texts" / "more").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "texts" / name).write_text("\n".join(text), "utf-8")
    trees, arguments = tmp_path / "trees.conllu", ["suggest", model_file, tmp_path / "texts"]
    held_out[200:203].write(trees)
    arguments += ["--tokenized", "--exclude", trees, "-n", 4]
    for _ in range(4):
        trees.write_text(trees.read_text("utf-8") + command(*arguments), "utf-8")
    assert "nothing to suggest" in refusal(*arguments)
    comments = [named(sentence) for sentence in depboot.read(trees)[3:].comments]
    assert sorted(one["text"] for one in comments) == sorted(lines)
    assert len({one["sent_id"] for one in comments}) == 16
    for one in comments:
        text, at = [None, *files[one["source_file"]], None], int(one["source_sentence"])
        assert [one.get("previous"), one["text"], one.get("next")] == text[at - 1 : at + 2]


def conllu(path, *sentences):
    """Each sentence is its comments and its words."""
    path.write_text(
        "".join(
            "".join(f"# {line}\n" for line in comments)
            + "".join(
                f"{at}\t{form}" + "\t_" * 8 + "\n" for at, form in enumerate(words.split(), 1)
            )
            + "\n"
            for *comments, words in sentences
        ),
        "utf-8",
    )
    return path


def test_sentences_are_known_again_after_an_annotator_changed_them(model_of, tmp_path):
    texts = [
        "Vòl del pan",
        "Plou fòrt",
        "a b c d e f g h i j",
        "k l m n o p",
        "q r s t u v w",
        "new",
    ]
    model, pool = model_of("transition"), Treebank.from_words(map(str.split, texts))
    mistyped = depboot.suggest(model, pool[1], 1).comments[0][0].removeprefix("# ")
    done = conllu(
        tmp_path / "done.conllu",
        ["text = Vòl del pan", "Vòl de lo pan"],
        [mistyped, "Plòu fòrça"],
        ["a b c d e"],
        ["f g h i j"],
        ["k l m n o p , q r s t u v x"],
    )
    assert sentences_of(depboot.suggest(model, pool, 9, exclude=done)) == [["new"]]


def test_learned_sentences_need_no_naming_unless_unfinished(model_of, few_trees):
    model, learned = model_of("transition"), few_trees[:4]
    bare = Treebank.from_words(sentences_of(learned))
    with pytest.raises(DepbootError, match="annotated already"):
        depboot.suggest(model, bare, 5)
    chosen = depboot.suggest(model, Treebank.concat([learned[:3], bare[3]]), 5)
    assert sentences_of(chosen) == sentences_of(bare[3])


def test_ids_are_kept_unless_taken_and_documents_named(model_of, tmp_path):
    pool = conllu(
        tmp_path / "pool.conllu",
        ["newdoc id = d1", "newpar", "sent_id = 1", "a b"],
        ["sent_id = 2", "c d"],
        ["newdoc id = d2", "sent_id = 3", "e f"],
    )
    done = conllu(tmp_path / "done.conllu", ["sent_id = 2", "x y"])
    chosen = depboot.suggest(model_of("transition"), pool, 3, exclude=done)
    first, second, third = sorted(map(named, chosen.comments), key=lambda c: c["source_sentence"])
    assert (first["sent_id"], first["next"], "newdoc id" in first) == ("1", "c d", False)
    assert re.fullmatch("pool-2-[0-9a-f]{8}", second["sent_id"]) and second["source_sent_id"] == "2"
    assert [one["document"] for one in (first, second, third)] == ["d1", "d1", "d2"]
    assert "next" not in second and "previous" not in third


def test_a_format_without_comments_gets_none(command, model_file, cases):
    lines = command("suggest", model_file, cases / "clean.conllx", "-n", 1).strip().split("\n")
    assert {line.count("\t") for line in lines} == {9}


def test_corrections_are_not_written_over(command, refusal, model_file, held_out, tmp_path):
    held_out[:30].write(pool := tmp_path / "pool.conllu")
    output = tmp_path / "next.conllu"
    arguments = ["suggest", model_file, pool, "-n", 3, "-o", output]
    command(*arguments)
    command(*arguments)
    suggested = output.read_text("utf-8")
    for label, encoding in [("Root\textra", "utf-8"), ("Root", "utf-16"), ("Root", "utf-8")]:
        output.write_text(corrected := suggested.replace("\troot\t", f"\t{label}\t", 1), encoding)
        assert "hoose another name" in refusal(*arguments)
        assert output.read_text(encoding) == corrected
    (trees := tmp_path / "trees.conllu").write_text(corrected, "utf-8")
    command(*arguments, "--exclude", trees)
    assert output.read_text("utf-8") != corrected


def test_rows_of_a_table_are_named_and_are_no_neighbours(model_of, tmp_path):
    (table := tmp_path / "rows.csv").write_text('text\n"a b\nc d"\ne f\n', "utf-8")
    chosen = depboot.suggest(model_of("transition"), table, 3, tokenized=True)
    found = {one["text"]: (one["document"], one.get("next")) for one in map(named, chosen.comments)}
    assert found == {"a b": ("0", "c d"), "c d": ("0", None), "e f": ("1", None)}
