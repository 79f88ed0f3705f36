"""From running text to sentences and words."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from depboot import limits
from depboot._native import Job, Segmenter
from depboot.errors import DepbootError
from depboot.progress import Runner
from depboot.treebank import Treebank, series
from depboot.treebank.asides import Kind
from depboot.treebank.origins import Ids, Origins, plain_ids

NEWPAR = "# newpar\n"
_GLUED = "SpaceAfter=No"
_LINE_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def segment_text(
    text: str,
    segmenter: Segmenter | None = None,
    *,
    presegmented: bool = False,
    first_id: int = 1,
    threads: int | None = None,
) -> Treebank:
    """The sentences of `text`, with the comments and MISC from which it can be rebuilt.

    Args:
        segmenter: A trained segmenter. Without one, Unicode's word and sentence rules apply.
        presegmented: Whether each line is one sentence.
        first_id: The `sent_id` of the first sentence.
    """
    return _segment([text], None, segmenter, presegmented, first_id, threads)[0]


def segment_documents(
    texts: Sequence[str],
    ids: Ids,
    openings: Sequence[str] | None,
    segmenter: Segmenter | None = None,
    *,
    presegmented: bool = False,
    first_id: int = 1,
    threads: int | None = None,
) -> Treebank:
    """As `segment_text` on each text, in one call, and with the origin of each word.

    Args:
        openings: The comment lines that each text starts with, as `newdocs` gives them. Without
            these, paragraphs are not marked either.
    """
    treebank, documents, spans = _segment(
        texts, openings, segmenter, presegmented, first_id, threads
    )
    numbers = {"start": spans[0::2].astype(np.int64), "end": spans[1::2].astype(np.int64)}
    empty = len(texts) - len(set(documents.tolist()))
    return replace(treebank, origins=Origins(ids, documents, numbers, empty))


def id_texts(ids: Ids) -> list[str]:
    """The ids as they can stand in a comment."""
    names = ["" if one is None else str(one).strip() for one in plain_ids(ids)]
    if _LINE_BREAKS.search("".join(names)):
        names = [_LINE_BREAKS.sub(" ", name) for name in names]
    return names


def newdocs(ids: Ids) -> list[str]:
    """The comment lines that open each document."""
    return [
        f"# newdoc id = {name}\n{NEWPAR}" if name else f"# newdoc\n{NEWPAR}"
        for name in id_texts(ids)
    ]


def _segment(
    texts: Sequence[str],
    openings: Sequence[str] | None,
    segmenter: Segmenter | None,
    presegmented: bool,
    first_id: int,
    threads: int | None,
) -> tuple[Treebank, NDArray[np.uint32], NDArray[np.uint32]]:
    try:
        corpus, comments, misc, multiwords, documents, spans = (
            segmenter or Segmenter.rules()
        ).segment(Job(threads), texts, openings, presegmented, first_id, limits.SENTENCE_WORDS)
    except UnicodeError as error:
        raise DepbootError(f"The text is not valid Unicode ({error}).") from error
    treebank = Treebank.from_corpus(corpus, comments=comments, misc=misc, multiwords=multiwords)
    return treebank, documents, spans


def train_segmenter(treebank: Treebank, runner: Runner, seed: int) -> Segmenter:
    """Learns boundaries, if the treebank records its spacing, and multiword tokens."""
    sentences = [_text_and_paragraph(comments) for comments in treebank.comments]
    with runner.job("Training the segmenter") as job:
        corpus = treebank.to_corpus(["upos"])
        glued = _glued(treebank)
        segmenter = Segmenter.train(job, corpus, treebank.multiwords, glued, sentences, seed)
    if not segmenter.has_learned_boundaries:
        runner.listener.note(
            "The treebank records no spacing (SpaceAfter=No or # text), so running text will be "
            "cut by Unicode's word and sentence rules, which may not match its tokens. "
            "Text that is already cut like the treebank can be parsed with --tokenized."
        )
    return segmenter


def _text_and_paragraph(comments: list[str]) -> tuple[str, bool]:
    pairs = (comment.lstrip("# ").partition("=") for comment in comments)
    values = {key.strip(): value.strip() for key, _, value in pairs}
    return values.get("text", ""), any(key.startswith(("newpar", "newdoc")) for key in values)


def _glued(treebank: Treebank) -> NDArray[np.bool_]:
    """For each word, whether no space follows the token that starts with it."""
    glued = series.per_word(treebank.coded("misc"), lambda misc: _GLUED in misc, False)
    tokens = treebank.asides.only(Kind.MULTIWORD)
    glued[tokens.places // 2] = [_GLUED in line for line in tokens.texts]
    return glued
