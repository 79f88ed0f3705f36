"""The test LAS that is lost by choosing among a run's stages on a dev set of each size.

    python benches/small_dev.py DATA

DATA is that of `few_trees.py`. Dev sets are drawn from each language's own, 200 times a size.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from few_trees import RELATIVES

import depboot
from depboot.bootstrapping import Outcome, Setup
from depboot.bootstrapping.strategies.teach import Teach
from depboot.parsers import Parser
from depboot.progress import Runner

SIZES = (50, 100, 200, 500, 1000, 1500)


def right_words(parser: Parser, gold: depboot.Treebank) -> np.ndarray:
    """For each sentence."""
    marks = depboot.evaluate(gold, depboot.Model(parser).parse(gold, threads=1)).marks["LAS"]
    return np.add.reduceat(marks.correct.astype(int), gold.starts)


def losses(folder: Path, size: int) -> list[list[float]]:
    """For each of `SIZES`, when the best on dev is taken, and when the last stage is."""
    stages: list[Parser] = []

    class Watched(Teach):
        def run(self, setup: Setup) -> Outcome:
            outcome = super().run(setup)
            stages.extend(one.parser for one in (outcome.baseline, *outcome.gains[-2][1:]))
            return outcome

    train, dev, test = (
        depboot.read(folder / f"{name}.conllu.gz") for name in (f"train-{size}", "dev", "test")
    )
    raw = folder / "raw.txt.gz"
    depboot.bootstrap(train, raw=raw, tokenized=True, strategy=Watched(), runner=Runner(1))
    on_dev = np.array([right_words(stage, dev) for stage in stages])
    on_test = np.array([100 * right_words(stage, test).sum() / test.word_count for stage in stages])
    lost, random = on_test.max() - on_test, np.random.default_rng(0)

    def chosen(words: int) -> int:
        order = random.permutation(len(dev))
        taken = order[: np.searchsorted(np.cumsum(dev.lengths[order]), words) + 1]
        return int(on_dev[:, taken].sum(axis=1).argmax())

    return [[lost[[chosen(words) for _ in range(200)]].mean(), lost[-1]] for words in SIZES]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    few = options.parse_args().data / "few"
    mean = np.mean([losses(few / one, size) for one, size in product(RELATIVES, (30, 100))], axis=0)
    print(f"| Words of dev | {' | '.join(map('{:,}'.format, SIZES))} |\n|---|{'--:|' * len(SIZES)}")
    for name, row in zip(("The best on dev", "The last stage"), mean.T, strict=True):
        print(f"| {name} | {' | '.join(map('{:.2f}'.format, row))} |")


if __name__ == "__main__":
    main()
