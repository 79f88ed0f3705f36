"""Text is cut alike, however it is typed."""

import re
import unicodedata

import pytest

from depboot.segment import segment_text
from planted_text import conllu, texts, trained, words
from planted_text import french as french
from planted_text import segmenter as segmenter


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


STYLES = {
    "typographic": lambda text: text.replace("...", "…").translate(str.maketrans("'\"-", "’”‐")),
    "modifier letter": lambda text: text.replace("'", "ʼ"),
    "full width": lambda text: text.translate(str.maketrans("'\".", "＇＂．")),
    "soft hyphens": lambda text: re.sub(r"(?<=[rf])(?=[a-z])", "\xad", text),
    "direction marks": lambda text: re.sub(r"Elle|Il|On", "\u2066\\g<0>\u2069", text),
    "ligatures": lambda text: text.replace("fi", "ﬁ"),
    "capitals": str.upper,
    "small letters": str.lower,
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_any_typing_is_cut_alike_and_comes_back_as_given(french, style):
    text = (
        'Elle voit l\'après-midi. Il dit "fini". On garde... et café. Il voit M. Train. '
        "Elle figue'll porte. On cant donne. Il gardelui jardin."
    )
    expected = words(segment_text(text, french))
    assert [len(sentence) for sentence in expected] == [5, 6, 6, 5, 5, 5, 5]
    assert words(segment_text(style(text), french)) == [list(map(style, s)) for s in expected]


def test_a_run_of_capitals_in_ordinary_text(french):
    text = "Il veut du café. " + "IL VOIT M. TRAIN. ELLE PARLE DU JARDIN. " * 2 + "On l'aime."
    assert segment_text(text, french).lengths.tolist() == [5, 5, 6, 5, 6, 4]


@pytest.mark.parametrize("pointed_treebank", [False, True])
def test_vowel_points_are_optional(tmp_path, pointed_treebank):
    def point(word, wanted):
        return re.sub("[א-ת]", "\\g<0>\u05b7", word) if wanted else word

    def sentence(noun, pointed):
        verb, to, noun = (point(word, pointed) for word in ("הלך", "ל", noun))
        return [(verb, None, True), (to + noun, [to, noun], False), (".", None, True)]

    nouns = ["בית", "ספר", "גן", "עיר", "שוק", "כפר"]
    segmenter = trained(tmp_path, conllu([sentence(noun, pointed_treebank) for noun in nouns * 5]))
    for pointed in (False, True):
        found = words(segment_text(point("הלך לבית. הלך לחדר.", pointed), segmenter))
        assert found == [point(f"הלך ל {noun} .", pointed).split() for noun in ("בית", "חדר")]


def test_a_long_dash_parts_words_where_a_hyphen_joins_them(french):
    found = words(segment_text("Il voit l'après—midi et l'après--midi.", french))
    assert " ".join(found[0]) == "Il voit l' après — midi et l' après -- midi ."


def test_invisible_marks_make_no_token(segmenter):
    found = words(segment_text("Il \u200f voit (\u200eParis\u200e).\u200f \u2060", segmenter))
    assert found == [["Il", "voit", "(", "\u200eParis\u200e", ")", ".\u200f"]]


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/a_(b)?c=D.e&f=1",
        "example.org",
        "EXAMPLE.CO.UK/A/",
        "localhost.lan:8080/du",
        "anne-marie.du+x@example.org",
        "иван@пример.рф",
        "пример.рф",
        "http://例子.中国/路径",
        "उदाहरण.भारत",
        "مثال.مصر",
    ],
)
def test_addresses_stay_whole(segmenter, address):
    found = words(segment_text(f"Il voit «{address}», ({address}) et {address}.", segmenter))
    assert [word for sentence in found for word in sentence].count(address) == 3


def test_what_is_no_address(french):
    assert "example.org" in words(segment_text("请看example.org网站。", french))[0]
    found = words(segment_text("Il veut du café.elle parle.", french))
    assert "café" in found[0]
    assert "parle" in words(segment_text("Elle parle.ʼʼ On garde le train.", french))[0]


def test_numbers_stay_whole_unless_the_treebank_parts_them(french):
    assert {"168.000", "45ème"} <= {*words(segment_text("Il voit 168.000 et 45ème.", french))[0]}


@pytest.mark.parametrize(
    "sentences",
    [
        ["Il dit « elle parle. »", "On garde le train."],
        ["Il parle.", "« Elle garde le train. »"],
        ["Il dit “elle parle.”", "On garde le train."],
        ['"Elle parle?" dit le train.'],
    ],
)
def test_quotes_stay_with_their_sentence(segmenter, sentences):
    assert texts(segment_text(" ".join(sentences), segmenter)) == sentences
