"""Many texts in one call: each is cut as if alone, and each word knows where it stands."""

import pickle
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from depboot import DepbootError, Model, Treebank
from depboot.segment import segment_documents, segment_text
from planted_text import PARTS, tokens
from planted_text import french as french
from planted_text import segmenter as segmenter

TEXTS = ["Il parle du livre.\r\n\r\n😀 On garde le\r\ncafé.", None, " ", "\ufeffElle l'aime."]
COLUMNS = "document sentence id form lemma upos xpos feats head deprel deps misc start end"


@pytest.fixture(scope="module")
def model(model_of, french):
    return Model(model_of("transition").parser, segmenter=french)


@settings(max_examples=200)
@given(st.lists(PARTS.map("".join), max_size=5), st.booleans())
@example(["Il voit un jar-\ndin.", "jar-din", "Il voit M", ". Dupont parle", "du livre"], False)
@example(["- le livre", "- Il parle\nde l'été. On", "a\nb.\nC.\nD.\nE.", "Il a\nun livre"], False)
def test_no_text_sways_another(segmenter, texts, presegmented):
    together = segment_documents(texts, texts, None, segmenter, presegmented=presegmented)
    alone = [segment_text(text, segmenter, presegmented=presegmented) for text in texts]
    assert [one.to_conllu() for one in together.documents()] == [one.to_conllu() for one in alone]


def test_real_sentences_are_parsed_as_if_alone(model_of, dev):
    model = model_of("transition")
    texts = [re.search("# text = (.*)", "\n".join(lines))[1] for lines in dev.comments[:300]]
    together, columns = model.parse_texts(texts).words, COLUMNS.split()[2:-2]
    alone = pl.concat(model.parse(text).words[columns] for text in texts)
    assert together[columns].equals(alone)


@settings(max_examples=200)
@given(st.lists(PARTS.map("".join), max_size=3))
@example(["é", "\ufeff😀 par-\r\n le du\u200e 中文中文中文\n中文 café'll"])
def test_offsets_give_each_token_as_it_was_written(segmenter, texts):
    cut = segment_documents(texts, range(len(texts)), None, segmenter)
    found = [texts[at][a:b] for at, a, b in cut.words["document", "start", "end"].rows()]
    assert found == [token.written for token in tokens(cut) for _ in range(token.words)]


def test_columns_comments_and_notes(model):
    parsed = model.parse_texts(iter(TEXTS), ["007", "b", "c", "two\nlines"])
    assert parsed.words.columns == COLUMNS.split()
    assert parsed.words["form", "start", "end"][2:4].rows() == [("de", 9, 11), ("le", 9, 11)]
    assert parsed.words["document", "sentence"].unique(maintain_order=True).rows() == [
        ("007", 0),
        ("007", 1),
        ("two\nlines", 2),
    ]
    assert [lines[:-1] for lines in parsed.comments] == [
        ["# newdoc id = 007", "# newpar", "# sent_id = 1"],
        ["# newpar", "# sent_id = 2"],
        ["# newdoc id = two lines", "# newpar", "# sent_id = 3"],
    ]
    assert parsed.notes == ["2 texts are empty, and gave no words."]
    assert list(map(len, parsed.documents())) == [2, 0, 0, 1]


@pytest.mark.parametrize(
    "kind", [pl.UInt8, pl.String, pl.Date, pl.Datetime("ns"), pl.Decimal(9, 2)]
)
def test_ids_keep_their_type_through_picking_joining_and_pickling(model, kind):
    ids = pl.Series([7, 8, 9, 10]).cast(kind)
    parsed = model.parse_texts(pl.Series(TEXTS), ids, confidence=True)
    assert parsed.words["document"].unique(maintain_order=True).equals(ids[[0, 3]])
    again = Treebank.concat([parsed[:1], pickle.loads(pickle.dumps(parsed[1:]))]).words
    assert again.equals(parsed.words) and again["document"].dtype == kind


def test_confidence_is_a_number_too(model):
    parsed = model.parse_texts(np.array(TEXTS), confidence=True)
    written = parsed.words["misc"].str.extract(r"Conf=([\d.]+)").cast(float)
    assert (parsed.words["confidence"] - written).abs().max() <= 0.0051
    assert model.parse(parsed).words.columns == COLUMNS.split()


@pytest.mark.parametrize("confidence", [False, True])
def test_token_ranges_stand_on_tokens(model, confidence):
    parsed = model.parse_texts(TEXTS[:1], offsets=True, confidence=confidence)
    spans = [token.misc["TokenRange"].split(":") for token in tokens(parsed)]
    assert [TEXTS[0][int(a) : int(b)] for a, b in spans] == [t.written for t in tokens(parsed)]
    assert parsed.to_conllu().count("TokenRange") == parsed.word_count - 1
    assert parsed.to_conllu().count("Conf") == parsed.word_count * confidence


def test_nothing_to_parse(model):
    for texts in [], [None, float("nan"), ""]:
        parsed = model.parse_texts(texts, confidence=True, offsets=True)
        assert parsed.words.shape == (0, 15) and parsed.to_conllu() == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["One text."], "not a str"),
        ([pl.DataFrame({"text": ["a"]})], "not a DataFrame"),
        ([["a", ["b"]]], "Text 1 is of type list"),
        ([["a", "b"], [1]], "2 texts, but 1 ids"),
    ],
)
def test_mistakes(model, arguments, message):
    with pytest.raises(DepbootError, match=message):
        model.parse_texts(*arguments)


def test_a_small_call_needs_no_polars(model_file):
    code = (
        f"import depboot, sys; parsed = depboot.load({str(model_file)!r}).parse_texts(['A', 'B'])"
        "\nassert parsed.documents()[1].to_conllu() and 'polars' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_few_words_and_many_are_written_alike(model, dev, monkeypatch):
    for treebank in dev[:30], model.parse_texts(TEXTS, confidence=True), model.parse(dev[:30]):
        few = treebank.to_conllu()
        with monkeypatch.context() as patch:
            patch.setattr("depboot.treebank.render._FEW_WORDS", 0)
            assert treebank.to_conllu() == few
