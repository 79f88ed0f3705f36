"""A new strategy: learn from long sentences on which two parsers mostly agree.

    python examples/custom_strategy.py TRAIN DEV RAW

RAW holds one sentence a line, with spaces between words.
"""

import sys

import polars as pl

import depboot


def mostly_agreed(batch: depboot.Batch) -> pl.Series:
    sentences = batch.words.group_by("sentence", maintain_order=True)
    return sentences.agg(keep=(pl.len() >= 10) & (pl.col("agreed").mean() >= 0.9))["keep"]


strategy = depboot.Loop(name="mostly-agreed", labellers=["graph", "self"], keep=mostly_agreed)

if __name__ == "__main__":
    train, dev, raw = sys.argv[1:]
    run = depboot.bootstrap(train, dev=dev, raw=raw, tokenized=True, strategy=strategy)
    print(run.verdict)
