"""What a strategy hands back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypeAlias, TypedDict

from depboot.parsers import Parser
from depboot.training import Plan

Scores: TypeAlias = dict[str, float | None]


class Step(TypedDict):
    """A point of a learning curve."""

    name: str
    series: str
    parser: str
    silver_sentences: int
    silver_words: int
    dev: Scores
    iteration: NotRequired[int]
    added: NotRequired[int]


class Parsed(TypedDict):
    """How much of the raw text a loop's labellers have seen."""

    parsed_sentences: int
    parsed_words: int
    agreed_sentences: int | None


class Selected(Parsed):
    """That, and what the loop has added."""

    sentences: int
    words: int
    arcs: int


class Facts(TypedDict, total=False):
    """For the report."""

    teacher: str
    taught_words: int
    selected: dict[str, Selected]
    notes: list[str]
    verdict: str
    """In place of the usual one."""


def merit(scores: Scores) -> float:
    """What dev chooses by: LAS or, for trees without labels, UAS."""
    return next(
        (score for name in ("LAS", "UAS") if (score := scores[name]) is not None), -math.inf
    )


@dataclass(frozen=True, eq=False)
class Candidate:
    """A trained parser, how it was made, and its `merit` on dev."""

    plan: Plan
    parser: Parser
    las: float
    doubt: float = 0
    """By how much another may lead by chance, on a dev set too small to choose on."""

    @property
    def name(self) -> str:
        return self.plan.title


def best_of(*candidates: Candidate, usual: Candidate | None = None) -> Candidate:
    """The best on dev, and in a tie the earliest.

    Args:
        usual: The best in general, by default the last. A small dev set can only rule it out.
    """
    best, usual = max(candidates, key=lambda candidate: candidate.las), usual or candidates[-1]
    doubt = max(candidate.doubt for candidate in candidates)
    return usual if best.las - usual.las < doubt else best


Gain: TypeAlias = tuple[str, Candidate, Candidate]
"""A source of knowledge, a parser without it, and one with it."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    baseline: Candidate
    best: Candidate
    without_raw: Candidate | None = None
    """With the user's classes, vectors or encoder, if any. The verdict starts from it."""
    helpers: Sequence[str] = ()
    """What else shares the credit with the raw text, such as `the encoder`."""
    others: Mapping[str, Candidate] = field(default_factory=dict)
    """`fast` and `teacher`, where the strategy makes them."""
    facts: Facts = field(default_factory=Facts)
    gains: Sequence[Gain] = ()
    contender: Candidate | None = None
    """The method's own best, even if simpler stages beat it. Experiments compare these."""
    also_scored: Mapping[str, Candidate] = field(default_factory=dict)
    """Parsers to set beside the baseline in the report, without keeping them."""
