"""The scores of the CoNLL 2018 shared task (Zeman et al. 2018), and MaltEval's label score."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from depboot._native import UNKNOWN
from depboot.scoring.pairing import Flags, Pairing, Side
from depboot.treebank.series import Integers

# From the Universal Dependencies guidelines, as they stood at the shared task.
_FUNCTION_RELATIONS = frozenset(("aux", "case", "cc", "clf", "cop", "det", "mark"))
_CONTENT_RELATIONS = frozenset((
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep",
    "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj",
    "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
))  # fmt: skip
_UNIVERSAL_FEATURES = frozenset((
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
))  # fmt: skip


def percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


@dataclass(frozen=True)
class Score:
    """Counts, which can be added. The ratios are percentages, or `None` with nothing to score."""

    correct: int
    gold: int
    system: int

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.correct + other.correct, self.gold + other.gold, self.system + other.system
        )

    @property
    def precision(self) -> float | None:
        return percent(self.correct, self.system)

    @property
    def recall(self) -> float | None:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float | None:
        """The same as accuracy, when both sides have the same words."""
        return percent(2 * self.correct, self.gold + self.system)


@dataclass(frozen=True)
class Marks:
    """One metric word by word: which gold words are right, and which words of each side count."""

    correct: Flags
    gold: Flags
    system: Flags
    eligible: Flags
    """The gold words that count if they are annotated."""

    @property
    def score(self) -> Score:
        return Score(
            *(int(np.count_nonzero(flags)) for flags in (self.correct, self.gold, self.system))
        )


def main_label(label: str) -> str:
    return label.partition(":")[0]


@lru_cache(1 << 14)
def _universal_features(feats: str) -> tuple[str, ...]:
    items = feats.split("|")
    return tuple(sorted(item for item in items if item.partition("=")[0] in _UNIVERSAL_FEATURES))


def _has_relation(side: Side, relations: frozenset[str]) -> Flags:
    return side.described("deprel", lambda label: main_label(label) in relations)


def _punctuation(pairing: Pairing) -> tuple[Flags, Flags]:
    """By the tag `PUNCT` where the gold trees use it, or else by Unicode, as in CoNLL-X."""

    def by_tag(side: Side) -> Flags:
        return side.described("upos", lambda tag: tag == "PUNCT")

    def by_form(side: Side) -> Flags:
        def is_mark(form: str) -> bool:
            return all(unicodedata.category(character)[0] == "P" for character in form)

        return side.described("form", is_mark)

    find = by_tag if by_tag(pairing.gold).any() else by_form
    return find(pairing.gold), find(pairing.system)


def _same_function_words(pairing: Pairing, right: Flags) -> Flags:
    """Whether both words have the same function words under them, each of them `right`."""

    def count(side: Side, chosen: Flags | bool) -> Integers:
        size = side.treebank.word_count
        parents = side.treebank.governors[_has_relation(side, _FUNCTION_RELATIONS) & chosen]
        return np.bincount(parents, minlength=size)[:size]

    shared = count(pairing.gold, right)
    gold, system = count(pairing.gold, True), count(pairing.system, True)[pairing.partners]
    same: Flags = (shared == gold) & (shared == system)
    return same


def _annotated(gold: Side) -> dict[str, Flags | bool]:
    """The words that have each kind of annotation. A tagged word may rightly lack features."""
    has: dict[str, Flags | bool] = {
        name: gold.coded(name)[0] != UNKNOWN for name in ("lemma", "upos", "xpos", "feats")
    }
    tagged = has["upos"] | has["xpos"] | has["feats"]
    has_features = any(map(_universal_features, gold.coded("feats")[1]))
    return has | {"feats": tagged & has_features, "tags": tagged}


def mark_words(
    pairing: Pairing, *, punctuation: bool, full_labels: bool, official: bool
) -> dict[str, Marks]:
    """The `official` rules also score the tags and lemmas that the gold words lack."""
    gold, system = pairing.gold, pairing.system
    counts, stray_counts = (
        [np.ones(side.treebank.word_count, bool) for side in (gold, system)]
        if punctuation
        else [~flags for flags in _punctuation(pairing)]
    )

    is_content = [_has_relation(side, _CONTENT_RELATIONS) for side in (gold, system)]

    def marks(correct: Flags, annotated: Flags | bool = True, content: bool = False) -> Marks:
        ours = counts & annotated
        theirs = pairing.on_system_side(ours, stray_counts if ours.any() else False)
        if content:
            ours, theirs = ours & is_content[0], theirs & is_content[1]
        return Marks(correct & ours, ours, theirs, counts)

    upos, xpos = pairing.agree("upos"), pairing.agree("xpos")
    feats = pairing.agree("feats", _universal_features)
    any_lemma = gold.treebank.column("lemma").is_null().to_numpy()
    lemma = pairing.agree("lemma") | (pairing.paired & any_lemma)
    full_label = pairing.agree("deprel")
    arc = pairing.same_head & (full_label if full_labels else pairing.agree("deprel", main_label))
    tagged_arc = arc & upos & feats
    has_head, has_label = gold.treebank.heads != UNKNOWN, gold.coded("deprel")[0] != UNKNOWN
    has_arc = has_head & has_label
    has = defaultdict[str, Flags | bool](lambda: True, {} if official else _annotated(gold))
    return {
        "UPOS": marks(upos, has["upos"]),
        "XPOS": marks(xpos, has["xpos"]),
        "UFeats": marks(feats, has["feats"]),
        "AllTags": marks(upos & xpos & feats, has["tags"]),
        "Lemmas": marks(lemma, has["lemma"]),
        "UAS": marks(pairing.same_head, has_head),
        "LAS": marks(arc, has_arc),
        "LS": marks(full_label, has_label),
        "CLAS": marks(arc, has_arc, content=True),
        "MLAS": marks(
            tagged_arc & _same_function_words(pairing, tagged_arc),
            has_arc & has["upos"],
            content=True,
        ),
        "BLEX": marks(arc & lemma, has_arc & has["lemma"], content=True),
    }


def score_segmentation(pairing: Pairing) -> dict[str, Score]:
    tokens, sentences = [], []
    sides = pairing.gold, pairing.system
    for side, (starts, ends) in zip(sides, pairing.positions(), strict=True):
        first = side.treebank.starts
        tokens.append((starts[side.opens_token], ends[side.opens_token]))
        sentences.append((starts[first], ends[first + side.treebank.lengths - 1]))
    words = Score(int(pairing.paired.sum()), *(side.treebank.word_count for side in sides))
    return {"Tokens": _same_spans(*tokens), "Sentences": _same_spans(*sentences), "Words": words}


def _same_spans(gold: tuple[Integers, Integers], system: tuple[Integers, Integers]) -> Score:
    nearest = np.searchsorted(system[0], gold[0], side="right") - 1
    same = (system[0][nearest] == gold[0]) & (system[1][nearest] == gold[1])
    return Score(int(same.sum()), len(gold[0]), len(system[0]))
