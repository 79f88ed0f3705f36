"""The iterations of a loop: what each adds, and the model that it leads to."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from depboot._native import UNKNOWN, Corpus
from depboot.bootstrapping.pool import Offer
from depboot.bootstrapping.study import Candidate, Study
from depboot.model import Model
from depboot.progress import Runner, result_of
from depboot.training import Learner

if TYPE_CHECKING:
    from depboot.bootstrapping.loop import Loop

_MOST_AT_ONCE = 4
"""Each training takes a few hundred megabytes."""


@dataclass(frozen=True)
class Round:
    number: int
    name: str
    model: Callable[[], Model]
    """Trains when first called. Training is repeatable, so the folder need not keep models."""
    silver: Corpus
    selected: dict[str, Any]
    """What has been parsed and added so far."""

    @property
    def stage(self) -> str:
        return f"scores-{self.number}"


@dataclass
class _Member:
    """A parser in the loop. Its models are made only when needed, so a resumed run skips most."""

    learner: Learner
    first: Callable[[], Model]
    latest: Callable[[], Model]
    silver: Corpus
    taken: list[int] = field(default_factory=list)
    offer: Offer | None = None

    def learn(self, trees: Corpus, places: list[int], title: str) -> None:
        self.taken += places
        self.silver = silver = Corpus.concat([self.silver, trees])
        continues = self.learner.recipe.parser == "neural"
        self.latest = cache(
            lambda: self.learner.fit(silver, title=title, init=self.first() if continues else None)
        )


class Rounds:
    def __init__(self, loop: "Loop", study: Study, first: Candidate) -> None:
        self._loop, self._study, self._first = loop, study, first
        self._own, self._given = study.recipe.parser, study.material.silver
        self._roles = loop.roles(self._own)
        kinds = dict.fromkeys([self._own, *self._roles])
        self._members = {kind: self._member(kind) for kind in kinds}

    def _member(self, kind: str) -> _Member:
        recipe = self._first.recipe
        learner = self._study.learner(
            parser="transition" if kind == "reverse" else kind,
            classes=recipe.classes,
            encoder=recipe.encoder if kind == "neural" else None,
            settings={**recipe.settings, **({"reverse": True} if kind == "reverse" else {})},
        )

        @cache
        def first() -> Model:
            if kind == self._own:
                return self._first.model
            return self._study.fit(f"The {kind} labeller", learner, self._given or None)

        return _Member(learner, first, first, self._given)

    def up_to(self, limit: int) -> Generator[Round]:
        """A perceptron trains on one thread, so rounds that don't need each other run together."""
        loop, study, own = self._loop, self._study, self._members[self._own]
        rounds = self._rounds(limit)
        width = study.runner.width(_MOST_AT_ONCE)
        if width == 1 or loop.reparse or loop.mutual or self._own == "neural":
            yield from rounds
            return
        waiting = deque[tuple[Round, Future[Model] | None]]()
        learner, own.learner = own.learner, own.learner.changed(runner=Runner(1))
        with study.runner.lanes(width) as threads:
            try:
                while True:
                    for round in islice(rounds, width - len(waiting)):
                        is_new = study.folder.stored(round.stage) is None
                        waiting.append((round, threads.submit(round.model) if is_new else None))
                    if not waiting:
                        return
                    round, training = waiting.popleft()
                    if training:
                        result_of(training)
                    yield round
            finally:
                own.learner = learner

    def _rounds(self, limit: int) -> Iterator[Round]:
        own, added = self._members[self._own], Counter[str]()
        for number in range(1, limit + 1):
            name = f"Iteration {number}"
            # All draw before any learns, so that the order among them does not matter.
            kinds = self._members if self._loop.mutual else [self._own]
            drawn = {kind: self._draw(kind, number) for kind in kinds}
            for kind, (trees, tally) in drawn.items():
                if len(trees):
                    title = name if kind == self._own else f"{name}: the {kind} labeller"
                    self._members[kind].learn(trees, tally["places"], title)
            trees, tally = drawn[self._own]
            if not len(trees):
                return
            arcs = int((trees.heads() != UNKNOWN).sum())
            added.update(sentences=len(trees), words=trees.word_count, arcs=arcs)
            parsed = {key: value for key, value in tally.items() if key != "places"}
            yield Round(number, name, own.latest, own.silver, parsed | added)

    def _draw(self, kind: str, number: int) -> tuple[Corpus, dict[str, Any]]:
        loop, member, folder = self._loop, self._members[kind], self._study.folder

        @cache
        def draw() -> tuple[Corpus, dict[str, Any]]:
            swapped = {kind: self._own, self._own: kind}
            teachers = [self._members[swapped.get(role, role)] for role in self._roles]
            again = loop.reparse or loop.mutual
            models = [teacher.latest() if again else teacher.first() for teacher in teachers]
            if member.offer is None or member.offer.labellers != models:
                member.offer = Offer(self._study, models, loop.keep)
            return member.offer.draw(loop.step, member.taken)

        return (
            folder.stage(f"added-{kind}-{number}", Corpus, lambda: draw()[0]),
            folder.stage(f"tally-{kind}-{number}", dict, lambda: draw()[1]),
        )
