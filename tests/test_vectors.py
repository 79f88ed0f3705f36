import gzip
import random

import numpy as np
import pytest

from depboot import DepbootError, read_vectors, vectors
from depboot._native import Corpus, Job, WordCounts, WordVectors


def counted(corpus):
    counts = WordCounts()
    counts.add(Job(), corpus)
    return counts


def cosines(rows):
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return rows @ rows.T


def test_contexts_alone_group_words():
    rng = random.Random(0)
    groups = [[f"{start}{end}" for end in "abcdefgh"] for start in "pqrs"]
    text = Corpus.from_words([[rng.choice(group) for group in groups] for _ in range(500)])
    found = WordVectors.count(Job(), counted(text), width=4, subwords=0, endings=0)
    similar = cosines(found.lookup([word for group in groups for word in group])) > 0.5
    assert np.array_equal(similar, np.kron(np.eye(4), np.ones((8, 8))))
    assert not found.lookup(["xa"]).any()


def test_unseen_words_get_vectors_that_tell_their_tags(train, dev):
    counts = counted(train.to_corpus(()))
    found = WordVectors.count(Job(1), counts)
    assert found.to_bytes() == WordVectors.count(Job(3), counts).to_bytes()
    known = dict(train.words.select("form", "upos").iter_rows())
    seen = {form.lower() for form in known}
    new = [row for row in dev.words.select("form", "upos").rows() if row[0].lower() not in seen]
    forms, tags = map(np.array, zip(*new, strict=True))
    rows = WordVectors.from_bytes(found.to_bytes()).lookup(forms.tolist())
    nearest = np.array([*known.values()])[(rows @ found.lookup([*known]).T).argmax(axis=1)]
    for tag in ("NOUN", "VERB"):
        assert np.mean(nearest[tags == tag] == tag) > 0.5
    assert np.sqrt(np.mean(rows**2)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("words", [[], [["a"]], [["a", "b", "a"]]])
def test_next_to_no_text(words):
    found = WordVectors.count(Job(), counted(Corpus.from_words(words)))
    assert found.lookup(["a", "z"]).shape == (2, 64)


def test_wide_vectors_keep_their_geometry(tmp_path):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 40))
    words = [chr(0x4E10 + number) + "x" * number for number in range(200)]
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, matrix, strict=True)]
    (tmp_path / "v.vec.gz").write_bytes(gzip.compress("\n".join(["200 40", *lines]).encode()))
    whole, narrow = (read_vectors(tmp_path / "v.vec.gz", width=width) for width in (64, 8))
    assert (whole.width, narrow.width) == (40, 8)
    assert np.abs(cosines(whole.lookup(words)) - cosines(narrow.lookup(words))).max() < 0.05
    assert np.abs(cosines(whole.lookup(words)) - cosines(matrix)).mean() < 0.1


@pytest.mark.parametrize(
    "text",
    [
        "3 2\nThe 1 0 \n. . . 0 1 \n5 -1 -1e0 \n",
        "\ufeffThe 1 0\r\n. . . 0 1\r\n\r\n5 -1 -1",
        "The\t1\t0\n. . .\t0 1\n5  -1  -1\n",
    ],
)
def test_spellings_of_one_file(tmp_path, text):
    (tmp_path / "v.txt").write_bytes(text.encode())
    rows = read_vectors(tmp_path / "v.txt").lookup(["the", ". . .", "7", "other"])
    assert np.sign(rows).tolist() == [[1, -1], [-1, 1], [-1, -1], [0, 0]]


def test_only_the_first_words_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "MAX_WORDS", 2)
    (tmp_path / "v.txt").write_text("a 1 0\nb 0 1\nc 1 1\nbroken\n")
    rows = read_vectors(tmp_path / "v.txt").lookup(["a", "b", "c"])
    assert rows.any(axis=1).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no word vectors"),
        ("5 2\n", "holds no word vectors"),
        ("just some words\n", "line 1: expected a word"),
        ("a 1 0\nb 1\n", "line 2: expected a word and 2"),
        ("a 1 0\nb\n", "line 2: expected a word and 2"),
        ("a 1 0\n\nb nan 1\n", "line 3: expected a word and 2 finite"),
        ("a 0,5 0,1\n", "line 1: .*'0,5 0,1'"),
    ],
)
def test_broken_files_are_named(tmp_path, text, message):
    (tmp_path / "v.txt").write_text(text)
    with pytest.raises(DepbootError, match=message):
        read_vectors(tmp_path / "v.txt")
