"""One strategy on several raw corpora, such as one in the treebank's domain and one outside it."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from depboot.bootstrapping.study import Candidate, Outcome, Strategy, Study
from depboot.errors import DepbootError
from depboot.model import ParserKind
from depboot.treebank import Treebank


@dataclass(frozen=True)
class Compared:
    """Runs a strategy on each raw file or folder by itself. Dev chooses among them."""

    strategy: Strategy

    @property
    def name(self) -> str:
        return self.strategy.name

    @property
    def parser(self) -> ParserKind:
        return self.strategy.parser

    def settings(self) -> Mapping[str, Any]:
        return {**self.strategy.settings(), "compare_raw": True}

    def run(self, study: Study) -> Outcome:
        sources = study.material.sources
        if len(sources.raw) < 2:
            raise DepbootError("--compare-raw needs two or more raw files or folders.")
        paths = [Path(raw.source if isinstance(raw, Treebank) else raw) for raw in sources.raw]
        if any(
            os.fspath(p) == "-" or (p.exists() and not (p.is_file() or p.is_dir())) for p in paths
        ):
            raise DepbootError("--compare-raw reads the text twice, so it takes files, not pipes.")
        uses = Counter(path.name for path in paths)
        baseline, outcomes = study.baseline(), {}
        for number, (raw, path) in enumerate(zip(sources.raw, paths, strict=True), 1):
            corpus = path.name if uses[path.name] == 1 else f"{path.name} ({number})"
            folder = study.folder.within(f"corpus-{number}")
            material = replace(study.material, sources=replace(sources, raw=[raw]), folder=folder)
            part = replace(study, material=material, folder=folder, steps=[])
            outcomes[corpus] = _named(self.strategy.run(part), corpus, baseline)
            for step in part.steps:
                if step["name"] != baseline.name or "iteration" in step:
                    name = _name(step["name"], corpus, baseline)
                    study.steps.append(step | {"name": name, "series": corpus})
        winner = max(outcomes.values(), key=lambda outcome: outcome.best.las)
        facts = {
            "selected": {
                corpus: figures
                for corpus, outcome in outcomes.items()
                for figures in outcome.facts.get("selected", {}).values()
            },
            "notes": [
                f"{corpus}: {note}"
                for corpus, outcome in outcomes.items()
                for note in outcome.facts.get("notes", ())
            ],
        }
        return replace(
            winner,
            facts={**winner.facts, **facts},
            gains=[gain for outcome in outcomes.values() for gain in outcome.gains],
            also_scored={corpus: one.contender or one.best for corpus, one in outcomes.items()},
        )


def _name(name: str, corpus: str, baseline: Candidate) -> str:
    return name if name == baseline.name else f"{corpus}: {name}"


def _named(outcome: Outcome, corpus: str, baseline: Candidate) -> Outcome:
    """The outcome with the corpus in the name of each stage, and the baseline that all share."""

    def named(one: Candidate) -> Candidate:
        renamed = replace(one, name=_name(one.name, corpus, baseline))
        return baseline if one.name == baseline.name else renamed

    others = {role: named(one) for role, one in outcome.others.items()}
    facts = dict(outcome.facts)
    if "teacher" in facts:
        facts["teacher"] = _name(facts["teacher"], corpus, baseline)
    gains = [(f"{corpus}: {source}", named(a), named(b)) for source, a, b in outcome.gains]
    return replace(
        outcome,
        baseline=baseline,
        best=named(outcome.best),
        others=others,
        facts=facts,
        gains=gains,
    )
