"""Treebanks in memory, conversion and safe output."""

import errno
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading

import polars as pl
import pytest

import depboot
from depboot import DepbootError, Treebank
from depboot.files import atomic, refuse_overwrite

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, links and pipes")

PLUS = """# global.columns = FORM ID DEPREL HEAD MY:TAG
# sent_id = 1
du\t1-2\t_\t_\tx
de\t1\tcase\t2\ty
le\t2\troot\t0\t_

"""


@pytest.fixture
def plus(tmp_path):
    (tmp_path / "in.conllup").write_text(PLUS)
    return depboot.read(tmp_path / "in.conllup")


def written(treebank, path):
    treebank.write(path)
    return path.read_text(encoding="utf-8")


def test_words_table(cases):
    words = depboot.read(cases / "form-symbols.conllu").words
    assert words.row(2) == (0, 3, "_", None, "SYM", None, None, 2, "obj", None, None, 5)
    assert words["form"][-2:].to_list() == ["NA", "null"]


@pytest.mark.parametrize("name", ["clean", "empty-nodes", "multiword-tokens", "partial-heads"])
def test_selecting_joining_and_pickling_keep_every_line(cases, name):
    treebank = depboot.read(cases / f"{name}.conllu")
    parts = [part + "\n\n" for part in treebank.to_conllu().split("\n\n")[:-1]]
    assert treebank.select([1, 0, 1]).to_conllu() == parts[1] + parts[0] + parts[1]
    assert treebank[-1].to_conllu() == parts[-1]
    assert treebank[:0].to_conllu() == ""
    assert Treebank.concat(reversed(treebank)).to_conllu() == "".join(reversed(parts))
    assert pickle.loads(pickle.dumps(treebank)).to_conllu() == "".join(parts)


def test_corpus_holds_only_the_named_columns(dev):
    words = Treebank.from_corpus(dev.to_corpus(["upos", "head"])).words
    assert words.select("form", "upos", "head").equals(dev.words.select("form", "upos", "head"))
    assert words["deprel"].is_null().all()
    mixed = Treebank.concat([Treebank.from_words([["a"]]), dev])
    assert mixed.words["head"].to_list() == [None, *dev.words["head"]]


@pytest.mark.parametrize("sentences", [["a b"], [["a\tb"]], [[""]], [[]], [[1]], [["\ud800"]]])
def test_from_words_refuses_what_cannot_be_written(sentences):
    with pytest.raises(DepbootError):
        Treebank.from_words(sentences)


def test_analysis_replaces_all_annotation(cases, tmp_path, plus):
    def blanked(treebank, name):
        return written(treebank.with_analysis(treebank.to_corpus(["head"])), tmp_path / name)

    treebank = depboot.read(cases / "empty-nodes.conllu")[0]
    scored = treebank.with_misc("Conf", pl.Series(["0.5", None, "0.7", "1"]))
    assert scored.words["misc"].to_list() == ["Conf=0.5", None, "SpaceAfter=No|Conf=0.7", "Conf=1"]
    assert blanked(scored, "a.conllu").splitlines()[1:5] == [
        "# text = Tomorrow the roof.",
        "1\tTomorrow\t_\t_\t_\t_\t3\t_\t_\t_",
        "2\tthe\t_\t_\t_\t_\t3\t_\t_\t_",
        "3\troof\t_\t_\t_\t_\t0\t_\t_\tSpaceAfter=No",
    ]
    for name, first_line in {
        "clean.conllx": "1 Herons _ _ _ _ 2 _ _ _",
        "six-columns.conllx": "1 Herons _ _ _ _ _ _ _ _",
        "clean.conll09": "1 Sailors _ _ _ _ _ _ 2 2 _ _ _ _",
    }.items():
        assert (
            blanked(depboot.read(cases / name), name).split("\n")[0].split() == first_line.split()
        )
    assert blanked(plus, "a.conllup").splitlines()[:4] == [
        "# global.columns = FORM ID DEPREL HEAD MY:TAG LEMMA UPOS XPOS FEATS",
        "# sent_id = 1",
        "du\t1-2" + "\t_" * 7,
        "de\t1\t_\t2" + "\t_" * 5,
    ]


def test_conllu_plus(plus, tmp_path):
    assert written(plus, tmp_path / "out.conllup") == PLUS
    assert plus.write(tmp_path / "out.conllu") == ["MY:TAG"]
    assert (tmp_path / "out.conllu").read_text().splitlines()[:3] == [
        "# sent_id = 1",
        "1-2\tdu" + "\t_" * 8,
        "1\tde\t_\t_\t_\t_\t2\tcase\t_\t_",
    ]


@pytest.mark.parametrize(
    ("to", "dropped"),
    [
        ("conllup", []),
        ("conllx", ["MISC", "comments", "multiword tokens"]),
        ("conll09", ["XPOS", "MISC", "comments", "multiword tokens"]),
    ],
)
def test_conversion_keeps_trees_and_says_what_it_drops(dev, cases, tmp_path, to, dropped):
    source = Treebank.concat([dev[:20], depboot.read(cases / "clean.conllu")])
    source.write(tmp_path / "in.conllu")
    assert depboot.convert(tmp_path / "in.conllu", tmp_path / f"out.{to}.gz") == dropped
    kept = ["sentence", "form", "lemma", "upos", "feats", "head", "deprel"]
    assert depboot.read(tmp_path / f"out.{to}.gz").words[kept].equals(source.words[kept])


def test_the_fine_tag_can_go_to_conll09(cases, tmp_path):
    depboot.convert(cases / "clean.conllx", tmp_path / "out.conll09", pos="fine")
    assert (tmp_path / "out.conll09").read_text().split("\t")[4:6] == ["NNS", "NNS"]


def test_native_treebanks_do_not_import_polars():
    code = (
        "import sys, depboot; t = depboot.Treebank.from_words([['a', 'b']]);"
        "t.with_analysis(t.to_corpus(())).to_corpus(); sys.exit('polars' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def rework(path, treebank):
    joined = Treebank.concat([depboot.read(path), treebank[:3]])
    result = joined.with_analysis(joined.to_corpus()).with_misc("N", joined.words["id"])
    return result, result.to_conllu(), depboot.evaluate(joined, result).las


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_hang(cases, dev):
    arguments = cases / "multiword-tokens.conllu", dev[:10]
    expected = rework(*arguments)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        result, *rest = pool.apply_async(rework, arguments).get(timeout=30)
    assert (result.to_conllu(), *rest) == (expected[1], expected[1], 100)


def test_failed_output_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(OSError, match=r"No space.*out"), atomic(path) as file:
        file.write(b"new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@posix
def test_output_through_links_and_pipes(tmp_path):
    target, link, pipe, plain = (tmp_path / name for name in ("target", "link", "pipe", "plain"))
    link.symlink_to(target)
    plain.touch()
    os.mkfifo(pipe)
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    for path in link, pipe:
        with atomic(path) as file:
            file.write(b"new")
    reader.join(10)
    assert link.is_symlink() and received == [target.read_bytes()] == [b"new"]
    assert target.stat().st_mode == plain.stat().st_mode
    with pytest.raises(DepbootError, match="also an input"):
        refuse_overwrite(link, plain, target)
