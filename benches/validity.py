"""Sentences whose syntax the UD validator faults, LAS and speed, without and with learned rules.

    python benches/validity.py DATA RUNS [--only hu en-2k] [--split dev] [--speed]

DATA is as for `accuracy.py`, and RUNS holds the run folders that it wrote. Rules are learned anew
and put into the trained parsers, so that nothing else differs.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from accuracy import splits
from udtools import Validator
from udtools.incident import TestClass

import depboot
from depboot._native import Job, Rules
from depboot.parsers import Source

LANGUAGES = ("hu", "fr", "de", "en-2k", "en", "pl", "sv", "eu", "ko")
TIMED_WORDS = {"model": 20_000, "fast": 200_000}
TIMINGS = 7


def faulted(treebank: depboot.Treebank) -> float:
    """The percentage of sentences with a syntax error at `udvalidate --level 3`."""
    validator = Validator(lang="ud", level=3, output=None, max_store=0)

    def is_faulted(sentence: str) -> bool:
        found = validator.validate_sentence(sentence.split("\n")).error_tracker
        return any(one.is_error() and one.testclass == TestClass.SYNTAX for one in found)

    sentences = treebank.to_conllu().strip().split("\n\n")
    return 100 * sum(map(is_faulted, sentences)) / len(sentences)


def slowdown(models: list[depboot.Model], text: depboot.Treebank, words: int) -> float:
    """The percentage of speed that the second loses, by the best of alternating runs."""
    text = depboot.Treebank.concat([text] * -(-words // text.word_count))

    def seconds(model: depboot.Model) -> float:
        began = time.perf_counter()
        model.parse(text, threads=1).to_conllu()
        return time.perf_counter() - began

    free, ruled = map(min, zip(*([*map(seconds, models)] for _ in range(TIMINGS)), strict=True))
    return 100 * (1 - free / ruled)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("runs", type=Path)
    options.add_argument("--only", nargs="+", default=LANGUAGES)
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--speed", action="store_true", help="measure speed, and nothing else")
    given = options.parse_args()
    columns = ("speed lost, %",) if given.speed else ("faulted, %", "LAS")
    titles = [f"`{kind}`: {column}" for kind in TIMED_WORDS for column in columns]
    titles = titles if given.speed else ["Gold: faulted, %", *titles]
    print(f"| | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    for name in given.only:
        train, dev, test = splits(given.data, name)
        gold = dev if given.split == "dev" else test
        rules = Rules.learn(Job(), [Source(train.to_corpus())])
        cells = [] if given.speed else [f"{faulted(gold):.1f}"]
        for kind, words in TIMED_WORDS.items():
            model = depboot.load(given.runs / name / f"{kind}.depboot")
            both = [replace(model, parser=replace(model.parser, rules=r)) for r in (None, rules)]
            if given.speed:
                cells.append(f"{slowdown(both, gold, words):.1f}")
                continue
            parses = [one.parse(gold) for one in both]
            scores = (depboot.evaluate(gold, parsed).percentages()["LAS"] for parsed in parses)
            cells.append(" → ".join(f"{faulted(parsed):.1f}" for parsed in parses))
            cells.append(" → ".join(f"{score:.2f}" for score in scores))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
