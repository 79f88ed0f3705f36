"""From an order and its data to the result: many small ones at once, or a large one in pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from depboot.columns import TAGS
from depboot.serving import inputs, outputs
from depboot.serving.order import Order
from depboot.treebank import Treebank
from depboot.treebank.table import Column

_PIECE_SECONDS = 0.2
_MOST_PIECE_WORDS = 20_000


def results(order: Order, texts: Sequence[str], threads: int | None) -> list[str]:
    """For each text, what it would have got alone."""
    apart = [inputs.stands_apart(order, text) for text in texts]
    others = [text for text, alone in zip(texts, apart, strict=True) if not alone]
    shared = iter(_together(order, others, threads) if others else ())
    return [
        _together(order, [text], threads)[0] if alone else next(shared)
        for text, alone in zip(texts, apart, strict=True)
    ]


def _together(order: Order, texts: Sequence[str], threads: int | None) -> list[str]:
    treebank, counts = inputs.read(order, texts, threads)
    sentences = outputs.write(analysed(order, treebank, threads), order.output)
    found = []
    for first, end in pairwise(accumulate(counts, initial=0)):
        own = sentences[first:end]
        if first and order.output.name == "conllu" and order.input.name != "conllu":
            own = [
                sentence.replace(f"# sent_id = {first + at}\n", f"# sent_id = {at}\n", 1)
                for at, sentence in enumerate(own, 1)
            ]
        found.append(_opening(order, "".join(own)))
    return found


def pieces(order: Order, text: str, threads: int | None) -> Iterator[str]:
    """The result, worked out as it is asked for. Whatever is wrong with `text` is raised now."""
    treebank, _ = inputs.read(order, [text], threads)
    if order.parses and order.model.given_tags and len(treebank):
        order.model.input_from(treebank, "tags")
    words = min(int(order.model.parser.words_per_second * _PIECE_SECONDS), _MOST_PIECE_WORDS)
    cuts = np.flatnonzero(np.diff(treebank.starts // max(words, 1))) + 1

    def piece(sentences: Sequence[int]) -> str:
        done = analysed(order, treebank.select(sentences), threads)
        written = "".join(outputs.write(done, order.output))
        return written if sentences[0] else _opening(order, written)

    bounds = pairwise([0, *cuts.tolist(), len(treebank)])
    return (piece(range(first, end)) for first, end in bounds if end)


def analysed(order: Order, treebank: Treebank, threads: int | None) -> Treebank:
    """The tagger and the parser each fill their own columns, and leave the other's as they came."""
    if not (order.tags or order.parses) or not len(treebank):
        return treebank
    parsed = order.model.parse(
        treebank, keep=() if order.tags else "tags", confidence=order.confidence, threads=threads
    )
    if order.tags and order.parses:
        return parsed
    trees, tags = (parsed, treebank) if order.parses else (treebank, parsed)
    columns: dict[str, Column] = {name: partial(tags.written, name) for name in ("lemma", *TAGS)}
    return replace(trees, columns={**trees.columns, **columns})


def _opening(order: Order, written: str) -> str:
    return written.removeprefix("\n") if outputs.marks_paragraphs(order.output) else written
