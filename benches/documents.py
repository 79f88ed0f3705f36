"""The speed of parsing many short documents, beside that of the same text as one file.

    python benches/documents.py MODEL TEXT [--threads N] [--only WORD]

TEXT holds one sentence a line, and may be gzipped. Its first 100,000 lines become rows and files.
"""

import argparse
import gzip
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import depboot

ROWS, FILES, REPEATS = 100_000, 10_000, 3


def write_inputs(lines: list[str], folder: Path) -> None:
    """In one file, each row or small file is a paragraph, so that the sentences are the same."""
    table = pl.DataFrame({"id": [f"{row:06}" for row in range(len(lines))], "text": lines})
    table.write_csv(folder / "rows.csv")
    table.write_ndjson(folder / "rows.jsonl")
    table.write_parquet(folder / "rows.parquet")
    table.write_excel(folder / "rows.xlsx")
    (folder / "rows.txt").write_text("\n\n".join(lines), "utf-8")
    for size in 1, ROWS // FILES:
        texts = [" ".join(lines[at * size : (at + 1) * size]) for at in range(FILES)]
        (folder / f"files-of-{size}").mkdir()
        (folder / f"files-of-{size}.txt").write_text("\n\n".join(texts), "utf-8")
        for number, text in enumerate(texts):
            (folder / f"files-of-{size}" / f"{number:05}.txt").write_text(text, "utf-8")


def compare(title: str, one: Callable[[], object], many: dict[str, Callable[[], object]]) -> None:
    """The best of several turns, taken in rotation."""
    best = dict.fromkeys(["one file", *many], float("inf"))
    for _ in range(REPEATS):
        for name, work in {"one file": one, **many}.items():
            start = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - start)
    for name, seconds in best.items():
        print(
            f"| {title} | {name} | {seconds:.2f} | {best['one file'] / seconds:.0%} |", flush=True
        )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("text", type=Path)
    options.add_argument("--threads", type=int, default=0)
    options.add_argument("--only", default="", help="Run the groups whose title has this word.")
    args = options.parse_args()
    with (gzip.open if args.text.suffix == ".gz" else open)(args.text, "rt", encoding="utf-8") as f:
        lines = [line.strip() for line in islice(f, ROWS)]
    model = depboot.load(args.model)

    def function(input: Path, output: Path) -> None:
        ids = {"id_column": "id"} if input.suffix not in ("", ".txt") else {}
        depboot.parse(model, input, output, threads=args.threads, **ids)

    def command(input: Path, output: Path) -> None:
        ids = ["--id-column", "id"] if input.suffix not in ("", ".txt") else []
        arguments = ["parse", args.model, input, "-o", output, "--threads", str(args.threads), *ids]
        subprocess.run([sys.executable, "-m", "depboot", *arguments, "--quiet"], check=True)

    print("| Through | Input | Seconds | Of one file's speed |\n|---|---|--:|--:|")
    with TemporaryDirectory() as scratch:
        write_inputs(lines, folder := Path(scratch))
        groups = {"rows.txt": [f"rows.{kind}" for kind in ("csv", "jsonl", "parquet", "xlsx")]}
        groups |= {f"{path.name}.txt": [path.name] for path in sorted(folder.glob("files*/"))}
        for run in command, function:
            for output in "out.conllu", "out.parquet":
                if args.only not in (title := f"{run.__name__}, to {output}"):
                    continue
                for one, many in groups.items():
                    jobs = {n: partial(run, folder / n, folder / output) for n in (one, *many)}
                    compare(title, jobs.pop(one), jobs)
    if args.only in "model.parse_texts":
        text, column = "\n\n".join(lines), pl.Series(lines)
        compare(
            "model.parse_texts",
            lambda: model.parse(text, threads=args.threads).words,
            {"a column": lambda: model.parse_texts(column, threads=args.threads).words},
        )


if __name__ == "__main__":
    main()
