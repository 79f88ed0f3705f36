"""Line breaks, lists and hyphenation, and that the spacing is recorded."""

import textwrap
from functools import partial
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from depboot.io import read, reading
from depboot.segment import segment_text
from planted_text import NOUNS, PARTS, conllu, rebuilt, texts, trained, words
from planted_text import french as french
from planted_text import segmenter as segmenter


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


@settings(derandomize=True, max_examples=300)
@given(PARTS)
@example(["\ufeff \n Il parle du", "\u2028", "www.a.b/c?D "])
@example(["ca-\r\n nt par\xad\nle 中文中文中文\n中文 \u200e"])
def test_the_text_can_be_rebuilt(segmenter, parts):
    text = "".join(parts) + "x" + "".join(parts)
    assert rebuilt(segment_text(text, segmenter)) == text


@settings(derandomize=True)
@given(PARTS, st.sampled_from([1, 7, 1000]), st.booleans())
@example(["\ufeff\r\n\r\n\n\n", "a\r\n\r\n", " \n\n\n\n"], 1, False)
def test_a_file_can_be_rebuilt(segmenter, tmp_path_factory, parts, block, presegmented):
    text = "\n\n".join(["", "".join(parts) + "x" + "".join(parts)])
    path = tmp_path_factory.getbasetemp() / "rebuilt.txt"
    path.write_bytes(text.encode())
    segment = partial(segment_text, segmenter=segmenter, presegmented=presegmented)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "BLOCK_BYTES", block)
        found = read(path, format="text", segment=segment, presegmented=presegmented)
    assert rebuilt(found) == text


@pytest.mark.parametrize("markers", ["• • •", "- - -", "1. 2. 3.", "a) b) c)", "(9) (10) (11)"])
def test_each_item_of_a_list_is_a_sentence(segmenter, markers):
    items = ["garde le café", "Porte le livre", "range le train"]
    lines = [f"{marker} {item}" for marker, item in zip(markers.split(), items, strict=True)]
    assert texts(segment_text("\n".join(lines), segmenter)) == lines


def test_a_dash_that_wrapping_puts_first_is_no_bullet(segmenter):
    assert len(segment_text("Il garde le café\n- et le livre du\njardin.", segmenter)) == 1


@pytest.mark.parametrize(
    ("written", "form"),
    [
        ("jar-\ndin", "jardin"),
        ("inconnais-\r\n  sable", "inconnaissable"),
        ("VIL‐\nLAGE", "VILLAGE"),
        ("vil\xad\nlage", "village"),
        ("après-\nmidi", "après-midi"),
    ],
)
def test_a_word_hyphenated_at_a_line_end_is_one_token(french, written, form):
    text = f"Elle voit le {written} de Paris."
    result = segment_text(text, french)
    assert words(result) == [["Elle", "voit", "le", form, "de", "Paris", "."]]
    assert result.column("misc")[3].startswith("SpacesInToken=")
    assert texts(result) == [text.replace(written, form)]
    assert rebuilt(result) == text
    assert len(segment_text(text, french, presegmented=True)) == 2


def test_the_text_itself_shows_that_a_hyphen_is_real(segmenter):
    def joined(text):
        return "".join(words(segment_text(text, segmenter))[0])

    assert joined("Un chou-\nfleur du Nord-\nOuest.").endswith("Nord-Ouest.")
    assert joined("Un chou-\nfleur.") == "Unchoufleur."
    assert joined("Un chou-\nfleur.\n\nUn chou-fleur.") == "Unchou-fleur."


def test_a_line_break_inside_a_word_of_an_unspaced_script(tmp_path):
    rng, nouns = Random(0), ["图书馆", "学生", "喜欢", "电脑", "老师", "大学"]
    sentences = [[*rng.choices(nouns, k=5), "。"] for _ in range(100)]
    segmenter = trained(tmp_path, conllu([[(w, None, False) for w in s] for s in sentences]))
    text = "大学\n" + textwrap.fill("".join(map("".join, sentences[:8])), 17)
    result = segment_text(text, segmenter)
    assert words(result) == [["大学"], *sentences[:8]]
    assert "SpacesInToken" in result.to_conllu()
    assert rebuilt(result) == text
