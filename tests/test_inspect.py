"""`show` and `info`."""

import re
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import depboot
from depboot.treebank.trees import non_projective


@st.composite
def forests(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    heads = {word: draw(st.sampled_from([0, *order[:at]])) for at, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


@given(st.lists(forests(), min_size=1, max_size=3))
def test_crossing_arcs_by_definition(sentences):
    def dominates(heads, top, word):
        return word == top or (word != 0 and dominates(heads, top, heads[word - 1]))

    expected = [
        not all(dominates(heads, head, w) for w in range(min(word, head), max(word, head)))
        for heads in sentences
        for word, head in enumerate(heads, 1)
    ]
    ids = np.concatenate([np.arange(1, len(heads) + 1) for heads in sentences])
    assert non_projective(ids, np.concatenate(sentences)).tolist() == expected


def test_info(cases):
    assert depboot.info(cases / "own-labels-crossing-arcs.conllu").facts["crossing_arcs"] == 1
    assert depboot.info(cases / "partial-heads.conllu").facts["sentences_with_missing_heads"] == 2
    assert depboot.info(cases / "empty.conllu").facts["words"] == 0
    assert depboot.info(cases / "clean.conllu").tables["labels"][0] == {
        "label": "nsubj",
        "words": 3,
        "percent": 18.75,
    }


def test_info_on_a_class_file(tmp_path):
    (tmp_path / "paths").write_text("0\tdog\t3\n1\tran\t4\n0\tcat\t5\n")
    first = depboot.info(tmp_path / "paths").tables["classes"][0]
    assert first == {"class": "0", "words": 2, "commonest": "cat dog"}


def test_terminal_drawing_marks_differences(cases, tmp_path):
    other = tmp_path / "other.conllu"
    other.write_bytes((cases / "clean.conllu").read_bytes().replace(b"2\tobj", b"1\tnmod"))
    drawing = depboot.show(cases / "clean.conllu", against=other, only_differences=True)
    assert repr(drawing).splitlines()[:5] == [
        "Sentence 3 (a3)",
        "   ╭▸ 1  nsubj(2)             NOUN   Gulls",
        "─┬┬┴▸ 2  root(0)              VERB   follow",
        " │╰─▸ 3  obj(2)    ≠ nmod(1)  NOUN   boats",
        " ╰──▸ 4  punct(2)             PUNCT  .",
    ]
    assert ">nmod<" in drawing._repr_html_()


def test_forms_are_shown_as_typed(tmp_path):
    forms = ["<b>", "[red]", "&amp;", '"{x}"']
    drawing = depboot.show(depboot.Treebank.from_words([[*forms, "\x1b[2J"]]))
    drawing.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    picture = ElementTree.fromstring(re.search("<svg.*</svg>", page, re.DOTALL)[0])
    assert [text.text for text in picture.iter("text") if text.text] == [*forms, r"\x1b[2J"]
    assert [line.split()[-1] for line in repr(drawing).splitlines()[1:]] == [*forms, r"\x1b[2J"]


def test_right_to_left_text_starts_at_the_right():
    page = depboot.Treebank.from_words([["שלום", "עולם"]])._repr_html_()
    first, second = map(int, re.findall(r"translate\((\d+)", unescape(page)))
    assert first > second


def test_choosing_sentences(cases):
    drawing = depboot.show(cases / "clean.conllu", sentences="a3, 1-2")
    assert re.findall(r"Sentence (\d)", repr(drawing)) == ["3", "1", "2"]
    with pytest.raises(depboot.DepbootError, match="no sentence '4'"):
        depboot.show(cases / "clean.conllu", sentences=[4])
