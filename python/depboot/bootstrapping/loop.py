"""The one loop: parse raw text, select, retrain, score on dev, and repeat."""

import hashlib
import inspect
import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, get_args

from depboot.bootstrapping.pool import Keep
from depboot.bootstrapping.rounds import Round, Rounds
from depboot.bootstrapping.selection import Agreed, AgreedArcs, Everything
from depboot.bootstrapping.start import Clustering, start
from depboot.bootstrapping.study import Candidate, Outcome, Study, best_of
from depboot.class_options import require_choice, require_range
from depboot.errors import DepbootError
from depboot.model import ParserKind
from depboot.strategy_options import Labeller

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
        self.roles(study.recipe.parser)
        begun = start(study, self.classes)
        best, facts, gains = None, dict[str, Any](), begun.gains
        if self.iterations != 0 and len(study.material.raw):
            best, facts = self._iterate(study, begun.first)
        if best:
            gains = [*gains, ("Parsed raw text", begun.first, best)]
        result = best_of(begun.baseline, *(after for _, _, after in gains))
        return Outcome(begun.baseline, result, {}, facts, gains, contender=best or begun.first)

    def _iterate(self, study: Study, first: Candidate) -> tuple[Candidate | None, dict[str, Any]]:
        """The best iteration, if any had something to add, and facts for the report."""

        def score(round: Round) -> dict[str, Any]:
            study.score(round.name, round.model(), first.recipe, round.silver)
            return study.steps.pop()

        limit, best, best_las, notes = self.iterations or _MOST_ITERATIONS, None, -math.inf, []
        study.steps[-1] |= {"series": self.name, "iteration": 0, "added": 0}
        with (
            study.runner.listener.task(f"Up to {limit} iterations") as progress,
            closing(Rounds(self, study, first).up_to(limit)) as rounds,
        ):
            for round in rounds:
                step = study.folder.stage(round.stage, dict, partial(score, round))
                place = {"iteration": round.number, "added": round.selected["sentences"]}
                study.steps.append(step | {"series": self.name} | place)
                progress(round.number / limit)
                if best is None or step["dev"]["LAS"] > best_las:
                    best, best_las = round, step["dev"]["LAS"]
                if self.iterations is None and round.number - best.number >= _PATIENCE:
                    notes.append(f"The loop stopped after {_PATIENCE} iterations without a gain.")
                    break
        if best is None:
            return None, {"notes": ["No sentence of the raw text was selected."]}
        if round.number < limit and not notes:
            notes.append(f"No more sentences could be selected after iteration {round.number}.")
        facts = {"selected": {self.name: round.selected}, "notes": notes}
        return Candidate(best.name, best.model(), first.recipe, best.silver, best_las), facts


def _described(keep: Keep) -> str:
    """A function's code is part of it, so that a changed one does not continue an old run."""
    if not inspect.isfunction(keep):
        return repr(keep)
    code = keep.__code__
    parts = code.co_code, code.co_consts, keep.__defaults__, inspect.getclosurevars(keep)[:2]
    checksum = hashlib.sha256(repr((parts, code.co_names)).encode()).hexdigest()
    return f"{keep.__name__} ({checksum[:8]})"
