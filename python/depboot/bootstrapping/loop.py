"""The one loop: parse raw text, select, retrain, score on dev, and repeat."""

import hashlib
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, get_args

from depboot._native import UNKNOWN, Corpus
from depboot.bootstrapping.pool import Keep, Offer
from depboot.bootstrapping.selection import Agreed, AgreedArcs, Everything
from depboot.bootstrapping.start import Clustering, start
from depboot.bootstrapping.study import Candidate, Outcome, Study, best_of
from depboot.class_options import require_choice, require_range
from depboot.errors import DepbootError
from depboot.model import Model, ParserKind
from depboot.strategy_options import Labeller
from depboot.training import Learner

_MOST_ITERATIONS = 50
_PATIENCE = 6
_OTHERS = ("graph", "transition", "reverse")


@dataclass(frozen=True, kw_only=True)
class Loop:
    """A strategy made of who labels, what is kept, and who learns. As it stands: self-training."""

    labellers: Sequence[Labeller] = ("self",)
    """`self` is the learner, and `other` the first of graph, transition, reverse without a part."""
    keep: Keep = field(default_factory=Everything)
    """Given a `Batch`, returns a truth for each sentence (drawn at random among the true), a
    score for each sentence (best first, NaN never), or a truth for each word (partial trees)."""
    parser: ParserKind = "transition"
    """Who learns, unless `bootstrap` is given another."""
    step: int = 1000
    """Sentences added in each iteration."""
    iterations: int | None = None
    """By default up to 50, until six in a row gain nothing on dev."""
    reparse: bool = False
    """Each iteration parses the rest of the pool with the latest models."""
    mutual: bool = False
    """Each labeller learns too, with the learner labelling in its place. Implies `reparse`."""
    classes: Clustering | None = field(default_factory=Clustering)
    name: str = "loop"

    def __post_init__(self) -> None:
        if isinstance(self.labellers, str) or not self.labellers:
            raise DepbootError("labellers takes a list of parsers, such as ['self', 'graph'].")
        for labeller in self.labellers:
            require_choice("labeller", labeller, get_args(Labeller))
        if isinstance(self.keep, Agreed | AgreedArcs) and len(self.labellers) < 2:
            raise DepbootError("It takes two labellers to agree: give --labeller twice.")
        require_range("step", self.step, 1, 10**9)
        require_range("iterations", self.iterations or 0, 0, 10_000)

    def roles(self, learner: str) -> list[str]:
        """The kind of parser behind each labeller."""
        kinds = [learner if labeller == "self" else labeller for labeller in self.labellers]
        free = (kind for kind in _OTHERS if kind != learner and kind not in self.labellers)
        kinds = [next(free, kind) if kind == "other" else kind for kind in kinds]
        if "other" in kinds or len(set(kinds)) < len(kinds):
            raise DepbootError(
                f"The labellers must be different parsers, not {', '.join(kinds)}. "
                f"Choose from: {', '.join(get_args(Labeller))}."
            )
        return kinds

    def settings(self) -> Mapping[str, Any]:
        described = {
            "labellers": list(self.labellers),
            "keep": _described(self.keep),
            "classes": self.classes and self.classes.settings(),
        }
        return vars(self) | described

    def run(self, study: Study) -> Outcome:
        roles = self.roles(study.recipe.parser)
        begun = start(study, self.classes)
        first, facts, gains = begun.first, dict[str, Any](), begun.gains
        contender = first
        if self.iterations != 0 and len(study.material.raw):
            rounds = _Rounds(self, study, roles, first)
            if best := rounds.run():
                contender, gains = best, [*gains, ("Parsed raw text", first, best)]
            facts = rounds.facts
        tried = [after for _, _, after in gains]
        return Outcome(
            begun.baseline, best_of(begun.baseline, *tried), {}, facts, gains, contender=contender
        )


def _described(keep: Keep) -> str:
    """A function's code is part of it, so that a changed one does not continue an old run."""
    if not inspect.isfunction(keep):
        return repr(keep)
    code = keep.__code__
    parts = code.co_code, code.co_consts, keep.__defaults__, inspect.getclosurevars(keep)[:2]
    checksum = hashlib.sha256(repr((parts, code.co_names)).encode()).hexdigest()
    return f"{keep.__name__} ({checksum[:8]})"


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


class _Rounds:
    """The folder keeps each iteration's sentences and scores. Training is repeatable, so it need
    not keep the models."""

    def __init__(self, loop: Loop, study: Study, roles: list[str], first: Candidate) -> None:
        self._loop, self._study, self._roles, self._first = loop, study, roles, first
        self._own, self._given = study.recipe.parser, study.material.silver
        self._members = {kind: self._member(kind) for kind in dict.fromkeys([self._own, *roles])}
        self.facts: dict[str, Any] = {}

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

    def run(self) -> Candidate | None:
        """The best iteration, if any had something to add."""
        loop, study, own = self._loop, self._study, self._members[self._own]
        limit = loop.iterations or _MOST_ITERATIONS
        study.steps[-1] |= {"series": loop.name, "iteration": 0, "added": 0}
        best: Callable[[], Candidate] | None = None
        best_las, best_number, notes = -math.inf, 0, []
        with study.runner.listener.task(f"Up to {limit} iterations") as progress:
            for number in range(1, limit + 1):
                name = f"Iteration {number}"
                if not self._select(number, name):
                    notes.append(f"The raw text had no more to offer for iteration {number}.")
                    break
                step = study.folder.stage(f"scores-{number}", dict, partial(self._score, name))
                place = {"series": loop.name, "iteration": number, "added": len(own.taken)}
                study.steps.append(step | place)
                if (las := step["dev"]["LAS"]) > best_las:
                    best = partial(self._candidate, name, own.latest, own.silver, las)
                    best_las, best_number = las, number
                progress(number / limit)
                if loop.iterations is None and number - best_number >= _PATIENCE:
                    notes.append(f"The loop stopped after {_PATIENCE} iterations without a gain.")
                    break
        self.facts["notes"] = notes
        return best() if best else None

    def _candidate(
        self, name: str, model: Callable[[], Model], silver: Corpus, las: float
    ) -> Candidate:
        return Candidate(name, model(), self._first.recipe, silver, las)

    def _score(self, name: str) -> dict[str, Any]:
        own = self._members[self._own]
        self._study.score(name, own.latest(), own.learner.recipe, own.silver)
        return self._study.steps.pop()

    def _select(self, number: int, name: str) -> bool:
        """Gives each learner its next sentences, and says whether there were any."""
        kinds = self._members if self._loop.mutual else [self._own]
        # All draw before any learns, so that the order among them does not matter.
        drawn = {kind: self._draw(kind, number) for kind in kinds}
        for kind, (trees, tally) in drawn.items():
            if len(trees):
                title = name if kind == self._own else f"{name}: the {kind} labeller"
                self._members[kind].learn(trees, tally["places"], title)
        trees, tally = drawn[self._own]
        selected = self.facts.setdefault("selected", {}).setdefault(self._loop.name, {})
        selected |= {key: value for key, value in tally.items() if key != "places"}
        arcs = int((trees.heads() != UNKNOWN).sum())
        for key, count in {
            "sentences": len(trees),
            "words": trees.word_count,
            "arcs": arcs,
        }.items():
            selected[key] = selected.get(key, 0) + count
        return len(trees) > 0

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
