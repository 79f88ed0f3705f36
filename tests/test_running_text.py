"""From text as it was written to valid CoNLL-U, with a model of a made-up UD treebank."""

import random
import subprocess
import sys
import unicodedata

import pytest

import depboot
from planted_text import rebuilt
from support import DEPBOOT, quick

NOUNS = ["chat", "livre", "café", "marché", "voisin", "train", "jardin", "musée"]
VERBS = ["parle", "rêve", "doute", "profite"]
TEXT = "Le chat parle du livre. Le voisin rêve\ndu café, M. Blanc!\n\n  Le <b>zèbre</b>\tdoute…  "


def made_up_sentence(number, choose):
    subject, verb, noun = choose(NOUNS), choose(VERBS), choose(NOUNS)
    name, end = choose(["", "", "Blanc", "Noir"]), choose(".!")
    rows = [
        "1 Le le DET _ _ 2 det _ _",
        f"2 {subject} {subject} NOUN _ Number=Sing 3 nsubj _ _",
        f"3 {verb} {verb}r VERB _ Mood=Ind|Person=3 0 root _ _",
        "4-5 du _ _ _ _ _ _ _ _",
        "4 de de ADP _ _ 6 case _ _",
        "5 le le DET _ _ 6 det _ _",
        f"6 {noun} {noun} NOUN _ Number=Sing 3 obl _ SpaceAfter=No",
    ]
    if name:
        rows += [
            "7 , , PUNCT _ _ 8 punct _ _",
            "8 M. monsieur NOUN _ _ 3 vocative _ _",
            f"9 {name} {name} PROPN _ _ 8 flat _ SpaceAfter=No",
        ]
    rows.append(f"{len(rows)} {end} {end} PUNCT _ _ 3 punct _ _")
    text = f"Le {subject} {verb} du {noun}{name and f', M. {name}'}{end}"
    return f"# sent_id = {number}\n# text = {text}\n" + "\n".join(rows).replace(" ", "\t") + "\n\n"


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    path, choose = tmp_path_factory.mktemp("french") / "train.conllu", random.Random(0).choice
    path.write_text("".join(made_up_sentence(number, choose) for number in range(80)), "utf-8")
    return depboot.train(path, **quick("transition"))


def test_sentences_tokens_words_and_lemmas(french):
    parsed = french.parse(TEXT)
    assert parsed.comments[1][-1] == "# text = Le voisin rêve du café, M. Blanc!"
    assert " ".join(parsed[1].words["lemma"]) == "le voisin rêver de le café , monsieur Blanc !"
    assert parsed[0].heads.tolist() == [2, 3, 0, 6, 6, 3, 3]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_text_can_be_rebuilt(french, form):
    text = unicodedata.normalize(form, TEXT)
    parsed = french.parse(text)
    assert rebuilt(parsed) == text
    analysis = ["upos", "feats", "head", "deprel"]
    assert parsed.words[analysis].equals(french.parse(TEXT).words[analysis])


def test_a_pipe_gives_valid_universal_dependencies(french, tmp_path):
    french.save(model := tmp_path / "fr.depboot")
    with (output := tmp_path / "out.conllu").open("wb") as file:
        command = [*DEPBOOT, "parse", model, "--confidence"]
        subprocess.run(command, input=TEXT.encode(), stdout=file, check=True)
    assert len(depboot.read(output)) >= 3
    validate = [sys.executable, "-m", "udtools.cli", "--lang", "ud", "--level", "2", output]
    result = subprocess.run(validate, capture_output=True, text=True)
    assert "PASSED" in result.stderr, result.stderr


def test_given_boundaries_are_respected(french):
    assert len(french.parse("Le chat parle. Le chat\nrêve", presegmented=True)) == 2
    words = ["Le", "chat,", "du", "New York."]
    assert french.parse(words).words["form"].to_list() == words
