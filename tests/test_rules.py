"""Parsers keep to what never happens in their treebank."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import depboot
from depboot._native import ALTERNATIVES, UNKNOWN, Corpus, Job, Rules
from depboot.columns import TAGS, agree, codes_in, right_arcs
from depboot.parsers import Ensemble, Source
from depboot.progress import Runner
from support import assert_trees


def ruled(parser, rules):
    if isinstance(parser, Ensemble):
        return replace(parser, members=tuple(ruled(one, rules) for one in parser.members))
    return replace(parser, rules=rules)


def broken(rules, corpus):
    """Rules about tags give way to a parser that is sure, so they are left out."""
    return [rule for _, _, rule, _, _ in rules.breaches(Job(1), corpus) if "tagged" not in rule]


@pytest.fixture(scope="module")
def gold(held_out):
    return held_out[:400].to_corpus()


def test_parses_keep_to_the_rules_and_lose_nothing(any_model, gold):
    parser = any_model.parser
    free, kept = (one.analyse(gold.keep(()), Runner(1)) for one in (ruled(parser, None), parser))
    before, after = (len(broken(parser.rules, parsed)) for parsed in (free, kept))
    assert before > 30
    assert after < before / 10
    assert right_arcs(gold, kept).mean() > right_arcs(gold, free).mean() - 0.01


def test_threads_and_scores_change_nothing_and_a_new_arc_is_listed_first(any_model, gold):
    parser, words = any_model.parser, Corpus.concat([gold.keep(())] * 6)
    plain, scored = parser.analyse(words, Runner(1)), parser.analyse(words, Runner(3), scored=True)
    assert right_arcs(plain, scored).all()
    assert all(agree(plain, scored, name).all() for name in TAGS)
    if isinstance(parser, Ensemble):
        return
    mended = ~right_arcs(ruled(parser, None).analyse(words, Runner(1)), plain)
    heads, labels, shares, names = scored.alternatives()
    assert mended.any()
    assert (heads[::ALTERNATIVES] == plain.heads())[mended].all()
    assert (labels[::ALTERNATIVES] == codes_in(plain, "deprel", names))[mended].all()
    assert (shares[::ALTERNATIVES][mended] < 0.5).all()


def test_kept_arcs_and_tags_win_over_the_rules(any_model, gold):
    parser = any_model.parser
    faulty = ruled(parser, None).analyse(gold.keep(()), Runner(1))
    again = parser.analyse(faulty.keep(("head", "deprel", *TAGS)), Runner(1))
    assert broken(parser.rules, again)
    assert right_arcs(faulty, again).all()
    assert agree(faulty, again, "upos").all()

    kept = np.random.default_rng(0).random(gold.word_count) < 0.5
    codes, labels = faulty.column("deprel")
    half = faulty.keep(TAGS).with_heads(np.where(kept, faulty.heads(), UNKNOWN).astype(np.uint32))
    half = half.with_column("deprel", np.where(kept, codes, UNKNOWN).astype(np.uint32), labels)
    filled, free = (one.analyse(half, Runner(1)) for one in (parser, ruled(parser, None)))
    assert right_arcs(faulty, filled)[kept].all()
    assert agree(faulty, filled, "upos").all()
    assert len(broken(parser.rules, filled)) < len(broken(parser.rules, free))
    assert_trees(depboot.Treebank.from_corpus(filled))


def test_a_very_long_sentence_is_still_a_tree(any_model, held_out):
    forms = held_out.words["form"].to_list()[:1500]
    assert_trees(any_model.parse([forms]))


def test_rules_are_stored_and_a_model_without_them_opens(model_of, held_out, tmp_path):
    model, path, text = model_of("graph"), tmp_path / "model.depboot", held_out[:100]
    model.save(path)
    assert depboot.load(path).parse(text).to_conllu() == model.parse(text).to_conllu()
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as new, zipfile.ZipFile(path, "w") as old:
        manifest = json.loads(new.read("depboot.json"))
        assert manifest["model"]["parser"].pop("rules")["part"] == "rules/1"
        old.writestr("depboot.json", json.dumps(manifest))
        for name in new.namelist()[1:]:
            old.writestr(name, new.read(name))
    free = replace(model, parser=ruled(model.parser, None)).parse(text).to_conllu()
    assert depboot.load(path).parse(text).to_conllu() == free != model.parse(text).to_conllu()


def test_continuing_on_few_trees_keeps_the_rules(model_of, dev, gold):
    start, few = model_of("neural"), dev[100:105]
    faulty = ruled(start.parser, None).analyse(gold.keep(()), Runner(1))
    continued = depboot.train(few, init=start, epochs=1, threads=1).parser.rules
    alone = Rules.learn(Job(1), [Source(few.to_corpus())])
    old, new, unaided = (
        set(broken(rules, faulty)) for rules in (start.parser.rules, continued, alone)
    )
    assert len(old & new) > 0.8 * len(old) > 2 * len(old & unaided)
    assert "p before its head" in unaided - new, "the earlier trees show that this is chance"


def test_no_label_or_tag_name_is_special(few_trees, gold, model_of):
    def renamed(corpus):
        for name in ("deprel", "upos"):
            codes, values = corpus.column(name)
            corpus = corpus.with_column(name, codes, [f"my{value.swapcase()}" for value in values])
        return corpus

    faulty = ruled(model_of("transition").parser, None).analyse(gold.keep(()), Runner(1))
    trees = few_trees.to_corpus()
    found = [
        [breach[:2] for breach in Rules.learn(Job(1), [Source(own)]).breaches(Job(1), parsed)]
        for own, parsed in ((trees, faulty), (renamed(trees), renamed(faulty)))
    ]
    assert found[0]
    assert found[0] == found[1]
