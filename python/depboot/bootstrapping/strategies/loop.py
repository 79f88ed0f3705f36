"""The one loop: parse raw text, select, retrain, score on dev, and repeat."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from depboot.bootstrapping.outcome import Candidate, Facts, Outcome, merit
from depboot.bootstrapping.setup import Setup, Strategy, step_of
from depboot.bootstrapping.strategies.labellers import Labeller, kind_of, name_of
from depboot.bootstrapping.strategies.pool import Selector
from depboot.bootstrapping.strategies.rounds import Rounds
from depboot.bootstrapping.strategies.selection import Agreed, AgreedArcs, Everything
from depboot.bootstrapping.strategies.start import Clustering, chosen, start
from depboot.errors import DepbootError
from depboot.options.declare import pick, require_choice
from depboot.options.strategies import LoopOptions
from depboot.options.training import ParserName
from depboot.parsers import KINDS, ParserKind

_MOST_ITERATIONS = 50
_PATIENCE = 6
_OTHERS = ("graph", "transition", "reverse")


@dataclass(frozen=True, kw_only=True)
class Loop(Strategy):
    """A strategy made of who labels, what is kept, and who learns. As it stands: self-training."""

    labellers: Sequence[Labeller] = ("self",)
    """`self` is the learner, and `other` the first of graph, transition, reverse without a
    part. A `depboot.Parser` of your own may stand among the names."""
    keep: Selector = field(default_factory=Everything)
    """Given a `Batch`, returns a truth for each sentence (drawn at random among the true), a
    score for each sentence (best first, NaN never), or a truth for each word (partial trees)."""
    parser: str = "transition"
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
            if labeller not in ("self", "other"):
                kind_of(labeller)
        if isinstance(self.keep, Agreed | AgreedArcs) and len(self.labellers) < 2:
            raise DepbootError("It takes two labellers to agree: give --labeller twice.")
        require_choice("parser", self.parser, get_args(ParserName))
        vars(self).update(pick(LoopOptions, vars(self)))

    def kinds(self, learner: str) -> list[ParserKind]:
        """The parser behind each labeller."""
        free = (name for name in _OTHERS if name != learner and name not in self.labellers)
        named: list[Any] = [learner if one == "self" else one for one in self.labellers]
        named = [next(free, learner) if one == "other" else one for one in named]
        kinds = list(map(kind_of, named))
        names = [kind.name for kind in kinds]
        if len(set(names)) < len(names) or any(k is not KINDS.get(k.name, k) for k in kinds):
            raise DepbootError(
                "The labellers must be different parsers with names of their own, not "
                f"{', '.join(names)}."
            )
        return kinds

    def settings(self) -> Mapping[str, Any]:
        keep = self.keep
        is_ours = type(keep).__module__.startswith("depboot.")
        return vars(self) | {
            "labellers": list(map(name_of, self.labellers)),
            "keep": repr(keep) if is_ours else getattr(keep, "__name__", type(keep).__name__),
            "classes": self.classes and self.classes.settings(),
        }

    def run(self, setup: Setup) -> Outcome:
        kinds = self.kinds(setup.recipe.parser.name)
        first, outcome = start(setup, self.classes, kinds)
        if self.iterations == 0 or not setup.raw.pool:
            return outcome
        reparse = self.reparse or self.mutual
        best, facts = self._iterate(
            setup, Rounds(setup, first, kinds, self.keep, self.step, reparse, self.mutual)
        )
        if best is None:
            return replace(outcome, facts=facts)
        own = [f"the parser {kind.name}" for kind in kinds if kind.name not in KINDS]
        return replace(
            outcome,
            # A parser of the user's own is brought because it is the better one.
            best=chosen(setup, best if own else outcome.best, outcome.best, best),
            helpers=[*outcome.helpers, *own],
            facts=facts,
            gains=[*outcome.gains, ("Parsed raw text", first, best)],
            contender=best,
        )

    def _iterate(self, setup: Setup, rounds: Rounds) -> tuple[Candidate | None, Facts]:
        """The best iteration, if any had something to add, and facts for the report."""
        limit, best, best_las, notes = self.iterations or _MOST_ITERATIONS, None, -math.inf, []
        setup.steps[-1] |= {"series": self.name, "iteration": 0, "added": 0}
        with (
            setup.runner.listener.task(f"Up to {limit} iterations") as progress,
            closing(rounds.up_to(limit)) as scored,
        ):
            for round, scores in scored:
                step = step_of(round.version.plan, setup.recipe.parser.name, scores)
                added = round.selected["sentences"]
                step |= {"series": self.name, "iteration": round.number, "added": added}
                setup.steps.append(step)
                progress(round.number / limit)
                if best is None or merit(scores) > best_las:
                    best, best_las = round, merit(scores)
                if self.iterations is None and round.number - best.number >= _PATIENCE:
                    notes.append(f"The loop stopped after {_PATIENCE} iterations without a gain.")
                    break
        if best is None:
            return None, Facts(notes=["No sentence of the raw text was selected."])
        if round.number < limit and not notes:
            notes.append(f"No more sentences could be selected after iteration {round.number}.")
        facts = Facts(selected={self.name: round.selected}, notes=notes)
        return Candidate(best.version.plan, best.version.parser(), best_las), facts
