"""What a lexicon adds to 2,000 English trees, and that a poor one takes nothing away.

    python benches/lexicon.py DATA [--parser transition] [--only none full] [--split dev]

DATA holds `treebanks/en/{train,train-2k,dev,test}.conllu.gz`. The lexicons are made from the
sentences of `train` that `train-2k` lacks, except for `own`, which is made from `train-2k`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import depboot
from depboot.training.split import fingerprints

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
METRICS = ("UPOS", "UFeats", "Lemmas", "LAS")


def lexicons(train: depboot.Treebank, whole: depboot.Treebank) -> dict[str, pl.DataFrame | None]:
    rest = whole.select(np.flatnonzero(~np.isin(fingerprints(whole), fingerprints(train))))
    full, own = (one.words.select(COLUMNS).unique(maintain_order=True) for one in (rest, train))
    return {
        "none": None,
        "full": full,
        "three columns": full.select(COLUMNS[:3]),
        "two columns": full.select(COLUMNS[:2]),
        "a tenth": full.sample(fraction=0.1, seed=0),
        "foreign": full.select("form", pl.col("lemma") + "-1", pl.col("xpos").str.to_lowercase()),
        "own": own,
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--parser")
    options.add_argument("--only", nargs="+")
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--threads", type=int)
    args = options.parse_args()
    train, whole, dev, gold = (
        depboot.read(args.data / "treebanks" / "en" / f"{name}.conllu.gz")
        for name in ("train-2k", "train", "dev", args.split)
    )
    print(f"| Lexicon | {' | '.join(METRICS)} |\n|---|{'--:|' * len(METRICS)}")
    for name, entries in lexicons(train, whole).items():
        if args.only and name not in args.only:
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = None if entries is None else Path(folder, "lexicon.tsv")
            if entries is not None:
                entries.write_csv(
                    path, separator="\t", include_header=False, null_value="_", quote_style="never"
                )
            model = depboot.train(
                train, dev=dev, lexicon=path, parser=args.parser, threads=args.threads
            )
        scores = depboot.evaluate(gold, model.parse(gold)).percentages()
        print(f"| {name} | {' | '.join(f'{scores[m]:.1f}' for m in METRICS)} |", flush=True)


if __name__ == "__main__":
    main()
