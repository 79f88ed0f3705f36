"""`nlp.pipe` with depboot beside a spaCy model, from strings to `Doc`s, on one thread.

    python benches/spacy_pipe.py TREEBANK run/fast.depboot run/model.depboot --peer SPACY_FOLDER

The texts are the treebank's words between spaces, one or twenty sentences to a `Doc`. Each pipeline
is loaded anew for each pass, so its time includes meeting every word for the first time. The best
pass counts, with batches of 64 or of spaCy's default of 1,000.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

for library in "OMP_NUM", "OPENBLAS_NUM", "BLIS_NUM", "POLARS_MAX":
    os.environ[f"{library}_THREADS"] = "1"

import spacy  # noqa: E402
from spacy.language import Language  # noqa: E402

import depboot.spacy  # noqa: E402

_BATCH_SIZES = 64, 1000


def seconds(load: Callable[[], Language], texts: list[str], size: int) -> float:
    nlp = load()
    nlp(texts[0])
    began = time.perf_counter()
    trees = sum(doc.has_annotation("DEP") for doc in nlp.pipe(texts, batch_size=size))
    taken = time.perf_counter() - began
    assert trees == len(texts)
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--peer", type=Path, required=True)
    parser.add_argument("--passes", type=int, default=2, help="For each batch size.")
    given = parser.parse_args()

    treebank = depboot.read(given.treebank)
    forms = treebank.words.group_by("sentence", maintain_order=True).agg("form")["form"]
    sentences = forms.list.join(" ").to_list()
    loaders = {given.peer.name: partial(spacy.load, given.peer)} | {
        path.name: partial(depboot.spacy.load, path, threads=1) for path in given.models
    }
    print(f"{len(treebank):,} sentences, {treebank.word_count:,} words\n")
    print("| Sentences in a Doc | Pipeline | Words/s | Times the peer |\n|--:|---|--:|--:|")
    for size in 1, 20:
        texts = [" ".join(sentences[at : at + size]) for at in range(0, len(sentences), size)]
        best = {
            name: min(seconds(load, texts, batch) for batch in _BATCH_SIZES * given.passes)
            for name, load in loaders.items()
        }
        for name, taken in best.items():
            speed, ratio = treebank.word_count / taken, best[given.peer.name] / taken
            print(f"| {size} | {name} | {speed:,.0f} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
