"""The default strategy: the best parsers that we can train label raw text for the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from depboot._native import Corpus
from depboot.bootstrapping.outcome import Candidate, Facts, Outcome, best_of
from depboot.bootstrapping.setup import Setup, Strategy, brought
from depboot.bootstrapping.strategies.labellers import Labeller, kind_of, label_text, name_of
from depboot.parsers import Ensemble, Graph, Neural, ParserKind, Phase, Source, Transition
from depboot.training import Plan

_MOST_PASSES = 6
_DISTILLING = Phase(
    epoch_scale=0.45, learning_rate_scale=0.7, batch_words=500, related_words=60_000
)
_BACK_ON_GOLD = Phase(epoch_scale=0.13, learning_rate_scale=0.17)
_VOTES = {"neural": 1.0, "second": 1.0, "graph": 1.0, "transition": 0.5}
"""The weaker parsers earn their votes by erring in other places than the neural ones."""
_ENSEMBLE_GAIN = 2.0
"""More LAS than an ensemble adds to its first member."""


@dataclass(frozen=True)
class Teach(Strategy):
    labellers: Sequence[Labeller] = ()
    """They join the teacher's ensemble, and dev may prefer one of them alone."""
    name: str = "teach"
    parser: str = "neural"

    def settings(self) -> Mapping[str, Any]:
        return {"labellers": list(map(name_of, self.labellers))}

    def run(self, setup: Setup) -> Outcome:
        recipe, raw, kind = setup.recipe, setup.raw, setup.recipe.parser.name

        # 1. The baseline, and parsers that know the text's word classes and vectors.
        plans = {"baseline": setup.baseline_plan(), **_informed_plans(setup, self.labellers)}
        needed = {"baseline", "transition", kind}
        if raw.pool:
            needed |= {"neural"} if recipe.encoder else set(_VOTES)
        made = setup.train_all({key: plan for key, plan in plans.items() if key in needed})
        baseline, untaught = made["baseline"], made[kind]
        without_raw, gains = setup.without_raw(baseline, encoder=None)
        if untaught.plan != without_raw.plan:
            gains.append(("Raw text: what it tells about words", without_raw, untaught))

        # 2. The best teacher on dev parses the text.
        others: dict[str, Candidate] = {}
        silver, facts, source, helpers = raw.silver, Facts(), "Silver trees", []
        if raw.pool:
            if recipe.encoder:
                others["teacher"] = _with_encoder(setup, made["neural"])
                gains.append(("Encoder: in the teacher", made["neural"], others["teacher"]))
            teacher = _best_teacher(setup, plans, made, others.get("teacher"))
            taught = label_text(setup, teacher.parser)
            silver = Corpus.concat([taught, silver])
            facts = Facts(teacher=teacher.name, taught_words=taught.word_count)
            helpers = _helpers(setup, teacher, without_raw, self.labellers)
            source = f"{' and '.join(['Raw text', *helpers])}: the teacher's parses"

        # 3. The students learn from that and the treebank. The fast one may be the user's.
        students = {kind: _student_plan("Student", untaught, silver)}
        students["transition"] = _student_plan("Fast student", made["transition"], silver)
        trained = setup.train_all(students)
        student, fast = _back_on_gold(setup, trained[kind]), trained["transition"]
        gains += [(source, untaught, student), (f"{source}, for fast", made["transition"], fast)]
        best = best_of(baseline, without_raw, untaught, student)
        return Outcome(
            baseline=baseline,
            best=best,
            without_raw=without_raw,
            helpers=helpers if best is student else (),
            others={"fast": best_of(made["transition"], fast), **others},
            facts=facts,
            gains=gains,
        )


def _informed_plans(setup: Setup, labellers: Sequence[Labeller]) -> dict[str, Plan]:
    """Each voter, slowest first. What the user brought takes the place of what the text tells."""
    recipe, raw = setup.recipe, setup.raw

    def plan(title: str, kind: ParserKind, series: str = "teacher", reseed: int = 0) -> Plan:
        informed = recipe.for_parser(
            kind,
            seed=recipe.seed ^ reseed,
            epochs=recipe.epochs if kind is recipe.parser else None,
            classes=recipe.classes or raw.classes,
            vectors=recipe.vectors or raw.vectors,
            encoder=None,
        )
        return Plan(
            title, informed, series="model" if kind is recipe.parser and not reseed else series
        )

    joined = (f"Labeller {number}: {name_of(one)}" for number, one in enumerate(labellers, 1))
    return {
        "neural": plan("Neural, with classes and vectors", Neural),
        "second": plan("Second neural teacher", Neural, reseed=1),
        "graph": plan("Graph, with classes", Graph),
        "transition": plan("Transition, with classes", Transition, "fast"),
    } | {
        title: plan(title, kind_of(one), reseed=number)
        for number, (title, one) in enumerate(zip(joined, labellers, strict=True), 2)
    }


def _with_encoder(setup: Setup, neural: Candidate) -> Candidate:
    recipe = replace(neural.plan.recipe, encoder=setup.recipe.encoder)
    return setup.train(Plan("Teacher with the encoder", recipe, series="teacher"), lasting=True)


def _best_teacher(
    setup: Setup,
    plans: Mapping[str, Plan],
    made: Mapping[str, Candidate],
    encoded: Candidate | None,
) -> Candidate:
    first, joined = made["neural"], [key for key in plans if key not in ("baseline", *_VOTES)]
    if encoded and not joined and encoded.las + encoded.doubt >= first.las + _ENSEMBLE_GAIN:
        return encoded
    votes = _VOTES | dict.fromkeys(joined, 1.0)
    voters = {**made, **setup.train_all({key: plans[key] for key in votes if key not in made})}
    ensemble = Ensemble(tuple(voters[key].parser for key in votes), tuple(votes.values()))
    together = setup.score(Plan("Teacher ensemble", first.plan.recipe, series="teacher"), ensemble)
    rivals = together, first, encoded or first, *(voters[key] for key in joined)
    return best_of(*rivals, usual=encoded or together)


def _helpers(
    setup: Setup, teacher: Candidate, without_raw: Candidate, labellers: Sequence[Labeller]
) -> list[str]:
    """What the user brought that reaches the student only through the teacher."""
    used = set(brought(teacher.plan.recipe)) - set(brought(without_raw.plan.recipe))
    own = [f"the parser {one.name}" for one in labellers if not isinstance(one, str)]
    return [name for name in brought(setup.recipe) if name in used] + own


def _student_plan(title: str, untaught: Candidate, silver: Corpus) -> Plan:
    passes = min(max(untaught.parser.taught_words / silver.word_count, 1), _MOST_PASSES)
    plan = replace(untaught.plan, title=title, others=(Source(silver, "taught", passes, True),))
    return (
        replace(plan, start=untaught.parser, phase=_DISTILLING)
        if untaught.parser.continues
        else plan
    )


def _back_on_gold(setup: Setup, student: Candidate) -> Candidate:
    """A short second training, which unlearns some of the teacher's mistakes, if dev agrees."""
    if not student.parser.continues:
        return student
    title = "Student, back on gold"
    parser = setup.trainer.fit(Plan(title, student.plan.recipe, (), student.parser, _BACK_ON_GOLD))
    return best_of(student, setup.score(replace(student.plan, title=title), parser))
