"""Related treebanks: read, kept apart from what is scored, and given the user's labels."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypedDict

import numpy as np

from depboot._native import UNKNOWN, Corpus
from depboot.columns import TAGS, first_words
from depboot.errors import DepbootError
from depboot.io import Trees
from depboot.model.core import Described
from depboot.progress import Listener
from depboot.training.labels import first_part
from depboot.training.release import unpacked
from depboot.training.split import Split, describe, fingerprints, with_trees
from depboot.treebank import Treebank, series

_MOST_WORDS = 400_000
"""Of all related treebanks together. No parser studies more."""

Tag: TypeAlias = tuple[str, str, str]


class RelatedFigures(TypedDict):
    sources: list[Described]
    left_out: int
    """Sentences that are also in the user's treebank, dev or test."""
    words: int


@dataclass(frozen=True)
class Related:
    trees: Corpus
    """In random order."""
    figures: RelatedFigures

    @staticmethod
    def of(treebanks: Sequence[Treebank], split: Split, seed: int) -> "Related":
        # Any tree of the user's may be held out, so none may come back this way.
        own = np.concatenate(
            [fingerprints(one) for one in (split.whole, split.dev, split.test) if one]
        )
        random, parts, left_out = np.random.default_rng(seed), [], 0
        for treebank in treebanks:
            is_new = ~np.isin(fingerprints(treebank), own)
            if not is_new.any():
                raise DepbootError(
                    f"All sentences of {treebank.source} are in your own train, dev or test set. "
                    "--related takes other sentences, from another language, domain or scheme."
                )
            order = random.permutation(np.flatnonzero(is_new))
            parts.append(first_words(treebank.to_corpus(), _MOST_WORDS // len(treebanks), order))
            left_out += int((~is_new).sum())
        trees = Corpus.concat(parts)
        trees = trees.select(random.permutation(len(trees)).tolist())
        sources = list(map(describe, treebanks))
        return Related(
            converted(trees, split.whole.to_corpus()),
            RelatedFigures(sources=sources, left_out=left_out, words=trees.word_count),
        )

    @property
    def notes(self) -> list[str]:
        count = self.figures["left_out"]
        return [f"Left out {count:,} related sentences that your trees have too."] if count else []


def related_treebanks(related: Trees | Sequence[Trees], listener: Listener) -> list[Treebank]:
    given = [related] if isinstance(related, Treebank | str | os.PathLike) else related
    return [with_trees(unpacked(trees, listener)[0]) for trees in given]


def converted(trees: Corpus, gold: Corpus) -> Corpus:
    """With the nearest of the labels and tags that `gold` uses, and blanks where none is near."""
    return _with_tags_of(gold, _with_labels_of(gold, trees))


def _with_labels_of(gold: Corpus, trees: Corpus) -> Corpus:
    """The same label, or its first part, or the commonest with that first part."""
    codes, labels = gold.column("deprel")
    counts = np.bincount(codes[codes != UNKNOWN], minlength=len(labels))
    used = [code for code in np.argsort(counts, kind="stable").tolist() if counts[code]]
    nearest: dict[str, int] = {first_part(labels[code]): code for code in used} | {
        labels[c]: c for c in used
    }

    def number(label: str) -> int:
        return nearest.get(label, nearest.get(first_part(label), UNKNOWN))

    return trees.with_column(
        "deprel", series.per_word(trees.column("deprel"), number, UNKNOWN, np.uint32), labels
    )


def _distinct_tags(corpus: Corpus) -> tuple[Counter[Tag], list[int]]:
    """Each tag's count, and each word's place among them."""
    columns = [corpus.column(name) for name in TAGS]
    codes = np.stack([np.minimum(codes, len(values)) for codes, values in columns], axis=1)
    rows, places, counts = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    upos, xpos, feats = ([*values, ""] for _, values in columns)
    tags = ((upos[u], xpos[x], feats[f]) for u, x, f in rows.tolist())
    return Counter(dict(zip(tags, counts.tolist(), strict=True))), places.ravel().tolist()


def _with_tags_of(gold: Corpus, trees: Corpus) -> Corpus:
    """Of the tags with the same part of speech, the one with most features in common."""
    counts, rivals = _distinct_tags(gold)[0], defaultdict(list)
    for tag in counts:
        for part_of_speech in filter(None, {tag[0], tag[1]}):
            rivals[part_of_speech].append((tag, _attributes(tag), 0.2 * np.log(counts[tag])))

    def nearest(tag: Tag) -> Tag:
        theirs = _attributes(tag)

        def likeness(rival: tuple[Tag, dict[str, str], float]) -> float:
            _, ours, commonness = rival
            return commonness + sum(
                -0.1 if name not in theirs else 1 if theirs[name] == value else -1
                for name, value in ours.items()
            )

        among = rivals.get(tag[0]) or rivals.get(tag[1])
        return max(among, key=likeness)[0] if among else ("", "", "")

    tags, places = _distinct_tags(trees)
    for name, values in zip(TAGS, zip(*map(nearest, tags), strict=True), strict=True):
        codes, names = series.encode(series.strings([value or None for value in values]))
        trees = trees.with_column(name, codes[places], names)
    return trees


def _attributes(tag: Tag) -> dict[str, str]:
    features = (feature.partition("=") for feature in tag[2].split("|") if feature)
    # An XPOS counts only where it is the same, since most treebanks have their own.
    return {name: value for name, _, value in features} | {f"\t{tag[1]}": ""}
