"""`suggest`: the sentences from whose trees a parser would learn most."""

import heapq
import math
from collections.abc import Sequence
from typing import Unpack

import numpy as np

from depboot._native import Corpus
from depboot.annotation.annotated import Annotated
from depboot.annotation.candidates import draw, placed
from depboot.annotation.corrections import sealed
from depboot.annotation.words import keys_of, numbered
from depboot.columns import blocks_of
from depboot.errors import DepbootError
from depboot.files.stream import name_of
from depboot.io import RawSource, Trees, as_treebank, listed, read_raw
from depboot.io.inputs import Input, gather
from depboot.model import Model, load
from depboot.model.confidence import Floats
from depboot.model.core import with_confidence
from depboot.options.annotating import DOUBTFUL, Suggesting
from depboot.options.declare import takes
from depboot.options.reading import Keeping, RawReading, Running, Seeding, runner_of
from depboot.options.training import PathLike
from depboot.treebank import Treebank, series
from depboot.treebank.series import Integers

_CANDIDATES = 50_000
_OVERHEAD = 2
"""Taking up a sentence costs an annotator as much as this many words."""
_SCRAPS = 10
"""With fewer words of a budget left, no worse sentence is sought just to fill it."""
_PARSED_AT_ONCE = 50_000


class _Options(Suggesting, Keeping, RawReading, Seeding, Running): ...


@takes
def suggest(
    model: Model | PathLike,
    source: RawSource | Sequence[RawSource],
    n: int | None = None,
    *,
    exclude: Trees | Sequence[Trees] = (),
    **options: Unpack[_Options],
) -> Treebank:
    """The sentences most worth annotating, best first: doubtful, and unlike each other.

    They come parsed, with `Conf` in MISC and `Doubtful=Yes` where that is low. Their comments say
    where they are from.

    Args:
        source: Treebanks, and files or folders of text.
        n: At most so many sentences.
        exclude: Treebanks whose sentences are annotated already, as are those the model learned.
    """
    budget, shortest, longest = options["words"], options["min_length"], options["max_length"]
    if n is None and budget is None:
        raise DepbootError("Say how much to suggest: -n for sentences, or --words for words.")
    if n is not None and n < 1:
        raise DepbootError(f"Ask for at least 1 sentence, not {n}.")
    if shortest > (longest := min(longest, budget or longest)):
        limit = "--words" if longest == budget else "--max-length"
        raise DepbootError(f"--min-length is {shortest}, but {limit} only {longest}.")
    runner, keep = runner_of(options), options["keep"]
    model = model if isinstance(model, Model) else load(model)
    kept, sources = [keep] if isinstance(keep, str) else list(keep), listed(source)
    done = Annotated.of(list(map(as_treebank, listed(exclude))), model.learned)
    files = {name_of(one.location): one.name for one in gather(sources) if isinstance(one, Input)}
    with runner.listener.task("Reading the text") as progress:
        blocks = read_raw(
            *(sources, options, model.segmenter),
            threads=runner.threads,
            progress=progress,
            annotated=True,
            apart=True,
        )
        most = max(_CANDIDATES, 2 * (n or 0), (budget or 0) // 4)
        candidates = draw(
            placed(blocks, files), done, range(shortest, longest + 1), most, options["seed"]
        )
    pool = candidates.trees
    if not len(pool):
        raise DepbootError(
            f"There is nothing to suggest: the input holds no sentence of {shortest} to {longest} "
            "words that is not annotated already."
        )
    if len(pool) < (n or math.inf) and pool.word_count < (budget or math.inf):
        runner.listener.note(f"The input holds only {len(pool):,} new sentences.")
    corpus, doubts = model.input_from(pool, kept), []
    with runner.listener.task("Parsing") as progress:
        for block in blocks_of(corpus, _PARSED_AT_ONCE):
            doubts.append(1 - model.probabilities(model.analyse(block, runner, scored=True)))
            progress(sum(map(len, doubts)) / corpus.word_count)
    best = choose(corpus, np.concatenate(doubts), n, budget, done.known)
    chosen = candidates.select(np.array(best)).credited(done.ids)
    analysed = model.analyse(model.input_from(chosen, kept), runner, scored=True)
    confidence = model.probabilities(analysed).round(2)
    marks = series.decode((confidence < DOUBTFUL).astype(np.uint32), [None, "Yes"])
    parsed = with_confidence(chosen.with_analysis(analysed), confidence)
    return sealed(parsed.with_misc("Doubtful", marks))


def choose(
    corpus: Corpus,
    doubts: Floats,
    count: int | None,
    budget: int | None = None,
    known: Corpus | None = None,
) -> list[int]:
    """Sentences by the doubt that they settle for each word of work, after those chosen before.

    Doubt about a common word counts for more. A word settles less for each time that it is `known`
    or chosen, and nothing after the same neighbour again.
    """
    size = corpus.word_count
    words = keys_of(Corpus.concat([corpus.keep(()), known]) if known else corpus)
    pairs = numbered(words, np.roll(words, 1))
    # Without this, lists of names and scraps of other languages would win.
    stakes = doubts * np.log1p(np.bincount(words[:size]))[words[:size]]
    word_uses, pair_is_new = np.zeros(len(words)), np.ones(len(pairs), bool)
    lengths = corpus.lengths().astype(np.int64)
    ends = np.cumsum(lengths)

    def settle(rows: slice) -> None:
        np.add.at(word_uses, words[rows], 1)
        pair_is_new[pairs[rows]] = False

    def worths(rows: slice, lengths: Integers) -> list[float]:
        settled = stakes[rows] * pair_is_new[pairs[rows]] / (1 + word_uses[words[rows]])
        return list(np.add.reduceat(settled, np.cumsum(lengths) - lengths) / (lengths + _OVERHEAD))

    settle(slice(size, None))
    # Worth only falls, so a sentence that still leads once brought up to date is the best.
    queue = [(-worth, sentence) for sentence, worth in enumerate(worths(slice(size), lengths))]
    heapq.heapify(queue)
    chosen: list[int] = []
    left = budget or size
    while queue and len(chosen) != count:
        sentence = heapq.heappop(queue)[1]
        rows = slice(ends[sentence] - lengths[sentence], ends[sentence])
        current = (-worths(rows, lengths[[sentence]])[0], sentence)
        if queue and current > queue[0]:
            heapq.heappush(queue, current)
        elif lengths[sentence] <= left:
            chosen.append(sentence)
            left -= lengths[sentence]
            settle(rows)
        elif chosen and left < _SCRAPS:
            break
    return chosen
