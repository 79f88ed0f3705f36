import numpy as np
import pytest

import depboot
from depboot.bootstrapping.outcome import Candidate, best_of
from depboot.scoring.interval import interval
from depboot.training import Split
from support import Recorder, sentences_of


def test_few_trees_are_all_learned_and_all_scored(train, held_out):
    trees = train[:900:30]
    model = depboot.train(trees, parser="transition")
    assert model.about["dev"]["sentences"] == 30
    low, high = model.about["dev_intervals"]["LAS"]
    assert low < model.about["dev_scores"]["LAS"] < high < low + 25
    assert low - 5 < depboot.evaluate(held_out, model.parse(held_out)).las < high + 5
    assert depboot.evaluate(trees, model.parse(trees)).las > high


@pytest.mark.parametrize(("size", "folds"), [(30, 5), (150, 3), (1500, 0)])
def test_folds_are_apart_and_only_as_many_as_needed(size, folds, train):
    doubled = depboot.Treebank.concat([train[:size], train[:10]])
    split = Split.of(doubled, None, seed=1, given_tags=False, needs_dev=False)
    assert len(split.folds) == folds and (split.dev is None) == bool(folds)
    for fold in split.folds:
        assert len(fold.train) + len(fold.dev) == len(doubled)
        assert not any(one in sentences_of(fold.train) for one in sentences_of(fold.dev))


@pytest.mark.parametrize("size", [3, 30])
def test_intervals_hold_the_score_of_the_whole(size, model_of, held_out):
    parsed = model_of("transition").parse(held_out)
    whole, random = depboot.evaluate(held_out, parsed).las, np.random.default_rng(0)
    draws = (random.choice(len(held_out), size) for _ in range(200))
    bounds = np.array(
        [interval(depboot.evaluate(held_out.select(d), parsed.select(d)), "LAS") for d in draws]
    )
    assert ((bounds[:, 0] < whole) & (whole < bounds[:, 1])).mean() > 0.9
    assert np.diff(bounds).mean() < 130 / size**0.5


def test_a_small_dev_set_only_rules_out_what_is_clearly_worse(train, dev):
    def chosen(words, *scores):
        small = dev[: int(np.searchsorted(np.cumsum(dev.lengths), words))]
        doubt = Split.of(train[:50], small, seed=0, given_tags=False).doubt
        return best_of(*(Candidate(None, None, las, doubt) for las in scores)).las

    assert chosen(100, 55, 50) == 50
    assert chosen(100, 70, 50) == 70
    assert chosen(3000, 50.1, 50) == 50.1


def test_a_loop_on_little_text_must_show_its_gain(train):
    options = {"raw": train[100:200], "strategy": depboot.strategy("self-training", iterations=1)}
    run = depboot.bootstrap(train[:900:30], **options)
    assert run.model.to_bytes() == run.baseline.to_bytes()
    assert "did not clearly help" in run.verdict


def release(folder, **parts):
    folder.mkdir(exist_ok=True)
    for name, trees in parts.items():
        trees.write(folder / f"tr_web-ud-{name.replace('_', '-')}.conllu")
    (folder / "tr_web-ud-train.txt").write_text("Text.")
    return folder


def test_a_release_folder_serves_as_the_treebank(command, refusal, train, dev, held_out, tmp_path):
    parts = {"train_a": train[:40], "train_b": train[40:70], "dev": dev[:20], "test": held_out[:25]}
    folder, recorder = release(tmp_path / "UD_Turkish-Web", **parts), Recorder()
    run = depboot.bootstrap(folder, strategy="oracle-labels", runner=recorder.runner)
    assert [run.results["data"][role]["sentences"] for role in ("train", "dev", "test")] == [
        70,
        20,
        25,
    ]
    assert (
        "train-b.conllu as train, tr_web-ud-dev.conllu as dev, tr_web-ud-test" in recorder.notes[0]
    )
    assert depboot.train(folder, dev=dev[:9], parser="transition").about["dev"]["sentences"] == 9
    command("train", folder, "--parser", "transition", "-o", tmp_path / "m")
    assert depboot.load(tmp_path / "m").about["dev"]["sentences"] == 20
    assert "dev.conllu" in refusal("train", folder, "-o", folder / "tr_web-ud-dev.conllu")


def test_a_folder_that_is_no_single_release_is_refused(train, tmp_path):
    with pytest.raises(depboot.DepbootError, match=r"only tr_web-ud-test\.conllu"):
        depboot.train(release(tmp_path, test=train[:9]))
    train[:9].write(release(tmp_path, train=train[:9]) / "tr_other-ud-train.conllu")
    with pytest.raises(depboot.DepbootError, match="several train sets"):
        depboot.train(tmp_path)
