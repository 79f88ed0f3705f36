import polars as pl
import pytest

import depboot
from depboot import limits
from support import Recorder, quick

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")


def written(entries, path):
    entries.write_csv(
        path, separator="\t", include_header=False, null_value="_", quote_style="never"
    )
    return path


def scores(model, gold):
    return depboot.evaluate(gold, model.parse(gold))


@pytest.fixture(scope="module")
def entries(train):
    return train[1200:].words.select(COLUMNS).unique(maintain_order=True)


@pytest.mark.parametrize("parser", ["transition", "neural"])
def test_it_informs_the_model_and_is_stored(
    parser, entries, model_of, few_trees, few_dev, held_out, tmp_path
):
    path = written(entries, tmp_path / "lexicon.tsv")
    longer = {"epochs": 60} if parser == "neural" else {}
    depboot.train(few_trees, dev=few_dev, lexicon=path, **quick(parser) | longer).save(
        tmp_path / "m"
    )
    path.unlink()
    model = depboot.load(tmp_path / "m")
    ours, theirs = scores(model, held_out), scores(model_of(parser, **longer), held_out)
    assert (
        ours.upos > theirs.upos + 3
        and ours.las > theirs.las + 1
        and ours.lemmas > theirs.lemmas + 3
    )
    joined = depboot.ensemble([model, model])
    assert scores(joined, held_out).lemmas == pytest.approx(ours.lemmas, abs=0.1)
    if parser == "neural":
        again = depboot.train(few_trees, init=model, epochs=4)
        assert scores(again, held_out).lemmas > theirs.lemmas + 3


@pytest.mark.parametrize("kind", ["own", "foreign", "shuffled", "sample"])
def test_a_poor_one_does_no_harm(kind, entries, model_of, few_trees, few_dev, held_out, tmp_path):
    poor = {
        "own": few_trees.words.select(COLUMNS),
        "foreign": entries.select("form", pl.col("lemma") + "-1", pl.col("upos").str.reverse()),
        "shuffled": entries.with_columns(pl.exclude("form").shuffle(seed=1)),
        "sample": entries.sample(fraction=0.02, seed=1),
    }[kind]
    lexicon = written(poor, tmp_path / "poor.tsv")
    model = depboot.train(few_trees, dev=few_dev, lexicon=lexicon, **quick("transition"))
    ours, theirs = scores(model, held_out), scores(model_of("transition"), held_out)
    assert ours.upos > theirs.upos - 1 and ours.lemmas > theirs.lemmas - 1


def rows(path, **options):
    words = depboot.Treebank.from_corpus(depboot.read_lexicon(path, **options).entries).words
    return words.select(COLUMNS).rows()


CLEAN = 'evler\tev\tNOUN\t_\tNumber=Plur\n"\t"\tPUNCT\n_\t_\n#\t#\nçok iyi\tçok iyi\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "# A comment\n\n" + CLEAN.replace("\n", " \t\t\n\t\t\n"),
        CLEAN.replace('"', '""""').replace("\t_\tN", "\t\tN"),
    ],
)
def test_files_as_people_save_them(saved, tmp_path):
    (path := tmp_path / "l.tsv").write_bytes(saved.encode())
    assert rows(path) == [
        ("evler", "ev", "NOUN", None, "Number=Plur"),
        ('"', '"', "PUNCT", None, None),
        ("_", None, None, None, None),
        ("#", "#", None, None, None),
        ("çok iyi", "çok iyi", None, None, None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\nev ev NOUN\n", "line 2: expected a form.* has no tab"),
        ("a\tb\n\n1\tb\tc\td\te\tf\n", "line 3: .* has 6 columns"),
        ("\tlemma\n", "line 1: .* has no form"),
        ("# nothing\n", "holds no entries"),
        ("a\tb\n" * 11, "more than 10 entries"),
    ],
)
def test_bad_files_are_refused(text, message, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LEXICON_ENTRIES", 10)
    (path := tmp_path / "l.tsv").write_text(text)
    with pytest.raises(depboot.DepbootError, match=message):
        depboot.read_lexicon(path)


def test_one_that_lists_other_words_is_pointed_out(few_trees, few_dev, tmp_path):
    (path := tmp_path / "l.tsv").write_text("NOUN\tev\n")
    recorder = Recorder()
    depboot.train(
        few_trees, dev=few_dev, lexicon=path, runner=recorder.runner, **quick("transition")
    )
    assert any("l.tsv lists 0%" in note for note in recorder.notes)


def test_the_command_reads_it_in_the_given_encoding(command, refusal, few_trees, entries, tmp_path):
    (trees := tmp_path / "t.conllu").write_text(few_trees.to_conllu(), "utf-16")
    lexicon = written(entries[:500], tmp_path / "l.tsv")
    lexicon.write_text(lexicon.read_text("utf-8"), "utf-16")
    line = ["train", trees, "--lexicon", lexicon, "--encoding", "utf-16", "--parser", "transition"]
    command(*line, "-o", tmp_path / "m.depboot")
    assert "lexicon" in command("info", tmp_path / "m.depboot")
    assert "l.tsv" in refusal(*line, "-o", lexicon)
