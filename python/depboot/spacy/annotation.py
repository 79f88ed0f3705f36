"""A parse of words, written onto spaCy's tokens in spaCy's conventions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from spacy import parts_of_speech
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, ORTH, POS, TAG
from spacy.tokens import Doc

from depboot._native import UNKNOWN
from depboot.model.confidence import Floats
from depboot.spacy import extensions
from depboot.spacy.tokens import Tokens
from depboot.treebank import Treebank, series
from depboot.treebank.series import Integers

_LISTED = ("lemma", "upos", "xpos", "feats", "deprel")


def annotate(docs: Sequence[Doc], tokens: Tokens, parsed: Treebank, confidence: Floats) -> None:
    vocab, is_word = docs[0].vocab, tokens.counts > 0
    chosen = _nearest_the_root(tokens, parsed)
    governors = np.append(tokens.owners, -1)[parsed.governors]
    heads = _heads_of_gaps(tokens)
    heads[is_word] = np.where(governors < 0, tokens.owners, governors)[chosen]

    def column(name: str, number: Callable[[str], int]) -> Integers:
        codes, values = parsed.coded(name)
        distinct, places = np.unique(codes[chosen], return_inverse=True)
        numbers = [0 if code == UNKNOWN else number(values[code]) for code in distinct.tolist()]
        return np.array(numbers, np.uint64)[places]

    add, given = vocab.strings.add, tokens.given
    coarse = column("upos", lambda tag: parts_of_speech.IDS.get(tag, 0))
    feats = column("feats", lambda feats: vocab.morphology.add(_features(feats)))
    no_features = np.uint64(vocab.morphology.add(""))
    # For each attribute: the words' values, and what spaCy's own pipelines give white space.
    columns = {
        DEP: (column("deprel", lambda name: add("ROOT" if name == "root" else name)), add("dep")),
        POS: (_or(coarse, given[POS][is_word]), parts_of_speech.SPACE),
        TAG: (_or(column("xpos", add), column("upos", add)), add("_SP")),
        LEMMA: (_or(column("lemma", add), given[LEMMA][is_word]), given[ORTH]),
        MORPH: (_or(feats, no_features), no_features),
    }
    table = np.empty((1 + len(columns), len(heads)), np.uint64)
    table[0] = (heads - np.arange(len(heads))).view(np.uint64)
    for row, (of_words, of_gaps) in zip(table[1:], columns.values(), strict=True):
        row[:], row[is_word] = of_gaps, of_words

    # A number for white space too, as spaCy's matchers cannot compare `None`.
    sure = np.ones(len(heads))
    sure[is_word] = confidence[chosen].round(4)
    attributes, offsets, values = [HEAD, *columns], tokens.offsets.tolist(), sure.tolist()
    for doc, (a, b) in zip(docs, pairwise(tokens.bounds.tolist()), strict=True):
        doc.from_array(attributes, table[:, a:b].T)
        extensions.set_confidence(doc, offsets[a:b], values[a:b])
    _describe_words(tokens, parsed, confidence, governors)


def _or(numbers: Integers, otherwise: Integers | np.uint64) -> Integers:
    return np.where(numbers, numbers, otherwise)


def _nearest_the_root(tokens: Tokens, parsed: Treebank) -> Integers:
    """The word that stands for each token. With any other, its arc could close a cycle."""
    if not (shared := np.flatnonzero(tokens.counts[tokens.owners] > 1)).size:
        return np.arange(parsed.word_count)
    depths, above = np.zeros(parsed.word_count, np.int64), parsed.governors[shared]
    while len(shared := shared[above < parsed.word_count]):
        depths[shared] += 1
        above = parsed.governors[above[above < parsed.word_count]]
    return np.asarray(np.lexsort((depths, tokens.owners))[tokens.firsts[tokens.counts > 0]])


def _heads_of_gaps(tokens: Tokens) -> Integers:
    """White space hangs on the word before it in its sentence, or else on the first."""
    rows, is_word = np.arange(len(tokens.counts)), tokens.counts > 0
    openings = np.flatnonzero(np.diff(tokens.sentences, prepend=-1))
    before = np.maximum.accumulate(np.where(is_word, rows, -1))
    first_words = np.minimum.reduceat(np.where(is_word, rows, len(rows)), openings)
    firsts = np.where(first_words < len(rows), first_words, openings)[tokens.sentences]
    return np.where(before > firsts, before, firsts)


def _features(feats: str) -> str:
    """spaCy takes only `Name=Value`, and older treebanks have bare values too."""
    values = defaultdict(list)
    for item in filter(None, feats.split("|")):
        name, _, value = item.partition("=")
        values[name].append(value.replace("=", ":") or "Yes")
    return "|".join(f"{name}={','.join(some)}" for name, some in values.items())


def _describe_words(
    tokens: Tokens, parsed: Treebank, confidence: Floats, governors: Integers
) -> None:
    """Completes `token._.words`."""
    listed = list(tokens.listed)
    rows = series.ranges(tokens.firsts[listed], tokens.counts[listed])
    columns: dict[str, list[object]] = {
        "head": np.where(governors < 0, 0, governors - tokens.owners)[rows].tolist(),
        "confidence": confidence[rows].round(4).tolist(),
    }
    for name in _LISTED if listed else ():
        codes, values = parsed.coded(name)
        columns[name] = [None if code == UNKNOWN else values[code] for code in codes[rows].tolist()]
    words = (word for words in tokens.listed.values() for word in words)
    for word, values_of_word in zip(words, zip(*columns.values(), strict=True), strict=True):
        word.update(zip(columns, values_of_word, strict=True))
