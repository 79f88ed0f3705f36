"""`audit`: each check on mistakes that were planted for it."""

import json
import re
from collections import Counter

import numpy as np
import pytest

import depboot
from depboot import DepbootError, Treebank
from depboot.annotation.expectation import surprises
from depboot.annotation.values import with_feature

COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
NOUNS = ["gull", "boat", "wave", "crab", "rock", "seal", "sail", "mast"]
VERBS = ["follow", "pull", "lift", "turn", "meet"]
QUICK = ["label", "tag", "lemma", "feature", "phrase", "typo", "rule"]


def noun_phrase(chance, first, head, label):
    noun, plural = chance.choice(NOUNS), chance.random() < 0.5
    number = f"Number={'Plur' if plural else 'Sing'}"
    article = "these" if plural else "this"
    return [
        [first, article, "this", "DET", "_", number, first + 1, "det", "_", "_"],
        [first + 1, noun + "s" * plural, noun, "NOUN", "_", number, head, label, "_", "_"],
    ]


@pytest.fixture
def planted(tmp_path):
    """Regular trees. The 20th, on lines 134 to 139, is the first with changes to one word."""

    def planted(word=2, trees=30, **changes):
        chance, sentences = np.random.default_rng(0), []
        for _ in range(trees):
            verb = chance.choice(VERBS)
            sentences.append(
                [
                    *noun_phrase(chance, 1, 3, "nsubj"),
                    [3, f"{verb}ed", verb, "VERB", "_", "Tense=Past", 0, "root", "_", "_"],
                    *noun_phrase(chance, 4, 3, "obj"),
                    [6, ".", ".", "PUNCT", "_", "_", 3, "punct", "_", "_"],
                ]
            )
        sentences[19] = [list(row) for row in sentences[0]]
        for name, value in changes.items():
            sentences[19][word - 1][COLUMNS.index(name)] = value
        lines = ("".join("\t".join(map(str, row)) + "\n" for row in rows) for rows in sentences)
        (path := tmp_path / "trees.conllu").write_text("\n".join(lines) + "\n", "utf-8")
        return path

    return planted


def test_regular_trees_raise_no_doubt(command, planted, tmp_path):
    assert depboot.audit(planted(), kind=QUICK).is_empty()
    assert command("audit", planted(), "--kind", "tag", "-o", tmp_path / "page.html") == ""
    assert "<svg" not in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "column", "wrong"),
    [
        ("label", "deprel", "det"),
        ("tag", "upos", "VERB"),
        ("lemma", "lemma", "bird"),
        ("feature", "feats", "_"),
        ("feature", "feats", "Number=Dual"),
        ("phrase", "deprel", "obj"),
        ("phrase", "head", 5),
        ("phrase", "upos", "PROPN"),
        ("typo", "deprel", "nsbuj"),
        ("typo", "upos", "Noun"),
        ("typo", "feats", "Numbr=Plur"),
    ],
)
def test_each_check_finds_and_mends_its_mistake(planted, kind, column, wrong):
    truth = depboot.read(planted()).words.filter(line=135).row(0, named=True)
    wrong = truth["feats"].replace("Number", "Numbr") if wrong == "Numbr=Plur" else wrong
    for asked in (kind, QUICK):
        listed = depboot.audit(planted(**{column: wrong}), kind=asked)
        first = listed.row(0, named=True)
        assert (first["line"], first["form"]) == (135, truth["form"])
        assert all(first[f"proposed_{name}"] == truth[name] for name in COLUMNS[2:8])
        assert listed["line"].is_unique().all()
        assert first["kind"] == kind or (asked == QUICK and kind != "typo")


def test_a_breach_names_its_rule_and_the_other_word(planted):
    (found,) = depboot.audit(planted(5, 100, deprel="nsubj"), kind="rule").to_dicts()[:1]
    assert found["line"] == 138 and "nsubj" in found["reason"]
    assert (found["proposed_head"], found["proposed_deprel"]) == (3, "nsubj")


def test_rare_values_that_are_meant_are_no_typing_errors(planted):
    for word, change in [(3, {"deprel": "csubj"}), (2, {"deprel": "vocative"})]:
        assert depboot.audit(planted(word, **change), kind="typo").is_empty()


def test_of_two_occurrences_one_is_listed(planted):
    trees = depboot.read(planted(deprel="obj")).select([0, 19])
    (found,) = depboot.audit(trees, kind="phrase").to_dicts()
    assert {found["line"], found["other_line"]} == {2, 135}
    assert trees.words["form"][1] in found["reason"]


def test_reasons_count_the_other_words():
    keys = np.arange(400) % 8
    values = keys % 3
    values[[5, 13]] = 0
    found = surprises(values, {"this key": [keys], "noise": [np.arange(400) % 7]})
    assert [(one.word, one.expected) for one in found] == [(5, 2), (13, 2)]
    assert found[0].reason == "elsewhere with this key: 1 like this, 48 as proposed"


def test_features_stay_in_order():
    assert with_feature("Case=Nom|Number=Sing", "NumType", "NumType=Ord") == (
        "Case=Nom|Number=Sing|NumType=Ord"
    )
    assert with_feature("n=s|g=m", "n", "n=p") == "n=p|g=m"
    assert with_feature("Case=Nom", "Case", "") == "_"


def test_checked_words_and_old_trees_stay_off_the_list(command, refusal, planted):
    path = planted(deprel="nsbuj")
    line = command("audit", path, "--kind", "typo", "-s", "20-")
    assert re.fullmatch(
        rf"{re.escape(str(path))}:135: 2 \w+: nsbuj of 3 .* -> nsubj of 3 .* \(.*\)\n", line
    )
    assert command("audit", path, "--kind", "typo", "-s", "21-") == ""
    assert "also an input" in refusal("audit", path, "-o", path)
    assert command("audit", planted(deprel="nsbuj", misc="A=b|Checked=Yes"), "--kind", "typo") == ""
    with pytest.raises(DepbootError, match="no kind 'tags'"):
        depboot.audit(path, kind="tags")


def test_the_page_draws_each_with_its_proposal(command, planted, tmp_path):
    path, page = planted(upos="<script>"), tmp_path / "page.html"
    listed = json.loads(command("audit", path, "--kind", "phrase", "-o", page, "--json"))
    text = page.read_text("utf-8")
    assert len(listed) == text.count("<section>") == 1
    assert Counter(re.findall('<svg|class="marked"|→ NOUN|<script>', text)) == {
        "<svg": 2,
        'class="marked"': 2,
        "→ NOUN": 1,
        "<script>": 1,
    }
    found = depboot.audit(planted(head=5), kind="phrase")
    assert re.search(r"nsubj\(5\) +≠ nsubj\(3\).*◂", repr(depboot.show(path, findings=found)))
    with pytest.raises(DepbootError, match="Audit it again"):
        depboot.show(depboot.read(path)[3:], findings=found)


def test_bare_and_tiny_treebanks(cases, few_trees):
    bare = few_trees.with_analysis(few_trees.to_corpus(["head"]))
    assert depboot.audit(bare, kind=QUICK).is_empty()
    assert depboot.audit(cases / "two-roots.conllu", kind=QUICK).is_empty()


def test_a_large_treebank_gets_fewer_folds(monkeypatch, planted):
    monkeypatch.setattr("depboot.annotation.arcs._THOROUGH_WORDS", 100)
    one, two = (depboot.audit(planted(deprel="det"), kind="arc", threads=n) for n in (1, 2))
    assert one.row(0, named=True)["line"] == 135 and one.equals(two)


def test_audit_finds_and_mends_planted_errors(command, train, tmp_path):
    train[:250].write(path := tmp_path / "trees.conllu")
    lines, planted = path.read_text("utf-8").split("\n"), {}
    for word in depboot.read(path).words.filter(deprel="det")[::12].iter_rows(named=True):
        lines[word["line"] - 1] = lines[word["line"] - 1].replace("\tdet\t", "\tnsubj\t")
        planted[word["line"]] = word
    path.write_text("\n".join(lines), "utf-8")
    listed = json.loads(command("audit", path, "-n", 30, "--json"))
    found = [row for row in listed if row["line"] in planted]
    # Among 4,000 words, chance would find none.
    assert len(listed) == 30 and len(found) >= 3 and len(planted) < 10
    first, truth = found[0], planted[found[0]["line"]]
    assert (first["form"], first["deprel"]) == (truth["form"], "nsubj")
    assert (first["proposed_head"], first["proposed_deprel"]) == (truth["head"], "det")
    assert f"{path}:{first['line']}: " in command("audit", path, "--parser", "transition")


def test_audit_passes_over_missing_heads(cases, few_trees):
    partial = depboot.read(cases / "partial-heads.conllu")
    listed = depboot.audit(Treebank.concat([few_trees[:10], partial]), parser="transition")
    assert len(listed) and listed.filter(kind="arc")["head"].null_count() == 0
    with pytest.raises(DepbootError, match="too few trees"):
        depboot.audit(partial)
