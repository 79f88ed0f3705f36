import json

import numpy as np
import pytest

import depboot
from depboot.training import Split
from depboot.training.related import Related, converted
from support import PARSERS, Recorder, assert_trees, sentences_of, write_text


def rewritten(treebank, change):
    """With `change` applied to the fields of each word."""
    lines = [line.split("\t") for line in treebank.to_conllu().splitlines()]
    return "".join("\t".join(change(f) if f[0].isdigit() else f) + "\n" for f in lines)


def read(text, path):
    path.write_text(text, "utf-8")
    return depboot.read(path)


@pytest.fixture(scope="module")
def own(train):
    return train[:900:30]


@pytest.fixture(scope="module")
def relative(train, tmp_path_factory):
    """A dialect with other vowels, whose treebank has its own XPOS, a feature and subtypes."""
    vowels = str.maketrans("ıüö", "iuo")

    def change(f):
        feats = "Dialect=Yes" + ("" if f[5] == "_" else f"|{f[5]}")
        return [
            f[0],
            f[1].translate(vowels),
            "x",
            f[3],
            f"{f[4]}2",
            feats,
            f[6],
            f"{f[7]}:d",
            "_",
            "_",
        ]

    return read(
        rewritten(train[2000:2400], change), tmp_path_factory.mktemp("r") / "dialect.conllu"
    )


def las(model, gold):
    return depboot.evaluate(gold, model.parse(gold)).las


@pytest.mark.parametrize("parser", PARSERS)
def test_each_parser_gains_and_writes_only_the_users_scheme(parser, own, relative, few_dev, dev):
    options = {"parser": parser, "dev": few_dev, "threads": 1}
    options["epochs"] = 8 if parser == "neural" else None
    alone, helped = (depboot.train(own, related=r, **options) for r in ((), relative))
    assert las(helped, dev[60:]) > las(alone, dev[60:]) + 2
    assert_trees(parsed := helped.parse(dev[60:]))
    for name in ("upos", "xpos", "feats", "deprel"):
        assert set(parsed.words[name]) <= set(own.words[name])
    for part in ("segmenter", "lemmatizer"):
        assert getattr(helped, part).to_bytes() == getattr(alone, part).to_bytes()
    assert helped.about["dev"] == alone.about["dev"]


def test_a_harmful_treebank_is_left_out(own, train, tmp_path):
    """Each word hangs from the one before it, where the user's mostly have their heads after."""
    chain = rewritten(train[2000:3000], lambda f: [*f[:6], str(int(f[0]) - 1), *f[7:]])
    recorder, options = Recorder(), {"parser": "transition"}
    related = read(chain, tmp_path / "chains.conllu")
    model = depboot.train(own, related=related, runner=recorder.runner, **options)
    assert any("did not help" in note and "cross-validation" in note for note in recorder.notes)
    assert model.to_bytes() == depboot.train(own, **options).to_bytes()


@pytest.mark.parametrize("parser", PARSERS)
@pytest.mark.parametrize("options", [{}, {"given_tags": True, "label_first": True}])
def test_a_wholly_other_scheme_never_shows(parser, options, own, train, few_dev, tmp_path):
    def change(f):
        return [*f[:3], "Q", "q", "_", f[6], f"other{len(f[7])}", "_", "_"]

    related = read(rewritten(train[2000:2040], change), tmp_path / "other.conllu")
    model = depboot.train(own[:4], related=related, parser=parser, epochs=2, **options)
    assert model.about["related_words"] == related.word_count
    assert_trees(parsed := model.parse(few_dev))
    assert set(parsed.words["deprel"]) <= set(own.words["deprel"])
    assert "Q" not in parsed.words["upos"]


def test_scored_sentences_are_left_out(own, train, few_dev, held_out):
    split = Split.of(own, few_dev, held_out[:20], seed=0, given_tags=False)
    others = train[2000:2050]
    mixed = depboot.Treebank.concat([few_dev[:7], others, held_out[:5], own[:3]])
    related = Related.of([mixed], split, 0)
    kept = depboot.Treebank.from_corpus(related.trees)
    assert sorted(sentences_of(kept)) == sorted(sentences_of(others))
    assert related.figures["left_out"] == 15
    with pytest.raises(depboot.DepbootError, match="All sentences"):
        Related.of([few_dev], split, 0)


def test_labels_and_tags_become_the_nearest_of_the_users(tmp_path):
    def trees(*rows):
        lines = (f"{n}\tw\t_\t{row}\t_\t_\n" for n, row in enumerate(rows, 1))
        return read("".join(lines).replace(" ", "\t"), tmp_path / "t.conllu").to_corpus()

    gold = trees(
        "N n1 Case=Nom 0 root", "N n1 Case=Nom 1 obl:arg", "N n2 Case=Acc 1 acl", "V v _ 1 acl:x"
    )
    theirs = trees("N s Case=Acc|G=F 0 root", "N s _ 1 obl", "V t T=1 1 acl:y", "Q q _ 1 expl")
    words = depboot.Treebank.from_corpus(converted(theirs, gold)).words
    assert words.select("upos", "xpos", "feats", "deprel").rows() == [
        ("N", "n2", "Case=Acc", "root"),
        ("N", "n1", "Case=Nom", "obl:arg"),
        ("V", "v", None, "acl"),
        (None, None, None, None),
    ]


def test_the_report_keeps_the_two_gains_apart(
    command, refusal, own, relative, train, dev, tmp_path
):
    for name, trees in {"own": own, "related": relative, "test": dev[:150]}.items():
        trees.write(tmp_path / f"{name}.conllu")
    raw = write_text(train[1000:1300], tmp_path / "raw.txt")
    plain = [
        "bootstrap",
        tmp_path / "own.conllu",
        "--raw",
        raw,
        "--tokenized",
        "-o",
        tmp_path / "run",
    ]
    plain += ["--test", tmp_path / "test.conllu", "--strategy", "classes"]
    shown = " ".join(command(*plain, "--related", tmp_path / "related.conllu").split())
    results = json.loads((tmp_path / "run" / "results.json").read_text("utf-8"))
    assert [gain["source"] for gain in results["gains"]] == ["The related treebank", "Word classes"]
    assert "With only the related treebank, test LAS went" in results["verdict"]
    assert "The related treebank helped: LAS in cross-validation" in shown
    assert "with another related" in refusal(*plain)


def test_without_trees_a_teacher_of_the_relative_teaches(relative, train, dev, tmp_path):
    def encoder(sentences):
        return [np.array([[len(word), ord(word[-1]) % 7] for word in s]) for s in sentences]

    options = {"related": relative[:100], "encoder": encoder, "tokenized": True, "epochs": 3}
    options["raw"] = write_text(train[:150], tmp_path / "raw.txt")
    run = depboot.bootstrap(**options, output=tmp_path / "run")
    assert run.verdict.startswith("Nothing was measured in your language")
    assert run.results["steps"] == [] and "dev_scores" not in run.model.about
    assert "LAS" not in (tmp_path / "run" / "report.html").read_text("utf-8")
    assert set(run.model.parse(dev[:30]).words["deprel"]) <= set(relative.words["deprel"])
    assert run.model.about["taught_words"] > 1000 and not run.model.parser.is_slow
    tested = depboot.bootstrap(**options, test=dev[:100])
    assert tested.results["models"]["fast"]["test"]["LAS"] == pytest.approx(
        las(tested.fast, dev[:100])
    )
    with pytest.raises(depboot.DepbootError, match="--related, --encoder"):
        depboot.bootstrap(**options | {"encoder": None})


def test_a_continued_model_takes_no_related_treebank(model_of, few_trees, relative):
    with pytest.raises(depboot.DepbootError, match="--related"):
        depboot.train(few_trees, init=model_of("neural"), related=relative)
