"""Test LAS of every model on every treebank of a data folder, as a Markdown table.

    python benches/accuracy.py DATA OUT [--only hu en-2k hu-300] [--encoder NAME]

DATA holds `treebanks/LANGUAGE/{train,dev,test}.conllu.gz` and `raw/LANGUAGE/*` (tokenised). OUT
gets a run folder for each treebank, and finished ones are not run again.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

import depboot
from depboot.columns import right_arcs
from depboot.progress import Runner

CORE = ("hu", "hi", "fr", "en-2k")
LEFT_OUT_OF_RAW = {"biomed.txt.gz"}
COLUMNS = ("transition", "graph", "baseline", "fast", "model", "teacher")


def splits(data: Path, name: str) -> list[depboot.Treebank]:
    """`en-2k` names the file `train-2k`, and `hu-300` a draw of 300 trees."""
    language, _, size = name.partition("-")
    folder = data / "treebanks" / language
    train = "train" if size.isdigit() or not size else f"train-{size}"
    parts = [depboot.read(folder / f"{part}.conllu.gz") for part in (train, "dev", "test")]
    if size.isdigit():
        parts[0] = parts[0].select(np.random.default_rng(0).permutation(len(parts[0]))[: int(size)])
    return parts


def raw_files(data: Path, name: str) -> list[Path]:
    files = (data / "raw" / name.partition("-")[0]).glob("*")
    return sorted(file for file in files if file.name not in LEFT_OUT_OF_RAW)


def calibration_error(model: depboot.Model, test: depboot.Treebank) -> float:
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    gold = test.to_corpus()
    parsed = model.analyse(model.parser.readable(gold), Runner(), scored=True)
    confidence = model.probabilities(parsed)
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right_arcs(gold, parsed))).sum() / len(bins))


def measure(data: Path, out: Path, name: str, encoder: str | None, threads: int | None) -> Any:
    train, dev, test = splits(data, name)
    row: dict[str, Any] = {"trees": len(train), "raw_words": 0}
    models, began = {}, time.monotonic()
    if raw := raw_files(data, name):
        run = depboot.bootstrap(
            train, dev=dev, test=test, raw=raw, tokenized=True, encoder=encoder,
            output=out / name, threads=threads,
        )  # fmt: skip
        models, row["raw_words"] = dict(run.models), run.results["data"]["raw"]["kept_words"]
    else:
        models["baseline"] = depboot.train(train, dev=dev, threads=threads)
    row["seconds"] = round(time.monotonic() - began)
    for parser in () if encoder else ("transition", "graph"):
        models[parser] = depboot.train(train, dev=dev, parser=parser, threads=threads)
    for kind, model in models.items():
        row[kind] = depboot.evaluate(test, model.parse(test)).percentages()
        row[kind]["calibration_error"] = (
            None if model.parser.is_slow else calibration_error(model, test)
        )
    return row


def table(rows: dict[str, Any]) -> str:
    kinds = [kind for kind in COLUMNS if any(kind in row for row in rows.values())]
    lines = [["Treebank", "Trees", "Raw words", *kinds], ["---"] + ["--:"] * (len(kinds) + 2)]
    for name, row in rows.items():
        scores = [f"{row[kind]['LAS']:.1f}" if kind in row else "" for kind in kinds]
        lines.append([name, f"{row['trees']:,}", f"{row['raw_words']:,}", *scores])
    if all(name in rows for name in CORE):
        means = [f"{np.mean([rows[name][kind]['LAS'] for name in CORE]):.2f}" for kind in kinds]
        lines.append(["**Mean of the core four**", "", "", *means])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("out", type=Path)
    options.add_argument("--only", nargs="+")
    options.add_argument("--encoder")
    options.add_argument("--threads", type=int)
    args = options.parse_args()
    others = sorted(path.name for path in (args.data / "treebanks").iterdir())
    args.out.mkdir(parents=True, exist_ok=True)
    rows = {}
    for name in args.only or dict.fromkeys([*CORE, *others, "hu-300", "hu-100"]):
        path = args.out / f"{name}.json"
        if not path.exists():
            row = measure(args.data, args.out, name, args.encoder, args.threads)
            path.write_text(json.dumps(row, indent=1))
        rows[name] = json.loads(path.read_text())
    print(table(rows))


if __name__ == "__main__":
    main()
