"""How many of the arcs that `audit` lists first are errors that were planted there?

    python benches/audit.py DATA [--languages hu hi fr] [--parsers transition graph]

DATA holds treebanks/LANGUAGE/. In the first 20,000 words, 1% get a wrong head and 1% a wrong
label. The treebank's own errors count as false alarms, so precision is understated.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import depboot
from depboot import Treebank

WORDS, SHARE = 20_000, 0.02
DEPTHS = (50, 200)


def plant(gold: Treebank, seed: int) -> tuple[Treebank, np.ndarray]:
    """A copy with errors that look like an annotator's, and the rows that have one.

    A wrong head is the grandparent or a sibling. A wrong label is that of another word with
    the same tag.
    """
    random, corpus = np.random.default_rng(seed), gold.to_corpus()
    heads, (labels, names), tags = gold.heads.copy(), gold.coded("deprel"), gold.coded("upos")[0]
    labels, planted = labels.copy(), []
    for row in random.permutation(np.flatnonzero(heads != 0)):
        if len(planted) >= SHARE * gold.word_count:
            break
        first = row - gold.ids[row] + 1
        tree = heads[first : first + gold.lengths[np.searchsorted(gold.starts, first)]]
        if len(planted) % 2:
            column, wrong = labels, labels[(tags == tags[row]) & (heads != 0)]
        else:
            near = np.append(np.flatnonzero(tree == heads[row]) + 1, tree[heads[row] - 1])
            column, wrong = heads, near[(near != 0) & (near != gold.ids[row])]
        wrong = wrong[wrong != column[row]]
        if len(wrong):
            column[row] = random.choice(wrong)
            planted.append(row)
    damaged = corpus.with_heads(heads).with_column("deprel", labels, names)
    return gold.with_analysis(damaged), np.array(planted)


def measure(gold: Treebank, parser: str, seed: int) -> list[str]:
    damaged, planted = plant(gold, seed)
    began = time.process_time()
    listed = depboot.audit(damaged, parser=parser, seed=seed, threads=1)
    seconds = time.process_time() - began
    rows = gold.starts[listed["sentence"].to_numpy()] + listed["id"].to_numpy() - 1
    found, truth = np.isin(rows, planted), gold.words[rows]
    same = (truth["head"] == listed["proposed_head"]) & (
        truth["deprel"] == listed["proposed_deprel"]
    )
    mended = same.to_numpy()[: DEPTHS[-1]][found[: DEPTHS[-1]]]
    shares = [found[:depth].mean() for depth in (*DEPTHS, len(planted))]
    shares += [found.sum() / len(planted), mended.mean()]
    return [*(f"{share:.0%}" for share in shares), f"{seconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=["hu", "hi", "fr"])
    parser.add_argument("--parsers", nargs="+", default=["transition", "graph"])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    titles = ["", *(f"First {depth}" for depth in DEPTHS), "First as many as planted"]
    titles += ["Listed at all", f"Right proposal, first {DEPTHS[-1]}", "CPU s"]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    for language in arguments.languages:
        whole = depboot.read(arguments.data / "treebanks" / language / "train.conllu.gz")
        gold = whole[: int(np.searchsorted(whole.starts, WORDS))]
        for kind in arguments.parsers:
            cells = measure(gold, kind, arguments.seed)
            print(f"| {language}, {kind} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
