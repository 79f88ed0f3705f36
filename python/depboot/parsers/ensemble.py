"""Parsers that vote on tags and arcs."""

import math
from dataclasses import dataclass
from typing import Self

from depboot._native import Corpus, Rules, vote
from depboot.errors import DepbootError
from depboot.parsers.archive import Entry, Parts
from depboot.parsers.native import NativeParser
from depboot.parsers.protocol import Parser
from depboot.progress import Runner


@dataclass(frozen=True, eq=False)
class Ensemble(Parser):
    """Decodes the best tree from its members' arc probabilities. The first settles ties."""

    name = "ensemble"

    members: tuple[Parser, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        usable = [0 < weight < math.inf for weight in self.weights]
        if not self.members or usable != [True] * len(self.members):
            raise DepbootError("An ensemble needs models, and a weight above 0 for each.")

    @property
    def words_per_second(self) -> float:
        return 1 / sum(1 / member.words_per_second for member in self.members)

    @property
    def given_tags(self) -> bool:
        return any(member.given_tags for member in self.members)

    @property
    def rules(self) -> Rules | None:
        """Those of the first member that has any."""
        ours = (one.rules for one in self.members if isinstance(one, NativeParser | Ensemble))
        return next(filter(None, ours), None)

    def parse(self, corpus: Corpus, runner: Runner, scored: bool) -> Corpus:
        parses = [member.analyse(corpus, runner, scored=True) for member in self.members]
        ballots = list(zip(parses, self.weights, strict=True))
        return vote(runner.unseen_job(), corpus, ballots, self.rules)

    def store(self, parts: Parts) -> Entry:
        return {"members": list(map(parts.put_parser, self.members)), "weights": self.weights}

    @classmethod
    def load(cls, entry: Entry, parts: Parts) -> Self:
        return cls(tuple(map(parts.get_parser, entry["members"])), tuple(entry["weights"]))
