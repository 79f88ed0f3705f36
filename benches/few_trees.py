"""LAS from 30 and 100 trees, with a related treebank, raw text and an encoder.

    python benches/few_trees.py DATA OUT [--rows alone related] [--sizes 30] [--encoder NAME]

DATA holds `few/LANGUAGE/{train-30,train-100,dev,test}.conllu.gz` with `raw.txt.gz`, and the related
`treebanks/LANGUAGE/train.conllu.gz`. No run is given a dev set. OUT keeps each finished figure.
"""

import argparse
import json
import time
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import calibration_error

import depboot

RELATIVES = {"hsb": "pl", "oc": "fr", "fo": "sv", "af": "de"}
ROWS = ("alone", "related", "raw", "related+raw", "related+raw+encoder")


def measure(args: argparse.Namespace, language: str, size: int, row: str) -> dict[str, Any]:
    folder, began = args.data / "few" / language, time.process_time()
    train = folder / f"train-{size}.conllu.gz" if size else None
    options = {"threads": args.threads, "parser": args.parser, "seed": args.seed}
    if "related" in row:
        options["related"] = args.data / "treebanks" / RELATIVES[language] / "train.conllu.gz"
    if "encoder" in row:
        options["encoder"] = args.encoder
    if "raw" in row:
        models = depboot.bootstrap(
            train, raw=folder / "raw.txt.gz", tokenized=True, **options
        ).models
    else:
        models = {"model": depboot.train(train, **options)}
    figures: dict[str, Any] = {"cpu_seconds": round(time.process_time() - began)}
    for split, (name, model) in product(("dev", "test"), models.items()):
        gold = depboot.read(folder / f"{split}.conllu.gz")
        figures.setdefault(name, {"about": model.about})[split] = {
            **depboot.evaluate(gold, model.parse(gold)).percentages(),
            "calibration_error": None if model.parser.is_slow else calibration_error(model, gold),
        }
    return figures


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("out", type=Path)
    options.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS[:-1])
    options.add_argument("--sizes", nargs="+", type=int, choices=(0, 30, 100), default=(30, 100))
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    options.add_argument("--parser")
    options.add_argument("--seed", type=int)
    options.add_argument("--threads", type=int)
    args = options.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    print(f"| Trees | With | Model | {' | '.join(RELATIVES)} | Mean | CPU s |")
    print("|--:|---|---|" + "--:|" * (len(RELATIVES) + 2))
    for size, row in product(args.sizes, args.rows):
        runs = []
        for language in RELATIVES:
            if not (path := args.out / f"{language}-{size}-{row}.json").exists():
                path.write_text(json.dumps(measure(args, language, size, row), indent=1))
            runs.append(json.loads(path.read_text()))
        seconds = np.mean([run.pop("cpu_seconds") for run in runs])
        for name in runs[0]:
            scores = [run[name][args.split]["LAS"] for run in runs]
            cells = " | ".join(f"{score:.1f}" for score in [*scores, np.mean(scores)])
            print(f"| {size} | {row} | {name} | {cells} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
