"""Each step of teaching has its effect, which the floors on accuracy are too coarse to show."""

from dataclasses import replace

import numpy as np
import pytest

import depboot
from depboot._native import ALTERNATIVES
from depboot.bootstrapping.strategies import teach
from depboot.columns import right_arcs
from depboot.parsers import KINDS, Recipe, Source
from depboot.progress import Runner
from depboot.training import Plan, Split, Trainer
from support import PARSERS, quick


@pytest.fixture(scope="module")
def trainer(train):
    gold = train[:400:20]
    return Trainer(Split(gold, gold, None), 0, Runner(1))


def las_after(trainer, parser, source, dev):
    recipe = Recipe(parser=KINDS[parser], epochs=quick(parser)["epochs"])
    taught, gold = trainer.fit(Plan("", recipe, (source,))), dev.to_corpus()
    return 100 * right_arcs(gold, taught.analyse(taught.readable(gold), Runner(1), False)).mean()


@pytest.mark.parametrize("parser", PARSERS)
def test_taught_trees_count_as_their_weight_says(trainer, train, few_dev, parser):
    trees = train[1000:3000:5].to_corpus()
    light, heavy = (
        las_after(trainer, parser, Source(trees, "taught", weight, True), few_dev)
        for weight in (0.01, 3)
    )
    assert heavy > light + 8


def test_the_network_learns_the_teachers_probabilities(trainer, train, few_dev):
    right = train[1000:3000:5].to_corpus()
    codes, labels = right.column("deprel")
    wrong = right.with_column("deprel", (codes + 1) % len(labels), labels)
    first = np.eye(1, ALTERNATIVES)
    weighed = wrong.with_alternatives(
        (right.heads()[:, None] * first).astype(np.uint16).ravel(),
        (codes[:, None] * first).astype(np.uint16).ravel(),
        np.tile(first[0], len(codes)).astype(np.float32),
        labels,
    )
    hard, soft = (
        las_after(trainer, "neural", Source(trees, "taught", 3, True), few_dev)
        for trees in (wrong, weighed)
    )
    assert soft > hard + 8


def test_another_seed_is_another_stage(trainer):
    recipe = Recipe(parser=KINDS["transition"])
    keys = [trainer.key(Plan("", replace(recipe, seed=seed))) for seed in (0, 1, 0)]
    assert keys[0] == keys[2] != keys[1]


def test_the_default_recipe(train, dev, monkeypatch):
    plans, votes, fit, ensemble = {}, [], Trainer.fit, teach.Ensemble

    def recording_fit(trainer, plan, **options):
        plans[plan.title] = plan
        return fit(trainer, plan, **options)

    def recording_ensemble(members, weights):
        votes.extend(zip((member.name for member in members), weights, strict=True))
        return ensemble(members, weights)

    monkeypatch.setattr(Trainer, "fit", recording_fit)
    monkeypatch.setattr(teach, "Ensemble", recording_ensemble)
    depboot.bootstrap(train[:200:10], dev=dev[:20], raw=train[2000:2040], epochs=2, threads=1)
    assert votes == [("neural", 1), ("neural", 1), ("graph", 1), ("transition", 0.5)]
    assert [source.weight for source in plans["Student"].others] == [6]
    assert plans["Student, back on gold"].start and not plans["Student, back on gold"].others
