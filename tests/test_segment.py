import pickle
import re
import subprocess
import sys
import textwrap
import unicodedata
from functools import partial
from pathlib import Path
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from depboot import limits
from depboot._native import Corpus, Job
from depboot.errors import DepbootError
from depboot.io import read, reading
from depboot.progress import Listener, Runner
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
            [(f"{noun}'ll", [noun, "'ll"], True), (verb, None, False)],
            [("voit", None, True), ("l'", None, False), ("après-midi", None, False)],
            [("dit", None, True), ('"', None, False), (noun, None, False), ('"', None, False)],
            [(verb, None, False), ("...", None, True), ("et", None, True), (noun, None, False)],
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
        plain = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
        return re.sub(r"\\(u....|.)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), spaces)

    text, inside = "", 0
    for line in treebank.to_conllu().split("\n"):
        if line[:1].isdigit() and (inside := inside - 1) < 0:
            fields = line.split("\t")
            first, _, last = fields[0].partition("-")
            inside = int(last) - int(first) + 1 if last else 0
            misc = dict(item.split("=", 1) for item in fields[9].split("|") if item != "_")
            after = "" if "SpaceAfter" in misc else misc.get("SpacesAfter", r"\s")
            token = unescape(misc.get("SpacesInToken", "")) or fields[1]
            text += unescape(misc.get("SpacesBefore", "")) + token + unescape(after)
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


AWKWARD = [
    *["du", "cant", "1 000", "café'll", "a.org/", "-\n", "\r\n", "\n\n", "中文", "\n1. ", "\n• "],
    *" \n\r\t.'_#|\\=-—«»\xa0\xad\u0301\u200d\u200e\ufeff\U000e0001",
]
PARTS = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8")))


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
