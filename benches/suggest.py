"""Does `suggest` choose better than chance? A simulation at equal numbers of words.

    python benches/suggest.py DATA [--languages hu hi fr] [--seeds 3] [--plot curves.svg]

DATA holds treebanks/LANGUAGE/. The training set stands for raw text, and its trees for the
annotator. Both ways start from the same random sentences, and retrain after every batch.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import depboot
from depboot import Treebank

WORDS = (1_000, 2_000, 4_000, 6_000, 8_000)
WAYS = ("random", "suggest")


def first_words(order: np.ndarray, lengths: np.ndarray, words: int) -> list[int]:
    return order[np.cumsum(lengths[order]) <= words].tolist()


def simulate(pool: Treebank, dev: Treebank, test: Treebank, way: str, seed: int) -> list[float]:
    """LAS on `test` at each size in `WORDS`."""
    shuffled = np.random.default_rng(seed).permutation(len(pool))
    places = {mark: at for at, mark in enumerate(pool.to_corpus(()).fingerprints().tolist())}
    chosen, model, curve = [], None, []
    for words in WORDS:
        order = shuffled
        if way == "suggest" and model is not None:
            done = pool.select(chosen)
            wanted = (words - done.word_count) // 3
            picks = depboot.suggest(model, pool, wanted, exclude=done, threads=1)
            marks = picks.to_corpus(()).fingerprints().tolist()
            order = np.array(chosen + [places[mark] for mark in marks])
        chosen = first_words(order, pool.lengths, words)
        model = depboot.train(
            pool.select(chosen), dev=dev, parser="transition", seed=seed, threads=1
        )
        curve.append(depboot.evaluate(test, model.parse(test, threads=1)).las)
    return curve


def plot(curves: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(3.2 * len(curves), 3), layout="constrained")
    axes = figure.subplots(1, len(curves), squeeze=False)[0]
    for axis, (language, ways) in zip(axes, curves.items(), strict=True):
        for way, runs in ways.items():
            axis.plot(WORDS, runs.mean(axis=0), marker="o", label=way)
            axis.fill_between(WORDS, runs.min(axis=0), runs.max(axis=0), alpha=0.2)
        axis.set(title=language, xlabel="Words annotated")
    axes[0].set(ylabel="LAS")
    axes[0].legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=["hu", "hi", "fr"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    curves = {}
    print("| Words |", " | ".join(f"{words:,}" for words in WORDS), "|")
    print("|---" * (len(WORDS) + 1) + "|")
    for language in arguments.languages:
        pool, dev, test = (
            depboot.read(arguments.data / "treebanks" / language / f"{split}.conllu.gz")
            for split in ("train", "dev", arguments.split)
        )
        seeds = range(arguments.seeds)
        # Fifty dev trees calibrate the confidence, as a held-out tenth would.
        curves[language] = ways = {
            way: np.array([simulate(pool, dev[:50], test, way, seed) for seed in seeds])
            for way in WAYS
        }
        for way, runs in ways.items():
            print(f"| {language}, {way} |", *(f"{las:.1f} |" for las in runs.mean(axis=0)))
        gains = (ways["suggest"] - ways["random"]).T
        spans = (f"{gain.mean():+.1f} ({gain.min():+.1f} to {gain.max():+.1f}) |" for gain in gains)
        print(f"| {language}, gain |", *spans, flush=True)
    if arguments.plot:
        plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
