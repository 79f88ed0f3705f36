"""Whether a text fits a model: how much of it the treebank knows, beside how much of dev."""

from typing import TypedDict

import numpy as np

from depboot._native import Corpus, Spelling, Style

_LEAST_WORDS = 20
_WORD_SHARE = 0.55
"""Of dev's share of known words: another domain has more, and another language less."""
_CHARACTER_GAP = 1.5
"""In points. Text that was decoded wrongly has several percent of unknown characters."""


class Known(TypedDict):
    """Percentages."""

    words: float
    characters: float


def known_on_dev(gold: Corpus, dev: Corpus) -> Known:
    spelling = Spelling.learn(gold)
    return _shares(Style.coverage_by(gold.with_spelling(spelling), dev.with_spelling(spelling)))


def misfit(coverage: list[list[int]], on_dev: Known) -> str | None:
    """A note, if far less of a text is known than of dev, and than chance would explain."""
    ours, (words, characters) = _shares(coverage), (counts[1] for counts in coverage)
    if words < _LEAST_WORDS:
        return None
    few_words = ours["words"] + 50 / np.sqrt(words) < _WORD_SHARE * on_dev["words"]
    few_characters = (
        ours["characters"] + 30 / np.sqrt(characters) < on_dev["characters"] - _CHARACTER_GAP
    )
    if not (few_words or few_characters):
        return None
    return (
        f"The text does not seem to fit this model, which knows {ours['words']:.0f}% of its words "
        f"and {ours['characters']:.1f}% of its characters, against {on_dev['words']:.0f}% and "
        f"{on_dev['characters']:.1f}% on dev. Check its language, its script and --encoding."
    )


def _shares(coverage: list[list[int]]) -> Known:
    words, characters = (round(100 * known / max(total, 1), 2) for known, total in coverage)
    return Known(words=words, characters=characters)
