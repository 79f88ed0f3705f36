"""Cerisara's study of convergence: how much LAS varies between LDA's seeds, by iterations.

    python benches/lda_seeds.py DATA [--language hu] [--seeds 5]

DATA holds treebanks/LANGUAGE/{train,dev}.conllu.gz and tokenised text in raw/LANGUAGE/. The
contexts are governors, and the parser is the transition parser with one fixed seed. The first
row, without classes, varies the parser's own seed: a spread of that size is not LDA's doing.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev

import numpy as np

import depboot
from depboot._native import Job, Lda
from depboot.io import read_raw
from depboot.options.classes import LdaOptions
from depboot.options.declare import pick
from depboot.word_classes.contexts import documents
from depboot.word_classes.lda import best_topics

ITERATIONS = (1000, 2000, 5000)


def study(
    data: Path, language: str, seeds: int, words: int, threads: int | None
) -> dict[str, list[float]]:
    """Dev LAS for each seed."""
    train, dev = (
        depboot.read(data / "treebanks" / language / f"{split}.conllu.gz")
        for split in ("train", "dev")
    )

    def fit(seed: int, classes: depboot.Classes | None = None) -> depboot.Model:
        return depboot.train(
            train, dev=dev, parser="transition", classes=classes, seed=seed, threads=threads
        )

    def las(model: depboot.Model) -> float:
        return depboot.evaluate(dev, model.parse(dev, threads=threads)).las

    text = depboot.Treebank.concat(read_raw(data / "raw" / language, {"tokenized": True}))
    parsed = fit(0).parse(text[: int(np.searchsorted(text.starts, words))], threads=threads)
    contexts, job = documents([parsed], pick(LdaOptions, {"context": "governors"})), Job(threads)
    scores = defaultdict(list)
    for seed in range(seeds):
        scores["no classes"].append(las(fit(seed)))
        sampler = Lda(job, contexts.documents, contexts.terms, seed=seed)
        for done, end in zip((0, *ITERATIONS), ITERATIONS, strict=False):
            sampler.sample(job, end - done)
            classes = best_topics(contexts, sampler, 1, len(contexts.words))
            scores[f"{end:,} iterations"].append(las(fit(0, classes)))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--language", default="hu")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--words", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int)
    print("| Classes | Mean dev LAS | Standard deviation | Range |\n|---|---|---|---|")
    for name, las in study(**vars(parser.parse_args())).items():
        print(f"| {name} | {mean(las):.2f} | {stdev(las):.2f} | {min(las):.2f}–{max(las):.2f} |")


if __name__ == "__main__":
    main()
