"""A made-up language with every kind of token, and what the tests of segmenting share."""

import re
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import strategies as st

from depboot.io import read
from depboot.progress import Runner
from depboot.segment import train_segmenter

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


@pytest.fixture(scope="session")
def french(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("french"), conllu(sample(300)))


@pytest.fixture(scope="session", params=["rules", "trained"])
def segmenter(request, french):
    return french if request.param == "trained" else None


def words(treebank):
    forms = treebank.column("form").to_list()
    return [
        forms[start : start + n] for start, n in zip(treebank.starts, treebank.lengths, strict=True)
    ]


def texts(treebank):
    return [comments[1].removeprefix("# text = ") for comments in treebank.comments]


class Token(NamedTuple):
    form: str
    written: str
    words: int
    misc: dict


def _unescape(spaces):
    plain = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
    return re.sub(r"\\(u....|.)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), spaces)


def tokens(treebank):
    """The surface tokens, as a reader of the CoNLL-U would find them."""
    found, inside = [], 0
    for line in treebank.to_conllu().split("\n"):
        if line[:1].isdigit() and (inside := inside - 1) < 0:
            fields = line.split("\t")
            first, _, last = fields[0].partition("-")
            inside = int(last) - int(first) + 1 if last else 0
            items = (item.split("=", 1) for item in fields[9].split("|") if item != "_")
            misc = {key: _unescape(value) for key, value in items}
            found.append(Token(fields[1], misc.get("SpacesInToken", fields[1]), inside or 1, misc))
    return found


def rebuilt(treebank):
    """The text, from tokens and their spacing alone."""
    return "".join(
        misc.get("SpacesBefore", "")
        + written
        + misc.get("SpacesAfter", " " * ("SpaceAfter" not in misc))
        for _, written, _, misc in tokens(treebank)
    )


AWKWARD = [
    *["du", "cant", "1 000", "café'll", "a.org/", "-\n", "\r\n", "\n\n", "中文", "\n1. ", "\n• "],
    *" \n\r\t.'_#|\\=-—«»\xa0\xad\u0301\u200d\u200e\ufeff\U000e0001",
]
PARTS = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8")))
