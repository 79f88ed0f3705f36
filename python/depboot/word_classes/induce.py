"""From raw text to classes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from depboot import limits
from depboot._native import Job, WordClasses, WordCounts
from depboot.class_options import Context, LdaOptions, Method, checked_sizes, require_range
from depboot.errors import DepbootError
from depboot.formats import Format
from depboot.io import RawSource, read_raw
from depboot.progress import Runner
from depboot.treebank import Treebank
from depboot.word_classes.contexts import documents
from depboot.word_classes.core import Classes
from depboot.word_classes.lda import topics

if TYPE_CHECKING:
    from depboot.model import Model

_LDA_WORDS = 10_000_000


def classes(
    raw: RawSource | Iterable[RawSource],
    *,
    method: Method = "exchange",
    size: int | Sequence[int] | None = None,
    min_count: int = 1,
    vocabulary: int = 120_000,
    max_words: int | None = None,
    context: Context | None = None,
    model: "Model | None" = None,
    iterations: int = 1000,
    alpha: float = 0.1,
    beta: float = 0.1,
    best: int = 1,
    backoff: int = 0,
    stop_words: int = 0,
    min_confidence: float = 0.0,
    seed: int = 0,
    tokenized: bool = False,
    presegmented: bool = False,
    text_column: str = "text",
    format: Format | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    runner: Runner | None = None,
) -> Classes:
    """Sorts the words of raw text into classes.

    Args:
        raw: Files, folders or treebanks; `depboot.read` describes the options for reading them.
        method: `exchange` clustering, `brown` clustering, or `lda`.
        size: How many classes: 100, or for `exchange` 48, 192 and 512 (up to four sizes).
        min_count: Rarer words get no class, and LDA does not use them as contexts.
        vocabulary: At most this many words get a class, the commonest.
        max_words: Read only so many words. LDA stops at 10 million unless told.
        context: For LDA: `neighbours`, `governors` (the default with a model), or `wide`, which
            adds grandparents and children to governors.
        model: Splits running text, and tags and parses for LDA. Without one, LDA takes tags and
            trees from the input.
        iterations: For LDA: sweeps of the sampler.
        alpha: For LDA: the prior count of each topic for a word.
        beta: For LDA: the prior count of each context in a topic.
        best: For LDA: give each word its best 1 or 2 topics.
        backoff: For LDA: words rarer than this are replaced by their tags.
        stop_words: For LDA: this many of the commonest words are not used as contexts.
        min_confidence: For LDA: less probable arcs are not used.
        seed: For LDA; the other methods draw no random numbers.
    """
    runner = runner or Runner(threads)
    sizes = checked_sizes(method, size)
    require_range("min_count", min_count, 1, 10**9)
    require_range("seed", seed, 0, 2**63)
    require_range("vocabulary", vocabulary, 1, 10**9)
    if max_words is not None:
        require_range("max_words", max_words, 1, 10**15)
    default_context: Context = "governors" if model and method == "lda" else "neighbours"
    options = LdaOptions(
        context or default_context,
        iterations,
        alpha,
        beta,
        best,
        backoff,
        stop_words,
        min_confidence,
    )
    if method != "lda":
        options.require_defaults()
    needs_analysis = options.context != "neighbours" or options.backoff > 0
    segment = None
    if model:
        segment = partial(model.segment, presegmented=presegmented, threads=runner.threads)

    with runner.listener.task("Reading the text") as progress:
        blocks = read_raw(
            raw,
            tokenized=tokenized,
            presegmented=presegmented,
            segment=segment,
            text_column=text_column,
            encoding=encoding,
            format=format,
            progress=progress,
            annotated=needs_analysis and (model is None or model.given_tags),
        )
        blocks = _first(blocks, max_words or (_LDA_WORDS if method == "lda" else None), runner)
        if method == "lda":
            if model and needs_analysis:
                blocks = _parsed(blocks, model, options.min_confidence > 0, runner)
            data = documents(blocks, options, min_count)
        else:
            counts = WordCounts()
            for block in blocks:
                counts.add(Job(runner.threads), block.to_corpus(()))

    if method == "lda":
        return topics(data, options, sizes[0], vocabulary, seed, runner)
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
    blocks: Iterator[Treebank], model: "Model", confidence: bool, runner: Runner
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
