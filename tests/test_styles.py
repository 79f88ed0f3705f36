"""Text as people really write it gets the analysis of text typed like the treebank."""

import unicodedata
from dataclasses import replace

import pytest

import depboot
from depboot import Treebank
from depboot._native import Job, Style
from support import PARSERS, Recorder, quick, sentences_of, write_text

ANALYSIS = ["upos", "xpos", "feats", "head", "deprel"]


def restyled(trees, style):
    return Treebank.from_words([[style(word) for word in words] for words in sentences_of(trees)])


def with_forms(trees, style, tmp_path):
    rows = [line.split("\t") for line in trees.to_conllu().split("\n") if not line.startswith("#")]
    lines = ("\t".join([row[0], style(row[1]), *row[2:]]) if row[0] else "" for row in rows)
    (path := tmp_path / "restyled.conllu").write_text("\n".join(lines), "utf-8")
    return depboot.read(path)


def typographic(word):
    return (
        {'"': "«", "-": "–", ",": "，", "?": "？"}.get(word, word)
        .replace("'", "’")
        .replace("...", "…")
    )


def printed(word):
    word = word.replace("fi", "ﬁ").replace("la", "l\xada").replace("er", "e\u2060r\u200e")
    return unicodedata.normalize("NFD", word)


def capitals(word):
    return word.replace("i", "İ").upper()


def small(word):
    return word.replace("I", "ı").replace("İ", "i").lower()


@pytest.mark.parametrize("style", [typographic, printed])
def test_other_marks_change_no_analysis(any_model, held_out, style):
    clean, typed = restyled(held_out[:150], str), restyled(held_out[:150], style)
    ours, theirs = any_model.parse(clean).words, any_model.parse(typed).words
    assert (ours["form"] != theirs["form"]).mean() > 0.03
    assert theirs["form"].equals(typed.words["form"])
    assert ours[ANALYSIS].equals(theirs[ANALYSIS])
    has_letters = ours["form"].str.contains(r"\p{L}")
    assert (ours["lemma"] == theirs["lemma"]).filter(has_letters).mean() > 0.995


@pytest.mark.parametrize("parser", PARSERS)
@pytest.mark.parametrize("style", [capitals, small])
def test_a_sentence_in_one_case_loses_little(model_of, held_out, tmp_path, parser, style):
    model, gold = model_of(parser), held_out[:200]
    typed = with_forms(gold, style, tmp_path)
    parsed = model.parse(typed)
    assert parsed.words["form"].equals(typed.words["form"])
    clean, scores = depboot.evaluate(gold, model.parse(gold)), depboot.evaluate(typed, parsed)
    assert scores.las > clean.las - 2.5 and scores.lemmas > clean.lemmas - 4


def test_turkish_capitals_get_the_right_small_letters(train):
    model = depboot.train(train[:1500:3], **quick("transition"))
    words = [
        ["Ilık", "su", "içti", "."],
        ["İnce", "bir", "ip", "."],
        ["İŞ", "VE", "IŞIK", "YOK", "."],
    ]
    lemmas = model.parse(words).words["lemma"].to_list()
    assert [small(lemmas[at]) for at in (0, 4, 8, 10)] == ["ılık", "ince", "iş", "ışık"]
    assert lemmas[4] == "ince"


def test_unseen_signs_are_punctuation(any_model):
    words = any_model.parse(["Bugün", "❝", "hava", "❞", "güzel", "😀", "👍🏽", "。"]).words
    assert words["upos"].gather([1, 3, 5, 6, 7]).to_list() == ["PUNCT"] * 5
    assert words["lemma"].gather([5, 6]).to_list() == ["😀", "👍🏽"]


def test_a_treebank_with_vowel_marks_parses_text_without(few_trees, held_out, tmp_path):
    def pointed(word):
        return word.translate({ord(vowel): f"{vowel}\u064e" for vowel in "aeıiu"})

    model = depboot.train(with_forms(few_trees, pointed, tmp_path), **quick("transition"))
    scores = [
        depboot.evaluate(gold, model.parse(gold)).las
        for gold in (with_forms(held_out[:200], pointed, tmp_path), held_out[:200])
    ]
    assert scores[1] > scores[0] - 3 > 45


def test_vowel_marks_that_the_treebank_lacks_are_ignored(model_of, few_dev):
    model = model_of("transition")
    ours, theirs = (
        model.parse(restyled(few_dev, s)).words for s in (str, lambda w: w.replace("a", "a\u05b7"))
    )
    assert ours["lemma", *ANALYSIS].equals(theirs["lemma", *ANALYSIS])


def test_lemmas_are_not_learned_from_typing_errors(tmp_path):
    rows = [
        ["half halfway ADV _ 0 root", "way _ X _ 1 goeswith"],
        ["form from ADV Typo=Yes 0 root"],
        ["soon soon ADV _ 0 root"],
    ]
    text = "".join(
        "".join(
            "{}\t{}\t{}\t{}\t_\t{}\t{}\t{}\t_\t_\n".format(n, *row.split())
            for n, row in enumerate(words, 1)
        )
        + "\n"
        for words in rows
    )
    (path := tmp_path / "trees.conllu").write_text(text)
    parsed = depboot.train(path, **quick("transition")).parse([["half"], ["form"]]).words
    assert parsed["upos", "lemma"].rows() == [("ADV", "half"), ("ADV", "form")]


def test_classes_know_a_word_however_it_is_typed():
    classes = depboot.classes(
        Treebank.from_words([["l’an", "ﬁni"], ["L'an", "fi\xadni", "x"]]), size=2
    )
    assert dict(zip(classes.words, classes.counts, strict=True)) == {"l'an": 2, "fini": 2, "x": 1}


def test_a_restyled_dev_sentence_is_found_in_the_raw_text(few_trees, few_dev, train):
    raw = Treebank.concat([restyled(few_dev, lambda w: printed(capitals(w))), train[2000:2020]])
    run = depboot.bootstrap(few_trees[:20], dev=few_dev, raw=raw, strategy="classes", epochs=1)
    assert run.results["data"]["raw"]["held_out"] == len(few_dev)


@pytest.mark.parametrize(
    ("style", "fits"),
    [
        (str, True),
        (capitals, True),
        (typographic, True),
        (lambda word: word[::-1] + "q", False),
        (lambda word: word.encode().decode("cp1252", "replace"), False),
    ],
)
def test_parse_says_when_the_text_does_not_fit(model_file, held_out, tmp_path, style, fits):
    text, heard = write_text(restyled(held_out[:100], style), tmp_path / "text.txt"), Recorder()
    depboot.parse(model_file, text, tmp_path / "out", tokenized=True, runner=heard.runner)
    assert ["% of its words and" in note and "on dev" in note for note in heard.notes] == [True] * (
        not fits
    )


def test_init_keeps_what_the_raw_text_taught_of_case_and_abbreviations(model_of, few_trees):
    names = ["Xaver", "QUEM", "Wexford", "Zwick", "Quast"]
    raw = depboot.Treebank.from_words([["Bugün", "Qxz", ".", name, "geldi", "."] for name in names])
    plain = model_of("neural")
    start = replace(
        plain,
        segmenter=plain.segmenter.with_abbreviations(Job(1), raw.to_corpus()),
        style=Style.train(Job(1), few_trees.to_corpus(), raw.to_corpus(), seed=0),
    )
    grown = depboot.train(few_trees, init=start, epochs=2)
    text, words = "Bugün Qxz. Xaver geldi.", depboot.Treebank.from_words([["bugün", "quem"]])
    for model, is_taught in (plain, False), (grown, True):
        assert (len(model.segment(text)) == 1) == is_taught
        restored = model.style.restore(Job(1), words.to_corpus().with_spelling(model.spelling))
        codes, forms = restored.column("form")
        assert (forms[codes[1]] == "QUEM") == is_taught
