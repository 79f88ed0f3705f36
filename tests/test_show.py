"""What `show` marks and adds, and the order in which it sets words."""

import re
from xml.etree import ElementTree

import pytest

import depboot

PARSED = """\
1\tGulls\tgull\tNOUN\t_\tNumber=Plur\t2\tnsubj\t_\tConf=0.70
2\tfollow\tfollow\tVERB\t_\tMood=Ind|Tense=Pres\t0\troot\t_\tConf=1.00
3\tboats\t<boat>\tNOUN\t_\t_\t2\tobj\t_\tSpaceAfter=No|Conf=0.42
4\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\tOldConf=0.1|Conf=low

"""


@pytest.fixture
def parsed(tmp_path):
    (path := tmp_path / "parsed.conllu").write_text(PARSED, "utf-8")
    return path


def picture(drawing):
    return ElementTree.fromstring(re.search("<svg.*</svg>", drawing.to_html(), re.DOTALL)[0])


def doubtful(drawing):
    return [arc.find("text").text for arc in picture(drawing).findall("g[@class='doubtful']")]


def test_doubtful_arcs_are_marked(command, refusal, parsed):
    assert doubtful(depboot.show(parsed)) == ["obj?"]
    assert doubtful(depboot.show(parsed, doubtful_below=1)) == ["nsubj?", "obj?"]
    lines = command("show", parsed).splitlines()
    assert [line.split()[-4:] for line in lines if " ? " in line] == [
        ["?", "0.42", "NOUN", "boats"]
    ]
    assert "?" not in command("show", parsed, "--doubtful-below", 0)
    assert "between 0 and 1" in refusal("show", parsed, "--doubtful-below", 70)


def test_lemmas_and_features_come_on_request(command, parsed):
    def texts(**options):
        return {text.text for text in picture(depboot.show(parsed, **options)).iter("text")}

    assert texts(lemmas=True) - texts() == {"gull", "<boat>"}
    assert texts(features=True) - texts() == {"Number=Plur", "Mood=Ind", "Tense=Pres"}
    line = command("show", parsed, "--lemmas", "--features").splitlines()[1]
    assert line.split()[-3:] == ["Gulls", "lemma=gull", "Number=Plur"]


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [
        ("קראתי את New York Times אתמול בבוקר המוקדם .", [9, 8, 7, 6, 3, 4, 5, 2, 1]),
        ("قرأت عن Windows 10 , في 2020 صباحا", [8, 7, 6, 5, 3, 4, 2, 1]),
        ("They sang הבה , נגילה twice .", [1, 2, 5, 4, 3, 6, 7]),
    ],
)
def test_each_script_keeps_its_order(text, from_the_left):
    page = depboot.show(depboot.Treebank.from_words([text.split()])).to_html()
    places = re.findall(r"translate\((\d+) \d+\)\"><title>word (\d+)", page)
    assert [int(word) for _, word in sorted(places, key=lambda p: int(p[0]))] == from_the_left


def test_arcs_follow_their_words_to_the_left(parsed):
    parsed.write_text(PARSED.replace("Gulls", "שחפים").replace("follow", "עוקבים"), "utf-8")
    drawn = picture(depboot.show(parsed))
    places = [
        re.search(r"\d+", word.get("transform"))[0] for word in drawn.findall("g[@transform]")
    ]
    line = next(arc for arc in drawn if arc.findtext("text") == "nsubj").find("path").get("d")
    assert abs(int(re.match(r"M(\d+)", line)[1]) - int(places[1])) < 10
    assert re.search(r"(\d+) \d+V\d+$", line)[1] == places[0]
    assert "\u2068שחפים\u2069  lemma=gull" in re.sub(
        " {2,}", "  ", repr(depboot.show(parsed, lemmas=True))
    )
