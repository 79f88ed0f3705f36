"""From raw text to classes."""

from collections.abc import Iterable, Iterator
from typing import Unpack

import numpy as np

from depboot import limits
from depboot._native import WordClasses, WordCounts
from depboot.errors import DepbootError
from depboot.io import RawSource, read_raw
from depboot.model import Model
from depboot.options.classes import ClassOptions, checked_sizes, context_of
from depboot.options.declare import takes
from depboot.options.reading import Reading, Running, Skipping, runner_of
from depboot.progress import Runner
from depboot.treebank import Treebank
from depboot.word_classes.contexts import documents
from depboot.word_classes.core import Classes
from depboot.word_classes.lda import topics

_LDA_WORDS = 10_000_000


class _Options(ClassOptions, Reading, Skipping, Running): ...


@takes
def classes(
    raw: RawSource | Iterable[RawSource], *, model: Model | None = None, **options: Unpack[_Options]
) -> Classes:
    """Sorts the words of raw text into classes.

    Args:
        raw: Files, folders or treebanks.
        model: Splits running text, and tags and parses for LDA. Without one, LDA takes tags and
            trees from the input.
    """
    runner, method, min_count = runner_of(options), options["method"], options["min_count"]
    sizes, vocabulary = checked_sizes(options, parses=model is not None), options["vocabulary"]
    options["context"] = context_of(options, parses=model is not None)
    needs_analysis = options["context"] != "neighbours" or options["backoff"] > 0
    with runner.listener.task("Reading the text") as progress:
        blocks = read_raw(
            raw,
            options,
            model.segmenter if model else None,
            threads=runner.threads,
            progress=progress,
            annotated=needs_analysis and (model is None or model.given_tags),
        )
        limit = options["max_words"] or (_LDA_WORDS if method == "lda" else None)
        blocks = _first(blocks, limit, runner)
        if method == "lda":
            if model and needs_analysis:
                blocks = _parsed(blocks, model, options["min_confidence"] > 0, runner)
            data = documents(blocks, options, min_count)
        else:
            counts = WordCounts()
            for block in blocks:
                counts.add(runner.unseen_job(), block.to_corpus(()))

    if method == "lda":
        return topics(data, options, sizes[0], vocabulary, options["seed"], runner)
    words, frequencies = counts.words()
    with runner.job("Clustering") as job:
        if method == "brown":
            labels = counts.brown(job, sizes[0], min_count, vocabulary)
        else:
            found = WordClasses.exchange(
                job, counts, sizes=sizes, min_count=min_count, max_words=vocabulary
            )
            ids = found.lookup(words[: len(found)])[:, : len(sizes)]
            labels = [":".join(map(str, row)) for row in ids.tolist()]
    return Classes.ranked(method, zip(words, frequencies, labels, strict=False))


def _first(blocks: Iterator[Treebank], limit: int | None, runner: Runner) -> Iterator[Treebank]:
    """The sentences that begin within the first `limit` words."""
    words = 0
    for block in filter(len, blocks):
        wanted = len(block) if limit is None else int(np.searchsorted(block.starts, limit - words))
        if wanted < len(block):
            runner.listener.note(f"Using the first {limit:,} words; --max-words changes that.")
            if wanted:
                yield block[:wanted]
            return
        words += block.word_count
        yield block
    if not words:
        raise DepbootError("The raw text holds no words.")


def _parsed(
    blocks: Iterator[Treebank], model: Model, confidence: bool, runner: Runner
) -> Iterator[Treebank]:
    skipped, parsed = 0, 0
    for block in blocks:
        short = np.flatnonzero(block.lengths <= limits.SENTENCE_WORDS)
        skipped, parsed = skipped + len(block) - len(short), parsed + len(short)
        if len(short):
            yield model.parse(block.select(short), confidence=confidence, threads=runner.threads)
    message = f"Skipped {skipped:,} sentences of more than {limits.SENTENCE_WORDS:,} words."
    if not parsed:
        raise DepbootError(f"{message} None is left: split the text into sentences.")
    if skipped:
        runner.listener.note(message)
