"""From running text to sentences and words."""

import numpy as np
from numpy.typing import NDArray

from depboot import limits
from depboot._native import Job, Segmenter
from depboot.errors import DepbootError
from depboot.progress import Runner
from depboot.treebank import Treebank, series
from depboot.treebank.asides import Kind

_GLUED = "SpaceAfter=No"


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
    try:
        corpus, comments, misc, multiwords = (segmenter or Segmenter.rules()).segment(
            Job(threads), text, presegmented, first_id, limits.SENTENCE_WORDS
        )
    except UnicodeError as error:
        raise DepbootError(f"The text is not valid Unicode ({error}).") from error
    return Treebank.from_corpus(corpus, comments=comments, misc=misc, multiwords=multiwords)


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
