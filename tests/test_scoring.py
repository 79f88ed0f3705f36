"""Scores against the official scorer, and the tests of significance against their definitions."""

import io
import math
import random
from dataclasses import astuple

import pytest
from udtools import udeval

import depboot
from depboot.scoring.significance import mcnemar

LABELS = ["nsubj", "nsubj:pass", "obj", "det", "case", "aux:pass", "punct", "own"]
FEATS = ["_", "Case=Nom", "Number=Sing|Case=Nom", "Case=Nom|Number=Sing", "Case=Nom|Own=Yes"]


def perturbed(treebank, seed, retokenize):
    """The text and trees of `treebank`, with UD labels, multiword tokens and mistakes."""
    chance = random.Random(seed)

    def mostly(value, others):
        return chance.choice(others) if chance.random() < 0.1 else value

    sentences = [part.to_dicts() for part in treebank.words.partition_by("sentence")]
    text = ""
    for words in sentences:
        cuts = chance if retokenize else random.Random(0)
        rows, lines, covered = [], [], 0
        for word in words:
            form = word["form"]
            split = len(form) > 2 and cuts.random() < 0.1
            rows += [word | {"form": part} for part in ([form[:2], form[2:]] if split else [form])]
        first = {row["id"]: at for at, row in reversed(list(enumerate(rows, 1)))} | {0: 0}
        for at, row in enumerate(rows, 1):
            if at > covered and at < len(rows) - 1 and cuts.random() < 0.2:
                covered = at + cuts.choice([1, 2])
                token = "".join(part["form"] for part in rows[at - 1 : covered])
                lines.append(f"{at}-{covered}\t{token}" + "\t_" * 8)
            form = (
                cuts.choice([row["form"], row["form"].upper(), "x"])
                if at <= covered
                else row["form"]
            )
            label, feats = (values[len(row["deprel"]) % len(values)] for values in (LABELS, FEATS))
            fields = [
                at,
                form,
                mostly(row["lemma"] or "_", "_x"),
                mostly(row["upos"], "X"),
                row["xpos"],
            ]
            fields += [mostly(feats, FEATS), mostly(first[row["head"]], [0]), mostly(label, LABELS)]
            lines.append("\t".join(map(str, [*fields, "_", "_"])))
        text += "\n".join(lines) + "\n\n"
        if retokenize and chance.random() < 0.2:
            text = move_sentence_end(text, chance)
    return text


def move_sentence_end(text, chance):
    """Makes two flat sentences of the last one."""
    *earlier, last = text[:-2].split("\n\n")
    forms, covered = [], 0
    for id, form, *_ in (line.split("\t") for line in last.split("\n")):
        if "-" in id or int(id) > covered:
            forms.append(form)
            covered = int(id.split("-")[-1])
    cut = chance.randrange(len(forms))
    flat = [
        "\n".join(
            f"{n + 1}\t{form}\t_\tX\t_\t_\t{min(n, 1)}\tobj\t_\t_" for n, form in enumerate(part)
        )
        for part in (forms[:cut], forms[cut:])
        if part
    ]
    return "\n\n".join(earlier + flat) + "\n\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "in.conllu").write_text(text, encoding="utf-8")
        return depboot.read(tmp_path / "in.conllu")

    return read


@pytest.mark.parametrize(("seed", "retokenize"), [(0, False), (2, True), (4, True), (6, True)])
def test_counts_equal_the_official_scorer(dev, read, seed, retokenize):
    texts = [perturbed(dev[:120], seed + side, retokenize) for side in (0, 1)]
    options = {"multiple_roots_okay": True}
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(t), "", options) for t in texts))
    scores = depboot.evaluate(*map(read, texts)).scores
    assert 0 < scores["MLAS"].correct < scores["CLAS"].correct
    assert (scores["Words"].f1 < 100) == retokenize
    for name in scores.keys() - {"LS"}:
        theirs = official[name]
        assert astuple(scores[name]) == (theirs.correct, theirs.gold_total, theirs.system_total), (
            name
        )


def trees(*words):
    rows = [word.split() for word in words]
    return "".join(
        f"{at}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        for at, (form, tag, head, label) in enumerate(rows, 1)
    )


def test_options_and_breakdowns(read):
    gold = read(trees("his X 2 nmod:poss", "dog X 3 nsubj", "ran X 0 root", ". PUNCT 3 punct"))
    system = read(trees("his X 2 nmod", "dog X 3 obj", "ran X 0 root", ". X 2 punct"))
    result = depboot.evaluate(gold, system, train=depboot.Treebank.from_words([["dog"]]))
    assert (result.uas, result.las, result.ls, result.upos) == (75, 50, 50, 75)
    assert depboot.evaluate(gold, system, full_labels=True).las == 25
    assert depboot.evaluate(gold, system, punctuation=False).uas == 100
    assert result.by_known.select("words", "UAS").row(0) == (1, 100)
    assert result.by_arc_length.select("group", "words").rows() == [("root", 1), ("1", 3)]
    labels = {row["label"]: (row["precision"], row["recall"]) for row in result.by_label.to_dicts()}
    assert (labels["nmod"], labels["obj"], labels["nsubj"]) == ((100, 100), (0, None), (None, 0))


def test_missing_gold_heads_are_not_scored(read):
    system = read(trees("a X 2 det", "b X 0 root", "c X 1 obj"))
    result = depboot.evaluate(read(trees("a X _ _", "b X 0 root", "c X 2 obj")), system)
    assert astuple(result.scores["LAS"]) == (1, 2, 2)
    bare = depboot.evaluate(depboot.Treebank.from_words([["a", "b", "c"]]), system)
    assert math.isnan(bare.las) and bare.to_dict()["LAS"] is None


def test_a_format_without_multiword_tokens_is_scored_by_its_words(cases, tmp_path):
    depboot.convert(cases / "multiword-tokens.conllu", tmp_path / "flat.conllx")
    assert depboot.evaluate(cases / "multiword-tokens.conllu", tmp_path / "flat.conllx").las == 100


def test_different_texts_are_refused(cases):
    gold = depboot.read(cases / "clean.conllu")
    with pytest.raises(depboot.DepbootError, match=r"line 11 has .We do.*line 22 has 'Gulls"):
        depboot.evaluate(gold, gold.select([0, 2]))


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (0, 5), (3, 3), (12, 30), (1100, 1000)])
def test_mcnemar_is_the_binomial_tail(wins, losses):
    tosses = wins + losses
    tail = sum(math.comb(tosses, k) for k in range(min(wins, losses) + 1))
    assert mcnemar(wins, losses) == pytest.approx(min(1, 2 * tail / 2**tosses))


def test_bootstrap_interval_is_over_sentences(read):
    right, wrong = (trees("a X 0 root", f"b X 1 {label}") + "\n" for label in ("obj", "dep"))
    gold, other = read(right * 400), read(wrong * 100 + right * 300)
    las = depboot.evaluate(gold, gold, against=other).comparison["LAS"]
    margin = 1.96 * 50 * math.sqrt(0.25 * 0.75 / 400)
    assert (las.gain, las.wins, las.losses, las.significant) == (12.5, 100, 0, True)
    assert las.interval == pytest.approx((12.5 - margin, 12.5 + margin), abs=0.3)
    assert not depboot.evaluate(gold, other, against=other).comparison["LAS"].significant
