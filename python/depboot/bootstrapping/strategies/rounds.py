"""The iterations of a loop: what each adds, and the parser that it leads to."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice

from depboot._native import UNKNOWN, Corpus
from depboot.bootstrapping.outcome import Candidate, Parsed, Scores, Selected
from depboot.bootstrapping.setup import Setup
from depboot.bootstrapping.strategies.pool import Labelling, Ranking, Selector, shared_labelling
from depboot.cache import JSON, Codec
from depboot.parsers import Parser, ParserKind, Source
from depboot.progress import Runner, result_of
from depboot.training import Plan, Trainer

_MOST_AT_ONCE = 4
"""Each training takes a few hundred megabytes."""


@dataclass(frozen=True)
class Version:
    """A parser of the loop, trained only when needed, so that a resumed run skips most."""

    plan: Plan
    parser: Callable[[], Parser]
    labelling: Callable[[], Labelling]


@dataclass(frozen=True)
class Round:
    number: int
    version: Version
    selected: Selected
    """What has been parsed and added so far."""


@dataclass
class _Member:
    first: Version
    latest: Version
    taken: list[int] = field(default_factory=list)
    ranking: Ranking | None = None


@dataclass
class Rounds:
    setup: Setup
    learner: Candidate
    labellers: Sequence[ParserKind]
    keep: Selector
    step: int
    reparse: bool
    mutual: bool

    def __post_init__(self) -> None:
        self._own = self.learner.plan.recipe.parser
        kinds = {kind.name: kind for kind in (self._own, *self.labellers)}
        self._members = {name: self._member(kind) for name, kind in kinds.items()}

    def up_to(self, limit: int) -> Generator[tuple[Round, Scores]]:
        """With dev scores. A perceptron uses one thread, so independent rounds run together."""
        runner, trainer = self.setup.runner, self.setup.trainer
        width = 1 if self.reparse or self._own.continues else runner.width(_MOST_AT_ONCE)
        rounds = self._rounds(limit, trainer if width == 1 else replace(trainer, runner=Runner(1)))
        if width == 1:
            yield from ((round, self._scores(round.version)) for round in rounds)
            return
        waiting = deque[tuple[Round, Future[Scores]]]()
        with runner.lanes(width) as threads:
            while True:
                for round in islice(rounds, width - len(waiting)):
                    waiting.append((round, threads.submit(self._scores, round.version)))
                if not waiting:
                    return
                round, scores = waiting.popleft()
                yield round, result_of(scores)

    def _scores(self, version: Version) -> Scores:
        """Training is repeatable, so a run's folder need keep only the scores."""
        setup = self.setup
        key = setup.cache.key("scores", setup.trainer.key(version.plan))
        scores: Scores = setup.cache.get(key, lambda: setup.dev_scores(version.parser()), JSON)
        return scores

    def _member(self, kind: ParserKind) -> _Member:
        setup, plan = self.setup, self.learner.plan
        recipe = setup.recipe.for_parser(kind, classes=plan.recipe.classes)
        plan = replace(plan, title=f"The {kind.name} labeller", recipe=recipe)
        parser = cache(
            lambda: self.learner.parser if kind is self._own else setup.trainer.fit(plan)
        )
        first = Version(plan, parser, cache(lambda: shared_labelling(setup, parser())))
        return _Member(first, first)

    def _learn(self, member: _Member, trees: Corpus, title: str, trainer: Trainer) -> None:
        plan = member.latest.plan
        silver = Corpus.concat([*(source.trees for source in plan.others), trees])
        start = member.first.parser() if plan.recipe.parser.continues else None
        plan = Plan(title, plan.recipe, (Source(silver, "taught"),), start)
        parser = cache(partial(trainer.fit, plan, stored=False))
        member.latest = Version(plan, parser, cache(lambda: Labelling(self.setup, parser())))

    def _rounds(self, limit: int, trainer: Trainer) -> Iterator[Round]:
        own, sentences, words, arcs = self._own.name, 0, 0, 0
        for number in range(1, limit + 1):
            # All draw before any learns, so that the order among them does not matter.
            drawn = {name: self._draw(name) for name in (self._members if self.mutual else [own])}
            for name, (trees, _) in drawn.items():
                if len(trees):
                    title = f"Iteration {number}" + (
                        "" if name == own else f": the {name} labeller"
                    )
                    self._learn(self._members[name], trees, title, trainer)
            trees, parsed = drawn[own]
            if not len(trees):
                return
            sentences, words = sentences + len(trees), words + trees.word_count
            arcs += int((trees.heads() != UNKNOWN).sum())
            selected = Selected(**parsed, sentences=sentences, words=words, arcs=arcs)
            yield Round(number, self._members[own].latest, selected)

    def _draw(self, name: str) -> tuple[Corpus, Parsed]:
        setup, member, own = self.setup, self._members[name], self._own.name
        swapped = {name: own, own: name}
        members = [self._members[swapped.get(kind.name, kind.name)] for kind in self.labellers]
        teachers = [one.latest if self.reparse else one.first for one in members]

        @cache
        def draw() -> tuple[Corpus, list[int], Parsed]:
            labellings = [teacher.labelling() for teacher in teachers]
            if member.ranking is None or member.ranking.labellings != labellings:
                member.ranking = Ranking(setup, labellings, self.keep)
            return member.ranking.draw(self.step, member.taken)

        plans = [setup.trainer.key(teacher.plan) for teacher in teachers]
        key = partial(setup.cache.key, plans, setup.raw.key, self.keep, self.step, member.taken)
        trees = setup.cache.get(key("trees"), lambda: draw()[0], Codec.native(Corpus), shared=False)
        places, parsed = setup.cache.get(key("places"), lambda: draw()[1:], JSON, shared=False)
        member.taken += places
        return trees, parsed
