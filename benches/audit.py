"""How many of the mistakes that were planted in a treebank does `audit` list early?

    python benches/audit.py DATA [--languages hu hi fr] [--few hsb oc fo af] [--kinds arc]

DATA holds treebanks/LANGUAGE/ and few/LANGUAGE/. Each kind of mistake is planted in one word of
400. "Early" is among twice as many rows as there are mistakes. The treebank's own errors count as
false alarms, so precision is understated.
"""

import argparse
import random
import string
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import depboot
from depboot import Treebank
from depboot.treebank import series

WORDS, SHARE = 20_000, 1 / 400
FIELDS = ("lemma", "upos", "feats", "head", "deprel")
KINDS = ("head", "label", "tag", "lemma", "feature", "typo", "phrase", "rule", "overlooked")


class Planter:
    """Each method gives a wrong field and value for a word, or `None` if it does not suit."""

    def __init__(self, gold: Treebank, parsed: Treebank, seed: int) -> None:
        self.gold, self.chance = gold, random.Random(seed)
        self.words, self.parsed = gold.words.to_dicts(), parsed.words.to_dicts()
        self.seen = defaultdict(list)
        for word in self.words:
            if word["head"]:
                self.seen["label", word["upos"]].append(word["deprel"])
            self.seen["tag", word["deprel"]].append(word["upos"])
            for item in (word["feats"] or "").split("|"):
                self.seen["feature", item.partition("=")[0]].append(item)
        self.trigrams = Counter(map(self.trigram, range(len(self.words))))
        siblings = Counter((word["sentence"], word["head"], word["deprel"]) for word in self.words)
        self.doubled = {label for (*_, label), count in siblings.items() if count > 1}

    def pick(self, field, values, row):
        values = [value for value in values if value != self.words[row][field]]
        return (field, self.chance.choice(values)) if values else None

    def sentence(self, row):
        first = row - self.words[row]["id"] + 1
        return self.words[first : first + self.gold.lengths[self.words[row]["sentence"]]]

    def siblings(self, row):
        word = self.words[row]
        return [w for w in self.sentence(row) if w["head"] == word["head"] and w is not word]

    def trigram(self, row):
        at = self.words[row]["id"]
        return tuple(word["form"].lower() for word in self.sentence(row)[max(at - 2, 0) : at + 1])

    def mistyped(self, text):
        at, letter = self.chance.randrange(len(text)), self.chance.choice(string.ascii_lowercase)
        start, rest = text[:at], text[at:]
        letter = letter.upper() if rest[0].isupper() else letter
        endings = [rest[1:], rest[0] + rest, letter + rest[1:], rest[1::-1] + rest[2:]]
        return start + self.chance.choice([*endings, rest[0].swapcase() + rest[1:]]) or text

    def head(self, row):
        """The grandparent or a sibling."""
        if not (head := self.words[row]["head"]):
            return None
        near = [self.sentence(row)[head - 1]["head"], *(word["id"] for word in self.siblings(row))]
        return self.pick("head", filter(None, near), row)

    def label(self, row):
        """That of another word with the same tag."""
        word = self.words[row]
        return self.pick("deprel", self.seen["label", word["upos"]] if word["head"] else [], row)

    def tag(self, row):
        """That of another word with the same label."""
        return self.pick("upos", self.seen["tag", self.words[row]["deprel"]], row)

    def lemma(self, row):
        """The form, or else mistyped."""
        form, lemma = self.words[row]["form"], self.words[row]["lemma"]
        wrong = [form if form != lemma else self.mistyped(form)]
        return self.pick("lemma", wrong if lemma and form.isalpha() else [], row)

    def feature(self, row):
        """One has another of its values, or is left out."""
        items = (self.words[row]["feats"] or "").split("|")
        at = self.chance.randrange(len(items))
        others = [
            item for item in self.seen["feature", items[at].partition("=")[0]] if item != items[at]
        ]
        items[at] = self.chance.choice(others) if others and self.chance.random() < 0.7 else ""
        return self.pick("feats", ["|".join(filter(None, items)) or None], row)

    def typo(self, row):
        field = self.chance.choice(["deprel", "upos", "feats"])
        text = self.words[row][field]
        return self.pick(field, [self.mistyped(text)] if text else [], row)

    def phrase(self, row):
        """A wrong head or label, in the middle of three words that recur."""
        recurs = len(self.trigram(row)) == 3 and self.trigrams[self.trigram(row)] > 1
        return self.chance.choice([self.head, self.label])(row) if recurs else None

    def rule(self, row):
        """A sibling's label, of those that the treebank never has twice under one head."""
        return self.pick(
            "deprel", sorted({w["deprel"] for w in self.siblings(row)} - self.doubled), row
        )

    def overlooked(self, row):
        """A mistake of a parser that was trained on 100 other trees."""
        field = self.chance.choice(FIELDS)
        if field == "head":
            above = self.parsed[row]["head"]
            while above and above != self.words[row]["id"]:
                above = self.sentence(row)[above - 1]["head"]
            if above or not self.parsed[row]["head"]:
                return None
        return self.pick(field, [self.parsed[row][field]], row)

    def plant(self) -> tuple[Treebank, dict[int, str]]:
        """A damaged copy, and the kind of mistake in each row that has one."""
        planted, size = {}, len(self.words)
        for kind in KINDS:
            wanted = len(planted) + int(SHARE * size + self.chance.random())
            for row in self.chance.sample(range(size), size):
                if (
                    len(planted) < wanted
                    and row not in planted
                    and (wrong := getattr(self, kind)(row))
                ):
                    self.words[row][wrong[0]], planted[row] = wrong[1], kind
        corpus = self.gold.to_corpus()
        for field in FIELDS:
            column = [word[field] for word in self.words]
            if field == "head":
                corpus = corpus.with_heads(np.array(column, np.uint32))
            else:
                corpus = corpus.with_column(field, *series.encode(series.strings(column)))
        return self.gold.with_analysis(corpus), planted


def parsed_by_a_small_model(gold: Treebank, folder: Path) -> Treebank:
    others = depboot.read(folder / "dev.conllu.gz")[:100]
    return depboot.train(others, parser="transition", threads=1).parse(gold, threads=1)


def measure(gold: Treebank, parsed: Treebank, seed: int, **options) -> Counter:
    damaged, planted = Planter(gold, parsed, seed).plant()
    began = time.process_time()
    listed = depboot.audit(damaged, seed=seed, threads=1, **options)[: 2 * len(planted)]
    counts = Counter(seconds=time.process_time() - began, runs=1, planted=len(planted))
    counts.update(planted.values())
    for rank, found in enumerate(listed.iter_rows(named=True)):
        row = int(gold.starts[found["sentence"]]) + found["id"] - 1
        if row in planted:
            truth = gold.words.row(row, named=True)
            counts.update(["found", f"found {planted[row]}"])
            counts["first"] += rank < len(planted)
            counts["mended"] += all(found[f"proposed_{name}"] == truth[name] for name in FIELDS)
    return counts


def report(title: str, counts: Counter) -> None:
    shares = [(f"found {kind}", kind) for kind in KINDS]
    shares += [("found", "planted"), ("first", "planted"), ("mended", "found")]
    cells = (
        f"{counts[part] / counts[whole]:.0%}" if counts[whole] else "" for part, whole in shares
    )
    seconds = counts["seconds"] / counts["runs"]
    print(f"| {title} | {counts['planted']:,} | {' | '.join(cells)} | {seconds:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="*", default=["hu", "hi", "fr"])
    parser.add_argument("--words", type=int, default=WORDS, help="of each of the languages")
    parser.add_argument("--few", nargs="*", default=["hsb", "oc", "fo", "af"])
    parser.add_argument("--seeds", type=int, default=5, help="for each of the few")
    parser.add_argument("--parser", default="graph")
    parser.add_argument("--kinds", nargs="+", default=[])
    arguments = parser.parse_args()
    options = {"parser": arguments.parser, "kind": arguments.kinds}
    titles = ["", "Planted", *KINDS, "All", "Precision", "Right proposal", "CPU s"]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    for trees in (30, 100) if arguments.few else ():
        counts = Counter()
        for folder in (arguments.data / "few" / language for language in arguments.few):
            gold = depboot.read(folder / f"train-{trees}.conllu.gz")
            parsed = parsed_by_a_small_model(gold, folder)
            for seed in range(arguments.seeds):
                counts += measure(gold, parsed, seed, **options)
        report(f"{trees} trees", counts)
    for language in arguments.languages:
        folder = arguments.data / "treebanks" / language
        whole = depboot.read(folder / "train.conllu.gz")
        gold = whole[: int(np.searchsorted(whole.starts, arguments.words))]
        report(language, measure(gold, parsed_by_a_small_model(gold, folder), 0, **options))


if __name__ == "__main__":
    main()
