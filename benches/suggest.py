"""Does `suggest` choose better than chance? Ten rounds, simulated at equal numbers of words.

    python benches/suggest.py DATA [--languages hu hi fr] [--few oc af] [--plot curves.svg]

DATA holds treebanks/LANGUAGE/ and few/LANGUAGE/. A pool of trees stands for the raw text, and for
the annotator: the training set, or of the few, the test set, whose dev set is then scored. Both
ways start from the same random trees, and train without a dev set.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import depboot
from depboot import Treebank

ROUNDS, WORDS = 10, 200
SCORED_ROUNDS = (0, 2, 5, 10)
WAYS = ("random", "suggest")


def simulate(pool: Treebank, test: Treebank, start: int, way: str, seed: int, parser: str) -> list:
    """LAS on `test` after each of `SCORED_ROUNDS`."""
    shuffled = np.random.default_rng(seed).permutation(len(pool))
    text = Treebank.from_corpus(pool.to_corpus(()))
    chosen, model, curve = shuffled[:start].tolist(), None, []
    first = pool.lengths[chosen].sum()
    for round in range(ROUNDS + 1) if way == "suggest" else SCORED_ROUNDS:
        words = first + round * WORDS
        if way == "random":
            chosen = shuffled[np.cumsum(pool.lengths[shuffled]) <= words].tolist()
        elif model:
            done = pool.select(chosen)
            left = int(words - done.word_count)
            picks = depboot.suggest(model, text, words=left, exclude=done, threads=1)
            lines = (line for lines in picks.comments for line in lines)
            chosen += [int(line.split()[-1]) - 1 for line in lines if "source_sentence" in line]
        model = depboot.train(pool.select(chosen), parser=parser, seed=seed, threads=1)
        if round in SCORED_ROUNDS:
            curve.append(depboot.evaluate(test, model.parse(test, threads=1)).las)
    return curve


def plot(gains: dict[int, dict[str, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(3.6 * len(gains) + 1, 3), layout="constrained")
    axes = figure.subplots(1, len(gains), squeeze=False, sharey=True)[0]
    for axis, (start, languages) in zip(axes, gains.items(), strict=True):
        for language, runs in languages.items():
            axis.plot(np.multiply(SCORED_ROUNDS, WORDS), runs.mean(axis=0), "o-", label=language)
        axis.axhline(0, color="grey", linewidth=1)
        axis.set(title=f"From {start} trees", xlabel="Words added")
    axes[0].set(ylabel="LAS over random choice")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="*", default=["hu", "hi", "fr"])
    parser.add_argument("--few", nargs="*", default=["hsb", "oc", "fo", "af"])
    parser.add_argument("--starts", nargs="+", type=int, default=[30, 100])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--parser", default="transition")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    sets = dict.fromkeys(arguments.languages, ("treebanks", "train", "test"))
    sets |= dict.fromkeys(arguments.few, ("few", "test", "dev"))
    titles = [
        "",
        "Start",
        *(f"{round * WORDS:,} words: random, gain" for round in SCORED_ROUNDS[1:]),
    ]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    gains = {start: {} for start in arguments.starts}
    for start, languages in gains.items():
        for language, (folder, *splits) in sets.items():
            pool, test = (
                depboot.read(arguments.data / folder / language / f"{split}.conllu.gz")
                for split in splits
            )
            seeds = range(arguments.seeds)
            random, suggested = (
                np.array([simulate(pool, test, start, way, s, arguments.parser) for s in seeds])
                for way in WAYS
            )
            languages[language] = suggested - random
            means = zip(random.mean(axis=0), languages[language].mean(axis=0), strict=True)
            first, *cells = (f"{las:.1f}, {gain:+.1f}" for las, gain in means)
            print(
                f"| {language}, {start} trees | {first.split(',')[0]} |",
                *(f"{cell} |" for cell in cells),
                flush=True,
            )
        runs = np.concatenate(list(languages.values()))[:, 1:].T
        cells = (
            f"{gain.mean():+.1f} ± {gain.std(ddof=1) / len(gain) ** 0.5:.1f}, "
            f"ahead in {(gain > 0).sum()} of {len(gain)} |"
            for gain in runs
        )
        print(f"| Mean gain, {start} trees | |", *cells, flush=True)
    if arguments.plot:
        plot(gains, arguments.plot)


if __name__ == "__main__":
    main()
