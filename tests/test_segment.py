import pickle
import re
import subprocess
import sys
import textwrap
import unicodedata
from pathlib import Path
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from depboot import limits
from depboot.errors import DepbootError
from depboot.io import read
from depboot.progress import Runner
from depboot.segment import segment_text, train_segmenter

NOUNS = ["livre", "été", "jardin", "marché", "train", "village", "café", "château"]
VERBS = ["prends", "donne", "garde", "montre", "porte", "laisse", "range", "cherche"]


def planted(rng):
    """A sentence as (token, words, whether a space follows)."""
    noun = rng.choice(NOUNS)
    verb = rng.choice(VERBS)
    middle = rng.choice(
        [
            [("parle", None, True), ("du", ["de", "le"], True), (noun, None, False)],
            [("veut", None, True), ("du", None, True), (noun, None, False)],
            [("voit", None, True), ("M.", None, True), (noun.title(), None, False)],
            [("a", None, True), (f"{rng.randrange(1, 99)} 000", None, True), (noun, None, False)],
            [("l'", None, False), (verb, None, False)],
            [(f"{verb}lui", [verb, "lui"], True), (noun, None, False)],
            [("ca", None, False), ("nt", None, True), (verb, None, False)],
        ]
    )
    return [(rng.choice(["Il", "Elle", "On"]), None, True), *middle, (".", None, True)]


def conllu(sentences, *, spacing=True):
    lines = []
    for sentence in sentences:
        number = 1
        for token, parts, spaced in sentence:
            misc = "SpaceAfter=No" if spacing and not spaced else "_"
            if parts:
                lines.append(f"{number}-{number + 1}\t{token}" + "\t_" * 7 + f"\t{misc}")
            for word in parts or [token]:
                lines.append(f"{number}\t{word}" + "\t_" * 7 + f"\t{'_' if parts else misc}")
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def trained(folder, text, threads=1):
    path = folder / "train.conllu"
    path.write_text(text, encoding="utf-8")
    return train_segmenter(read(path), Runner(threads), 0)


def sample(count, seed=1):
    rng = Random(seed)
    return [planted(rng) for _ in range(count)]


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("french"), conllu(sample(300)))


@pytest.fixture(scope="module", params=["rules", "trained"])
def segmenter(request, french):
    return french if request.param == "trained" else None


def words(treebank):
    forms = treebank.column("form").to_list()
    return [
        forms[start : start + n] for start, n in zip(treebank.starts, treebank.lengths, strict=True)
    ]


def texts(treebank):
    return [comments[1].removeprefix("# text = ") for comments in treebank.comments]


def rebuilt(treebank):
    def unescape(spaces):
        plain = {"s": " ", "t": "\t", "r": "\r", "n": "\n"}
        return re.sub(r"\\(u....|.)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), spaces)

    text, inside = "", 0
    for line in treebank.to_conllu().split("\n"):
        if line[:1].isdigit() and (inside := inside - 1) < 0:
            fields = line.split("\t")
            first, _, last = fields[0].partition("-")
            inside = int(last) - int(first) + 1 if last else 0
            misc = dict(item.split("=") for item in fields[9].split("|") if item != "_")
            after = "" if "SpaceAfter" in misc else misc.get("SpacesAfter", r"\s")
            text += unescape(misc.get("SpacesBefore", "")) + fields[1] + unescape(after)
    return text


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


def test_line_breaks_are_evidence(segmenter):
    sentences = [f"Elle veut le {noun} de Paris et le {noun} de Lyon." for noun in NOUNS]
    wrapped = textwrap.fill(" ".join(sentences), 31)
    assert texts(segment_text(wrapped, segmenter)) == sentences
    assert texts(segment_text(f"Un titre\n{wrapped}", segmenter)) == ["Un titre", *sentences]
    sentences[3] = "Elle veut le jardin de Paris et le jardin de Lyon"
    assert texts(segment_text("\n".join(sentences), segmenter)) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blank_lines_and_presegmented_lines_end_sentences(segmenter, newline):
    text = "il parle de\nla mer\n \net du. Reste\nici".replace("\n", newline)
    assert texts(segment_text(text, segmenter))[0] == "il parle de la mer"
    lines = texts(segment_text(text, segmenter, presegmented=True))
    assert lines == ["il parle de", "la mer", "et du. Reste", "ici"]


def test_decomposed_accents_get_the_same_analysis(segmenter):
    text = "Il parle du café. Élise l'élève, 한국어. Il gardélui château."
    composed = words(segment_text(text, segmenter))
    assert words(segment_text(unicodedata.normalize("NFD", text), segmenter)) == [
        [unicodedata.normalize("NFD", word) for word in sentence] for sentence in composed
    ]


@pytest.mark.parametrize("grapheme", ["👨‍👩‍👧", "🇫🇷", "👍🏽", "1️⃣", "क्षि", "น้ำ"])
def test_graphemes_stay_whole(segmenter, grapheme):
    forms = segment_text(f"a{grapheme}{grapheme}.", segmenter).column("form")
    assert sum(form.count(grapheme) for form in forms) == 2


@given(st.lists(st.sampled_from(["du", "cant", "1 000", *" \n\r\t.'_#|\xa0\u0301"]) | st.text()))
@example(["\ufeff \n Il parle du", "\u2028", "www.a.b/c?D "])
def test_the_text_can_be_rebuilt(segmenter, parts):
    text = "".join(parts) + "x" + "".join(parts)
    assert rebuilt(segment_text(text, segmenter)) == text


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
    text = "  Il parle du\xa0livre.Elle  l'aime !\r\n\r\nOn a 12 000 chats,\tet cant\njettelui."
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
