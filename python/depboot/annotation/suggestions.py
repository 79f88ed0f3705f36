"""`suggest`: the sentences from whose trees a parser would learn most."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from depboot._native import Corpus, word_keys
from depboot.columns import blocks_of
from depboot.errors import DepbootError
from depboot.io import RawSource, Trees, as_treebank, listed, read_raw
from depboot.model import Model, load
from depboot.model.confidence import Floats
from depboot.model.core import with_confidence
from depboot.options.annotating import DOUBTFUL
from depboot.options.declare import takes
from depboot.options.reading import Keeping, RawReading, Running, Seeding, runner_of
from depboot.options.training import PathLike
from depboot.treebank import Treebank, series

_LONGEST_SENTENCE = 100
"""Anything longer is nearly always a fault of segmentation."""
_CANDIDATES = 50_000
_OVERHEAD = 5
"""Taking up a sentence costs an annotator as much as this many words."""
_PARSED_AT_ONCE = 50_000


class _Options(Keeping, RawReading, Seeding, Running): ...


@takes
def suggest(
    model: Model | PathLike,
    source: RawSource,
    n: int,
    *,
    exclude: Trees | Sequence[Trees] = (),
    **options: Unpack[_Options],
) -> Treebank:
    """The `n` sentences most worth annotating, best first: doubtful, and unlike each other.

    They come parsed, with `Conf` in MISC and `Doubtful=Yes` where that is low.

    Args:
        source: A treebank, or a file or folder of text.
        exclude: Treebanks whose sentences are annotated already.
    """
    if n < 1:
        raise DepbootError(f"Ask for at least 1 sentence, not {n}.")
    runner, keep = runner_of(options), options["keep"]
    model = model if isinstance(model, Model) else load(model)
    kept = [keep] if isinstance(keep, str) else list(keep)
    with runner.listener.task("Reading the text") as progress:
        blocks = read_raw(
            source,
            options,
            model.segmenter,
            threads=runner.threads,
            progress=progress,
            annotated=True,
        )
        done = map(as_treebank, listed(exclude))
        candidates = _draw(blocks, done, max(_CANDIDATES, 2 * n), options["seed"])
    if not len(candidates):
        raise DepbootError(
            "There is nothing to suggest: the input holds no new sentence of up to "
            f"{_LONGEST_SENTENCE} words."
        )
    if len(candidates) < n:
        runner.listener.note(f"The input holds only {len(candidates):,} new sentences.")
    corpus, doubts = model.input_from(candidates, kept), []
    with runner.listener.task("Parsing") as progress:
        for block in blocks_of(corpus, _PARSED_AT_ONCE):
            doubts.append(1 - model.probabilities(model.analyse(block, runner, scored=True)))
            progress(sum(map(len, doubts)) / corpus.word_count)
    chosen = candidates.select(choose(corpus, np.concatenate(doubts), n))
    names = [line for lines in chosen.comments for line in lines if line.startswith("# sent_id")]
    if len(set(names)) < len(names):
        # Each file of a folder numbers its sentences from 1.
        chosen = chosen.numbered_from(1)
    analysed = model.analyse(model.input_from(chosen, kept), runner, scored=True)
    confidence = model.probabilities(analysed)
    marks = series.decode((confidence < DOUBTFUL).astype(np.uint32), [None, "Yes"])
    return with_confidence(chosen.with_analysis(analysed), confidence).with_misc("Doubtful", marks)


def _draw(blocks: Iterable[Treebank], done: Iterable[Treebank], most: int, seed: int) -> Treebank:
    """Up to `most` different new sentences: those with the smallest hashes, in their order."""
    salt = np.uint64(np.random.default_rng(seed).integers(2**63))
    old = Corpus.concat([treebank.to_corpus(()) for treebank in done]).fingerprints()
    drawn, prints = Treebank.from_words([]), np.empty(0, np.uint64)
    for block in blocks:
        prints = np.concatenate([prints, block.to_corpus(()).fingerprints()])
        drawn = Treebank.concat([drawn, block])
        fit = np.flatnonzero((drawn.lengths <= _LONGEST_SENTENCE) & ~np.isin(prints, old))
        firsts = np.unique(prints[fit] ^ salt, return_index=True)[1]
        rows = np.sort(fit[firsts[:most]])
        drawn, prints = drawn.select(rows), prints[rows]
    return drawn


def choose(corpus: Corpus, doubts: Floats, count: int) -> list[int]:
    """Sentences by the doubt that they settle for each word of work, after those chosen before.

    Doubt about a common word counts for more. A word settles less each time it is chosen, and
    nothing after the same neighbour again.
    """
    codes, forms = corpus.column("form")
    words = _numbered(np.array(word_keys(forms), object))[codes]
    pairs = _numbered(words * len(forms) + np.roll(words, 1))
    # Without this, lists of names and scraps of other languages would win.
    stakes = doubts * np.log1p(np.bincount(words))[words]
    word_uses, pair_is_new = np.zeros(len(forms)), np.ones(len(pairs), bool)
    ends = np.cumsum(corpus.lengths()).tolist()
    spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def worth(sentence: int) -> float:
        rows = spans[sentence]
        settled = stakes[rows] * pair_is_new[pairs[rows]] / np.sqrt(1 + word_uses[words[rows]])
        return float(settled.sum()) / (len(settled) + _OVERHEAD)

    # Worth only falls, so a sentence that still leads once brought up to date is the best.
    queue = [(-worth(sentence), sentence) for sentence in range(len(spans))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        sentence = heapq.heappop(queue)[1]
        current = (-worth(sentence), sentence)
        if queue and current > queue[0]:
            heapq.heappush(queue, current)
            continue
        chosen.append(sentence)
        word_uses[words[spans[sentence]]] += 1
        pair_is_new[pairs[spans[sentence]]] = False
    return chosen


def _numbered(values: NDArray[np.generic]) -> NDArray[np.intp]:
    return np.unique(values, return_inverse=True)[1]
