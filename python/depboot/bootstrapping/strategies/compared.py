"""One strategy on several raw corpora, such as one in the treebank's domain and one outside it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from depboot.bootstrapping.outcome import Candidate, Facts, Outcome
from depboot.bootstrapping.setup import Setup, Strategy
from depboot.errors import DepbootError
from depboot.files.stream import name_of
from depboot.io.raw import inputs_of
from depboot.treebank import Treebank


@dataclass(frozen=True)
class Compared(Strategy):
    """Runs a strategy on each raw file or folder by itself. Dev chooses among them."""

    strategy: Strategy
    name: str
    parser: str

    def settings(self) -> Mapping[str, Any]:
        return {**self.strategy.settings(), "compare_raw": True}

    def run(self, setup: Setup) -> Outcome:
        texts = setup.raw.texts
        if len(texts.raw) < 2:
            raise DepbootError("--compare-raw needs two or more raw files or folders.")
        if not all(
            isinstance(one, Treebank) or (one and one.is_file()) for one in inputs_of(texts.raw)
        ):
            raise DepbootError("--compare-raw reads the text twice, so it takes files, not pipes.")
        names = [Path(r.source if isinstance(r, Treebank) else name_of(r)).name for r in texts.raw]
        baseline, uses, outcomes = setup.train(setup.baseline_plan()), Counter(names), {}
        for number, (raw, name) in enumerate(zip(texts.raw, names, strict=True), 1):
            corpus = name if uses[name] == 1 else f"{name} ({number})"
            part = replace(setup, raw=replace(setup.raw, texts=replace(texts, raw=[raw])), steps=[])
            outcomes[corpus] = _named(self.strategy.run(part), corpus, baseline)
            for step in part.steps:
                if step["name"] != baseline.name or "iteration" in step:
                    name = _name(step["name"], corpus, baseline)
                    setup.steps.append(step | {"name": name, "series": corpus})
        winner = max(outcomes.values(), key=lambda outcome: outcome.best.las)
        facts = [(corpus, outcome.facts) for corpus, outcome in outcomes.items()]
        merged = Facts(
            selected={c: one for c, own in facts for one in own.get("selected", {}).values()},
            notes=[f"{corpus}: {note}" for corpus, own in facts for note in own.get("notes", ())],
        )
        return replace(
            winner,
            facts=winner.facts | merged,
            gains=[gain for outcome in outcomes.values() for gain in outcome.gains],
            also_scored={corpus: one.contender or one.best for corpus, one in outcomes.items()},
        )


def _name(name: str, corpus: str, baseline: Candidate) -> str:
    return name if name == baseline.name else f"{corpus}: {name}"


def _named(outcome: Outcome, corpus: str, baseline: Candidate) -> Outcome:
    """The outcome with the corpus in the name of each stage, and the baseline that all share."""

    @cache
    def named(one: Candidate) -> Candidate:
        plan = replace(one.plan, title=_name(one.name, corpus, baseline))
        return baseline if one.name == baseline.name else replace(one, plan=plan)

    facts = outcome.facts.copy()
    if "teacher" in facts:
        facts["teacher"] = _name(facts["teacher"], corpus, baseline)
    return replace(
        outcome,
        baseline=baseline,
        best=named(outcome.best),
        without_raw=named(outcome.without_raw or baseline),
        others={role: named(one) for role, one in outcome.others.items()},
        facts=facts,
        gains=[(f"{corpus}: {source}", named(a), named(b)) for source, a, b in outcome.gains],
    )
