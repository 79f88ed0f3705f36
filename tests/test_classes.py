import math
import pickle
import random
from collections import Counter
from pathlib import Path

import pytest

import depboot
from depboot import Classes, DepbootError, Treebank
from depboot._native import Job, WordClasses, WordCounts
from depboot.cli import main
from depboot.options.classes import LdaOptions
from depboot.options.declare import pick
from depboot.progress import Listener, Runner
from depboot.word_classes.contexts import documents

STORED = Path(__file__).parent / "stored"
# No ending is shared within a group, so that only the contexts tell the groups apart.
GROUPS = [[f"{start}{end}" for end in "abcdefghijkl"] for start in "pqrs"]
QUICK = {"exchange": {}, "brown": {}, "lda": {"iterations": 60}}


@pytest.fixture(scope="module")
def planted():
    rng = random.Random(0)
    return Treebank.from_words([[rng.choice(group) for group in GROUPS] for _ in range(1500)])


def conllu(tmp_path, *sentences):
    """Each word is `form tag head`, and perhaps its confidence."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(", "), 1):
            form, tag, head, *confidence = word.split()
            misc = f"Conf={confidence[0]}" if confidence else "_"
            lines.append(f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t{misc}")
        lines.append("")
    (tmp_path / "trees.conllu").write_text("\n".join(lines) + "\n")
    return depboot.read(tmp_path / "trees.conllu")


@pytest.mark.parametrize("method", ["exchange", "brown"])
def test_clustering_finds_planted_groups(planted, method):
    found = depboot.classes(planted, method=method, size=4)
    assert sorted(map(sorted, found.members().values())) == GROUPS


def test_lda_keeps_planted_groups_apart_and_shows_its_convergence(planted):
    notes, listener = [], Listener()
    listener.note = notes.append
    runner = Runner(1, listener)
    found = depboot.classes(planted, method="lda", size=12, iterations=100, best=2, runner=runner)
    assert all(len({word[0] for word in words}) == 1 for words in found.members().values())
    assert all(len(found.of(word)) == 2 for word in found.words)
    assert found.log_likelihoods[100] > found.log_likelihoods[0] + 1
    assert f"Iteration 100: log-likelihood {found.log_likelihoods[100]:.4f}" in notes[-1]


@pytest.mark.parametrize("method", QUICK)
def test_real_classes_predict_tags_on_any_number_of_threads(train, method):
    one, three = (
        depboot.classes(train, method=method, size=40, runner=Runner(threads), **QUICK[method])
        for threads in (1, 3)
    )
    assert one == three
    assert one.native.to_bytes() == three.native.to_bytes()

    def entropy(values):
        counts = Counter(values)
        return -sum(n * math.log(n / counts.total()) for n in counts.values()) / counts.total()

    tags = train.words["upos"].to_list()
    ids = one.native.lookup(train.words["form"].to_list())[:, 2].tolist()
    left = entropy(zip(tags, ids, strict=True)) - entropy(ids)
    assert left < 0.8 * entropy(tags)


def test_counts_do_not_depend_on_the_blocks(train):
    def cluster(blocks):
        counts = WordCounts()
        for block in blocks:
            counts.add(Job(), block.to_corpus(()))
        return WordClasses.exchange(Job(), counts, sizes=[20]).to_bytes()

    assert cluster([train[:600]]) == cluster([train[:100], train[100:600]])


def test_brown_paths_form_a_full_binary_tree(train):
    paths = set(depboot.classes(train, method="brown", size=30, min_count=3).labels)
    assert len(paths) == 30
    assert sum(2 ** -len(path) for path in paths) == 1
    assert not any(a != b and a.startswith(b) for a in paths for b in paths)


@pytest.mark.parametrize("method", QUICK)
@pytest.mark.parametrize("words", [["a"], ["a", "b"], ["#", "\u00a0", "a b", '"', "_", "\u2028"]])
@pytest.mark.parametrize("name", ["classes", "classes.gz"])
def test_tiny_texts_and_odd_words_come_back_from_a_file(tmp_path, method, words, name):
    found = depboot.classes(Treebank.from_words([words]), method=method, **QUICK[method])
    assert sorted(found.words) == sorted(word.replace("\u00a0", " ") for word in words)
    found.save(tmp_path / name)
    assert Classes.load(tmp_path / name) == found == pickle.loads(pickle.dumps(found))


@pytest.mark.parametrize(
    ("options", "min_count", "sizes", "terms"),
    [
        ({"context": "neighbours"}, 1, {"a": 4, "b": 4, "c": 2, "d": 2}, 8),
        ({"context": "governors"}, 1, {"a": 2, "b": 2, "c": 1, "d": 1}, 4),
        ({"context": "wide"}, 1, {"a": 4, "b": 6, "c": 2, "d": 2}, 9),
        ({"context": "governors", "min_confidence": 0.5}, 1, {"a": 1, "b": 2, "d": 1}, 4),
        ({"context": "governors", "stop_words": 2}, 1, {"b": 2, "c": 1, "d": 1}, 3),
        ({"context": "governors"}, 2, {"a": 2}, 1),
        ({"context": "governors", "backoff": 2}, 1, {"a": 2, "b": 2, "c": 2, "d": 2}, 3),
    ],
)
def test_contexts(tmp_path, options, min_count, sizes, terms):
    trees = conllu(tmp_path, "A D 2 .9, b N 3 .9, c V 0 .2", "d V 0 .9, a D 3 .4, b N 1 .5")
    data = documents(
        [trees[:1], trees[1:]], pick(LdaOptions, {"context": "neighbours"} | options), min_count
    )
    lengths = Counter(data.documents.tolist())
    owners = zip(data.words, data.document_of_word.tolist(), strict=True)
    assert {word: lengths[at] for word, at in owners if at >= 0} == sizes
    assert len(set(data.terms.tolist())) == terms


def test_limits_on_text_and_vocabulary(planted):
    assert sum(depboot.classes(planted, max_words=40).counts) == 40
    for method, options in QUICK.items():
        assert len(depboot.classes(planted, method=method, vocabulary=7, **options)) == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "kmeans"}, "Choose from: exchange, brown, lda"),
        ({"method": "lda", "context": "governors"}, "needs trees"),
        ({"method": "lda", "backoff": 100}, "no tags"),
        ({"method": "lda", "min_confidence": 0.5}, "filters arcs"),
        ({"method": "lda", "min_count": 10**6}, "No contexts are left"),
        ({"method": "brown", "min_count": 10**6}, "No word is common enough"),
        ({"method": "brown", "size": [4, 8]}, "Give one --size"),
        ({"min_count": 10**6}, "No word is common enough"),
        ({"size": 0}, "--size must lie between"),
        ({"context": "wide"}, "--context applies only to --method lda"),
    ],
)
def test_mistakes_are_named(planted, options, message):
    with pytest.raises(DepbootError, match=message):
        depboot.classes(planted, **options)


def test_empty_text_and_missing_confidence_are_named(tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    with pytest.raises(DepbootError, match="holds no words"):
        depboot.classes(tmp_path / "empty.txt", tokenized=True)
    trees = conllu(tmp_path, "a D 2 .9, b N 0")
    with pytest.raises(DepbootError, match="line 2: the word has no Conf"):
        depboot.classes(trees, method="lda", context="governors", min_confidence=0.5)


def test_format_1_opens():
    found = Classes.load(STORED / "format-1.classes")
    assert (found.method, found.words[0], found.of("Cat")) == ("exchange", "the", ("2", "3"))
    assert found.native.lookup(["the", "cat", "dog", "bird"]).tolist() == [
        [1, 1, 1, 0],
        [2, 2, 2, 0],
        [2, 2, 3, 0],
        [0, 0, 0, 0],
    ]


def test_paths_file_as_an_editor_saves_it(tmp_path):
    text = "\ufeff0\tThe\t3\r\n10\t the \t9\t\t\r\n\r\n11111111111\t1984\t2"
    (tmp_path / "paths").write_bytes(text.encode())
    found = Classes.load(tmp_path / "paths")
    assert (found.words, found.counts) == (["the", "0000"], [12, 2])
    assert found.of("THE") == ("10", "10", "10")
    assert found.of("2001") == ("1" * 6, "1" * 10, "1" * 11)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no word classes"),
        ("0\ta\t1\n12\tb\t1\n", "line 2: expected a path"),
        ("# depboot classes, format 1, method lda\nx\ta\t1\n", "line 2: expected classes"),
        ("# depboot classes, format 2, method new\n", "Upgrade depboot"),
    ],
)
def test_broken_files_are_named(tmp_path, text, message):
    (tmp_path / "classes").write_text(text)
    with pytest.raises(DepbootError, match=message):
        Classes.load(tmp_path / "classes")


def test_classes_join_the_features_in_order_and_replace_old_ones(tmp_path):
    rows = [("cat", "Case=Nom|Class3=9|Number=Sing"), ("The", "_"), ("bird", "_")]
    text = "".join(
        f"{n}\t{form}\t_\t_\t_\t{feats}\t_\t_\t_\t_\n" for n, (form, feats) in enumerate(rows, 1)
    )
    (tmp_path / "in.conllu").write_text(text + "\n")
    read = depboot.read(tmp_path / "in.conllu")
    found = Classes.load(STORED / "format-1.classes")
    for treebank in (read, Treebank.from_corpus(read.to_corpus())):
        marked = found.to_feats(treebank)
        expected = ["Case=Nom|Class1=2|Class2=3|Number=Sing", "Class1=1|Class2=1", None]
        assert marked.words["feats"].to_list() == expected
        assert Treebank.from_corpus(marked.to_corpus()).words["feats"].to_list() == expected


def test_commands(tmp_path, capsys):
    text, paths, out = (str(tmp_path / name) for name in ("raw.txt", "paths", "out.conll09"))
    Path(text).write_text("the cat sleeps\nthe dog sleeps\n")
    main(["classes", text, "-o", paths, "--method", "brown", "--size", "3", "--tokenized"])
    assert "Sorted 4 words into 3 classes" in capsys.readouterr().err
    main(["convert", text, "-o", out, "--to", "conll09", "--classes", paths, "--tokenized"])
    rows = [line.split("\t") for line in Path(out).read_text().splitlines() if line]
    assert rows[0][6] != rows[1][6] == rows[4][6] == rows[4][7]
    with pytest.raises(SystemExit):
        main(["classes", text, "-o", text])
    assert "also an input" in capsys.readouterr().err


def test_a_model_supplies_trees_tags_and_confidence(train, dev):
    model = depboot.train(train[:200], dev=dev[:50], parser="transition", epochs=3)
    options = {"method": "lda", "iterations": 5, "backoff": 3, "min_confidence": 0.4}
    found = depboot.classes(dev, model=model, **options)
    parsed = model.parse(dev, confidence=True)
    assert found == depboot.classes(parsed, context="governors", **options)
    assert found != depboot.classes(dev, model=model, **options | {"min_confidence": 0})
