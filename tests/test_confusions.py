"""The confusions of `evaluate --details`, against a count word by word."""

import json
from collections import Counter

import pytest

import depboot


def items(word, column, full_labels):
    value = word[column] or "_"
    if column == "feats":
        return {item.split("=")[0]: item for item in value.split("|") if item != "_"}
    return {"": value if full_labels or column != "deprel" else value.split(":")[0]}


@pytest.mark.parametrize(("full_labels", "punctuation"), [(False, True), (True, False)])
def test_confusions_equal_a_count(model_of, few_dev, full_labels, punctuation):
    parsed = model_of("transition").parse(few_dev)
    evaluation = depboot.evaluate(few_dev, parsed, full_labels=full_labels, punctuation=punctuation)
    counted, totals, right_heads = Counter(), Counter(), Counter()
    eligible = evaluation.marks["LAS"].eligible
    assert eligible.all() == punctuation
    sides = (trees.words.filter(eligible).to_dicts() for trees in (few_dev, parsed))
    for gold, system in zip(*sides, strict=True):
        for column in ("deprel", "upos", "xpos", "feats"):
            ours, theirs = (items(word, column, full_labels) for word in (gold, system))
            totals.update((column, item) for item in ours.values())
            for name in ours | theirs:
                pair = column, ours.get(name, "_"), theirs.get(name, "_")
                if pair[1] != pair[2]:
                    counted[pair] += 1
                    right_heads[pair] += gold["head"] == system["head"]
    found = {row[:3]: row[3:6] for row in evaluation.confusions.rows()}
    assert len({pair[0] for pair in found}) >= 3
    assert found == {
        pair: (
            count,
            pytest.approx(100 * count / totals[pair[:2]]) if totals[pair[:2]] else None,
            right_heads[pair] if pair[0] == "deprel" else None,
        )
        for pair, count in counted.items()
    }
    assert evaluation.confusions.filter(column="deprel")["words"].is_sorted(descending=True)


def test_confusions_are_shown_where_asked_for(command, cases, tmp_path):
    gold, system = cases / "clean.conllu", tmp_path / "system.conllu"
    system.write_bytes(gold.read_bytes().replace(b"2\tobj", b"2\t<i>"))
    assert "onfusions" not in command("evaluate", gold, system)
    lines = command("evaluate", gold, system, "--details").split("confusions of labels")[1]
    assert lines.splitlines()[3].split() == ["obj", "<i>", "1", "50.00", "1", "boats"]
    confusions = json.loads(command("evaluate", gold, system, "--json"))["confusions"]
    assert (confusions["deprel"][0]["head_right"], confusions["upos"]) == (1, [])
    assert depboot.evaluate(gold, gold).confusions.shape == (0, 7)
    page = depboot.evaluate(gold, system, against=gold)._repr_html_()
    assert "LAS 93.75" in page and "&lt;i&gt;" in page and "<i>" not in page and "McNemar" in page
