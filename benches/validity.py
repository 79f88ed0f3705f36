"""Sentences whose syntax the UD validator faults, LAS and speed, without and with learned rules.

    python benches/validity.py DATA RUNS [--only hu en-2k] [--split dev] [--speed]
    python benches/validity.py DATA

DATA is as for `accuracy.py`, and RUNS holds the run folders that it wrote. Rules are learned anew
and put into the trained parsers, so that nothing else differs. Without RUNS, parsers are trained on
the 30 and 100 trees in `DATA/few/LANGUAGE`, and the figures are means over those languages.
"""

import argparse
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from accuracy import splits
from udtools import Validator
from udtools.incident import TestClass

import depboot
from depboot._native import Job, Rules
from depboot.options.training import ParserName
from depboot.parsers import Source
from depboot.parsers.native import NativeParser

LANGUAGES = ("hu", "fr", "de", "en-2k", "en", "pl", "sv", "eu", "ko")
RELATIVES = {"hsb": "pl", "oc": "fr", "fo": "sv", "af": "de"}
TIMED_WORDS = {"model": 20_000, "fast": 200_000}
TIMINGS = 7
PARSERS: tuple[ParserName, ...] = ("neural", "transition")


def faulted(treebank: depboot.Treebank) -> float:
    """The percentage of sentences with a syntax error at `udvalidate --level 3`."""
    validator = Validator(lang="ud", level=3, output=None, max_store=0)

    def is_faulted(sentence: str) -> bool:
        found = validator.validate_sentence(sentence.split("\n")).error_tracker
        return any(one.is_error() and one.testclass == TestClass.SYNTAX for one in found)

    sentences = treebank.to_conllu().strip().split("\n\n")
    return 100 * sum(map(is_faulted, sentences)) / len(sentences)


def with_rules(model: depboot.Model, rules: Rules | None) -> depboot.Model:
    assert isinstance(model.parser, NativeParser)
    return replace(model, parser=replace(model.parser, rules=rules))


def figures(models: list[depboot.Model], gold: depboot.Treebank) -> list[list[float]]:
    """Faulted sentences for each model, then LAS."""
    parses = [model.parse(gold) for model in models]
    scores = [depboot.evaluate(gold, parsed).percentages()["LAS"] or 0.0 for parsed in parses]
    return [list(map(faulted, parses)), scores]


def cells_of(faults: list[float], scores: list[float]) -> list[str]:
    return [" → ".join(f"{one:.1f}" for one in faults), " → ".join(f"{one:.2f}" for one in scores)]


def few_trees(data: Path, split: str) -> None:
    """Without rules, with them, and with a related treebank's evidence too."""
    print("| Trees | Parser | Faulted, % | LAS |\n|--:|---|--:|--:|")
    for size, parser in product((30, 100), PARSERS):
        found = []
        for language, relative in RELATIVES.items():
            names = (f"train-{size}", split)
            train, gold = (depboot.read(data / "few" / language / f"{n}.conllu.gz") for n in names)
            own = Source(train.to_corpus())
            related = Source(splits(data, relative)[0].to_corpus(), "related")
            model = depboot.train(train, parser=parser)
            rules = (None, Rules.learn(Job(), [own]), Rules.learn(Job(), [own, related]))
            found.append(figures([with_rules(model, one) for one in rules], gold))
        cells = cells_of(*np.mean(found, axis=0))
        print(f"| {size} | {parser} | {' | '.join(cells)} |", flush=True)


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
    options.add_argument("runs", type=Path, nargs="?")
    options.add_argument("--only", nargs="+", default=LANGUAGES)
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--speed", action="store_true", help="measure speed, and nothing else")
    given = options.parse_args()
    if given.runs is None:
        few_trees(given.data, given.split)
        return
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
            both = [with_rules(model, one) for one in (None, rules)]
            if given.speed:
                cells.append(f"{slowdown(both, gold, words):.1f}")
            else:
                cells += cells_of(*figures(both, gold))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
