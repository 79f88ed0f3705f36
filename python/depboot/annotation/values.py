"""Labels, tags, lemmas and features that do not go with the rest of a word's annotation."""

import os
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from depboot.annotation.expectation import surprises
from depboot.annotation.words import Numbers, Words, findings, numbered
from depboot.scoring.confusions import features
from depboot.scoring.pairing import Flags, Numbering
from depboot.treebank.series import pl

_MOST_FEATURES = 100
"""Each takes a pass over the treebank, so only the commonest are checked."""


def _check(
    kind: str,
    column: str,
    values: Numbers,
    checked: Flags,
    contexts: Mapping[str, list[Numbers]],
    propose: Callable[[int, int], str | None],
) -> "pl.DataFrame":
    """`propose` gives a word's field with another value, or `None` if it cannot have that."""
    rows = np.flatnonzero(checked)
    # A context is named after its first key, whose column the treebank may lack.
    among = {name: [key[rows] for key in keys] for name, keys in contexts.items() if keys[0].any()}
    proposals = (
        (found, propose(rows[found.word], found.expected))
        for found in surprises(values[rows], among)
    )
    kept = [(found, text) for found, text in proposals if text is not None]
    return findings(
        kind,
        column,
        rows[[found.word for found, _ in kept]],
        np.array([found.odds for found, _ in kept]),
        proposed=[text for _, text in kept],
        reasons=[found.reason for found, _ in kept],
    )


def _whole_field(
    kind: str, words: Words, column: str, contexts: Mapping[str, list[Numbers]]
) -> "pl.DataFrame":
    values, names = words.described(column, str)
    checked = (values > 0) & (words.attached | (column != "deprel"))
    return _check(kind, column, values, checked, contexts, lambda _, value: names[value])


def doubtful_labels(words: Words) -> Iterator["pl.DataFrame"]:
    tags, side, heads = words.tags, np.sign(words.offsets) + 1, words.of_head(words.tags)
    is_root = (side == 1).astype(np.int64)
    near = np.clip(words.offsets, -3, 3) + 3
    contexts = {
        "this tag": [tags, is_root],
        "this form and tag": [words.keys, tags, is_root],
        "this tag and head's tag": [tags, heads, side],
        "this tag and head's tag, as far apart": [tags, heads, near],
        "these features and head's tag": [tags, words["feats"], heads],
        "this form and head's tag": [words.keys, heads, side],
        "this tag and head": [tags, words.of_head(words.keys), side],
        "this tag and first dependent's label": [tags, heads, words.of_dependent(words["deprel"])],
        "this tag and first dependent": [tags, heads, words.of_dependent(words.keys + 1)],
    }
    yield _whole_field("label", words, "deprel", contexts)


def doubtful_tags(words: Words) -> Iterator["pl.DataFrame"]:
    labels, capital = words["deprel"], words.described("form", lambda form: str(form.islower()))[0]
    for column, twin in (("upos", "xpos"), ("xpos", "upos")):
        tags = words[column]
        contexts = {
            "this form": [words.keys],
            "this lemma": [words["lemma"]],
            "this form and label": [words.keys, labels],
            "this label": [labels],
            "this label and head's tag": [labels, words.of_head(tags), np.sign(words.offsets) + 1],
            "this label and ending": [labels, words.ending(2), capital],
            f"this {twin.upper()}": [words[twin]],
            "these features": [words["feats"], words[twin]],
            "these tags on either side": [words.of_neighbour(tags, step) for step in (-1, 1)],
        }
        yield _whole_field("tag", words, column, contexts)


def doubtful_features(words: Words) -> Iterator["pl.DataFrame"]:
    bundles, texts = words.described("feats", str)
    parsed, treebank = [features(text) for text in texts], words.treebank
    uses: dict[str, int] = {}
    for bundle, count in zip(parsed, np.bincount(bundles).tolist(), strict=False):
        uses |= {name: uses.get(name, 0) + count for name in bundle}
    # A sentence without any features has not been given them yet.
    begun = np.repeat(np.logical_or.reduceat(bundles > 0, treebank.starts), treebank.lengths)
    tags, labels = words.tags, words["deprel"]
    fixed = {
        "this tag": [tags],
        "this form and tag": [words.keys, tags],
        "this lemma and tag": [words["lemma"], tags],
        "this tag and last letter": [words.ending(1), tags],
        "this tag and ending": [words.ending(3), tags],
        "this XPOS": [words["xpos"], tags],
    }

    def check(name: str) -> "pl.DataFrame":
        items, rests = Numbering({"": 0}), Numbering()
        values = np.array([items[bundle.get(name, "")] for bundle in parsed])[bundles]
        rest = [rests[frozenset(bundle.values()) - {bundle.get(name)}] for bundle in parsed]
        contexts = fixed | {
            "this tag and these other features": [np.array(rest)[bundles], tags],
            f"this label and the head's {name}": [labels, tags, words.of_head(values)],
            f"a dependent's {name}": [tags, words.of_dependent(values)],
        }
        named = list(map(str, items))

        def propose(row: int, value: int) -> str:
            return with_feature(texts[bundles[row]], name, named[value])

        checked = begun & np.isin(tags, tags[values > 0])
        return _check("feature", "feats", values, checked, contexts, propose)

    yield from map(check, sorted(uses, key=lambda name: -uses[name])[:_MOST_FEATURES])


def with_feature(feats: str, name: str, item: str) -> str:
    """With `item`, which may be empty, in place of the feature `name`. Sorted ones stay sorted."""
    old = features(feats)
    items = [text for text in (old | {name: item}).values() if text]
    was_sorted = list(old) == sorted(old, key=str.lower)
    by_name = sorted(items, key=lambda text: text.partition("=")[0].lower())
    return "|".join(by_name if was_sorted else items) or "_"


def doubtful_lemmas(words: Words) -> Iterator["pl.DataFrame"]:
    """The value of a word is the way from its form to its lemma."""
    (forms, form_texts), (lemmas, lemma_texts) = (
        words.described(n, str) for n in ("form", "lemma")
    )
    _, firsts, pairs = np.unique(numbered(forms, lemmas), return_index=True, return_inverse=True)
    numbers: dict[tuple[bool, str, str], int] = {}
    ways = [
        numbers.setdefault(_way(form_texts[forms[row]], lemma_texts[lemmas[row]]), len(numbers))
        for row in firsts.tolist()
    ]
    listed, tags, feats = list(numbers), words.tags, words["feats"]

    def propose(row: int, value: int) -> str | None:
        (lower, cut, added), form = listed[value], form_texts[forms[row]]
        form = form.lower() if lower else form
        lemma = form.removesuffix(cut) + added
        return lemma if form.endswith(cut) and lemma not in ("", lemma_texts[lemmas[row]]) else None

    contexts = {
        "this tag": [tags],
        "this form and tag": [words.keys, tags],
        "this form, tag and features": [forms, tags, feats],
        "this tag and last letter": [tags, feats, words.ending(1)],
        "this tag and two last letters": [tags, feats, words.ending(2)],
        "this tag and three last letters": [tags, words.ending(3)],
    }
    found = _check("lemma", "lemma", np.array(ways)[pairs], lemmas > 0, contexts, propose)
    # A lemma that other forms have too is seldom a slip.
    shared = np.bincount(lemmas[np.unique(numbered(words.keys, lemmas), return_index=True)[1]]) > 1
    yield found.with_columns(pl.col("odds") * np.where(shared[lemmas[found["row"]]], 0.2, 1))


def _way(form: str, lemma: str) -> tuple[bool, str, str]:
    """Whether to lower the form's case, what to cut from its end, and what to add."""
    lower = lemma == lemma.lower()
    form = form.lower() if lower else form
    kept = len(os.path.commonprefix([form, lemma]))  # noqa: RUF071
    return lower, form[kept:], lemma[kept:]
