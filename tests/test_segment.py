"""What a segmenter learns, and its limits."""

import pickle
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from depboot import limits
from depboot._native import Corpus, Job
from depboot.errors import DepbootError
from depboot.io import read
from depboot.progress import Listener, Runner
from depboot.segment import segment_text, train_segmenter
from planted_text import (
    NOUNS,
    VERBS,
    conllu,
    sample,
    trained,
    words,
)
from planted_text import french as french
from planted_text import segmenter as segmenter


def test_rules_follow_unicode():
    result = segment_text('He paid 3.50, e.g. here. "Isn\'t it?" 你好。再见', first_id=7)
    assert words(result) == [
        ["He", "paid", "3.50", ",", "e.g", ".", "here", "."],
        ['"', "Isn't", "it", "?", '"'],
        ["你", "好", "。"],
        ["再", "见"],
    ]
    assert result.comments[1] == ["# sent_id = 8", '# text = "Isn\'t it?"']


def test_learns_the_conventions_of_its_treebank(french):
    text = "Il voit M. Dupont. On a 12 000 chats. Elle l'aime. On cant donne. Il jettelui café."
    result = segment_text(text, french)
    assert words(result) == [
        ["Il", "voit", "M.", "Dupont", "."],
        ["On", "a", "12 000", "chats", "."],
        ["Elle", "l'", "aime", "."],
        ["On", "ca", "nt", "donne", "."],
        ["Il", "jette", "lui", "café", "."],
    ]
    assert [form for *_, form in result.multiwords] == ["jettelui"]


def test_context_decides_an_ambiguous_token_and_case_is_kept(french):
    assert words(segment_text("Il parle du pain. Il veut du pain. Il parle DU pain.", french)) == [
        ["Il", "parle", "de", "le", "pain", "."],
        ["Il", "veut", "du", "pain", "."],
        ["Il", "parle", "DE", "LE", "pain", "."],
    ]


def test_learns_a_script_without_spaces(tmp_path):
    def unspaced(count, seed):
        rng = Random(seed)
        chosen = [[*rng.choices(NOUNS + VERBS, k=5), "."] for _ in range(count)]
        return chosen, conllu([[(word, None, False) for word in words] for words in chosen])

    expected, _ = unspaced(20, 2)
    text = "".join(map("".join, expected))
    assert words(segment_text(text, trained(tmp_path, unspaced(200, 1)[1]))) == expected


def test_learns_tokens_that_hold_a_space_between_words(tmp_path):
    rare = [("Il", None, True), ("voit", None, True), ("t ex", None, True), ("train", None, True)]
    sentences = [*sample(2000), *[[*rare, (".", None, True)]] * 4]
    found = words(segment_text("Il voit t ex train.", trained(tmp_path, conllu(sentences))))
    assert found == [["Il", "voit", "t ex", "train", "."]]


def test_spacing_can_come_from_the_text_comment(tmp_path):
    text = "".join(
        f"# text = {''.join(token + ' ' * spaced for token, _, spaced in sentence)}\n"
        + conllu([sentence], spacing=False)
        for sentence in sample(100)
    )
    result = segment_text("Elle l'aime.", trained(tmp_path, text))
    assert words(result) == [["Elle", "l'", "aime", "."]]


def test_without_recorded_spacing_rules_cut_and_multiword_tokens_are_learnt(tmp_path):
    segmenter = trained(tmp_path, conllu(sample(100), spacing=False))
    result = segment_text("Il parle du pain, l'ami.", segmenter)
    assert words(result) == [["Il", "parle", "de", "le", "pain", ",", "l'ami", "."]]


def test_beats_the_rules_on_real_sentences(train, dev):
    text = "\n".join(
        next(line for line in comments if line.startswith("# text")).partition("= ")[2]
        for comments in dev.comments
    )
    truth = {tuple(sentence) for sentence in words(dev)}

    def right(segmenter):
        found = words(segment_text(text, segmenter, presegmented=True))
        return sum(tuple(sentence) in truth for sentence in found)

    assert right(train_segmenter(train, Runner(1), 0)) > 1.5 * right(None)


@pytest.mark.parametrize("cut", ["Prof. {} parle .", "Prof . {} parle .", "Prof .\n{} parle ."])
def test_abbreviations_are_learnt_from_raw_text(french, cut):
    names = ["Dupont", "Martin", "Durand", "Petit", "Moreau"]
    lines = [f"Il voit {cut.format(name)}\nElle dort ici .\nOn voit {name}" for name in names]
    informed = french.with_abbreviations(Job(1), Corpus.from_lines("\n".join(lines)))
    text = "Il parle Prof. Leroy. Elle dort ici. Leroy parle."
    assert words(segment_text(text, informed)) == [
        ["Il", "parle", "Prof.", "Leroy", "."],
        ["Elle", "dort", "ici", "."],
        ["Leroy", "parle", "."],
    ]
    assert len(segment_text(text, french)) == 4


def test_initials_and_abbreviations_are_learnt_without_spacing(tmp_path):
    segmenter = trained(tmp_path, conllu(sample(100), spacing=False))
    assert words(segment_text("Il voit J. R. Blanc. On parle.", segmenter)) == [
        ["Il", "voit", "J.", "R.", "Blanc", "."],
        ["On", "parle", "."],
    ]


@pytest.mark.parametrize("spacing", [True, False])
def test_training_says_when_rules_will_cut(tmp_path, spacing):
    class Notes(Listener):
        def note(self, message):
            notes.append(message)

    notes, path = [], tmp_path / "train.conllu"
    path.write_text(conllu(sample(20), spacing=spacing), encoding="utf-8")
    train_segmenter(read(path), Runner(1, Notes()), 0)
    assert ["Unicode's" in note for note in notes] == ([] if spacing else [True])


def test_no_sentence_is_over_the_limit(segmenter):
    result = segment_text("il parle du " * 4000, segmenter, presegmented=True)
    assert result.lengths.max() <= limits.SENTENCE_WORDS < result.word_count


def test_blank_and_invalid_text(segmenter):
    assert len(segment_text("", segmenter)) == len(segment_text(" \n\n", segmenter)) == 0
    with pytest.raises(DepbootError, match="not valid Unicode"):
        segment_text("a\ud800", segmenter)


def test_the_model_depends_on_the_seed_alone(french, tmp_path):
    again = pickle.loads(pickle.dumps(trained(tmp_path, conllu(sample(300)), threads=3)))
    assert again.to_bytes() == french.to_bytes()


def test_output_passes_the_validator(french, tmp_path):
    text = "  Il parle du\xa0livre.Elle  l'aime !\r\n\r\nOn a 12 000 cha-\nts,\tet cant\njettelui."
    lines = []
    for line in segment_text(text, french).to_conllu().split("\n"):
        fields = line.split("\t")
        if fields[0].isdigit():
            fields[3] = "X"
            fields[6:8] = ["0", "root"] if fields[0] == "1" else ["1", "dep"]
        lines.append("\t".join(fields))
    path = tmp_path / "out.conllu"
    path.write_text("\n".join(lines), encoding="utf-8", newline="")
    command = [Path(sys.executable).with_name("udvalidate"), "--lang=ud", "--level=2", path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
