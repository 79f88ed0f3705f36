"""The default strategy: the best parsers that we can train label raw text for the others."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from depboot._native import Corpus
from depboot.bootstrapping.cleaning import first_words
from depboot.bootstrapping.study import Candidate, Outcome, Study, best_of
from depboot.model import Model, ParserKind, ensemble
from depboot.model.pipeline import blocks_of
from depboot.training import Learner

_TAUGHT_WORDS = 1_000_000
_ENCODED_WORDS = 500_000
_KEPT_AT_ONCE = 50_000
"""An encoder's parses are stored in parts of this many words, so that little is ever lost."""


@dataclass(frozen=True)
class Teach:
    name: str = "teach"
    parser: ParserKind = "neural"

    def settings(self) -> Mapping[str, Any]:
        return {}

    def run(self, study: Study) -> Outcome:
        recipe, material = study.recipe, study.material
        informed = study.learner(
            parser="neural",
            classes=recipe.classes or material.classes,
            vectors=recipe.vectors or material.vectors,
            encoder=None,
            settings=recipe.settings if recipe.parser == "neural" else {},
        )
        quick = _other_kind(informed, "transition")
        asked = {"neural": informed, "transition": quick}.get(recipe.parser)
        asked = asked or _other_kind(informed, recipe.parser)
        asked = asked.with_settings(**recipe.settings)

        baseline = study.baseline()
        series = "model" if recipe.parser == "neural" else "teacher"
        neural = study.train("With classes and vectors", informed, series=series)
        untaught = neural if recipe.parser == "neural" else study.train("With classes", asked)
        untaught_fast = study.train("Fast, with classes", quick, series="fast")

        others: dict[str, Candidate] = {}
        silver, facts = material.silver, {}
        gains, lesson = [("Raw text: word classes and vectors", baseline, untaught)], "Silver trees"
        if len(study.pool):
            teacher = self._plain_teacher(study, informed, neural)
            lesson = "Raw text: the teacher's parses"
            if recipe.encoder is not None:
                learner = Learner(
                    replace(informed.recipe, encoder=recipe.encoder), informed.gold, study.runner
                )
                others["teacher"] = study.train(
                    "Teacher with the encoder", learner, series="teacher", lasting=True
                )
                teacher = best_of(teacher, others["teacher"])
                gains.append(("Encoder: in the teacher", neural, others["teacher"]))
                if teacher is others["teacher"]:
                    lesson = "Encoder and raw text: the teacher's parses"
            taught = _teach(study, teacher.model)
            facts = {"teacher": teacher.name, "taught_words": taught.word_count}
            silver = Corpus.concat([taught, silver])

        init = neural.model if recipe.parser == "neural" else None
        student = study.train("Student", asked, silver, init=init, teach_tagger=True)
        fast = study.train("Fast student", quick, silver, series="fast", teach_tagger=True)
        others["fast"] = best_of(untaught_fast, fast)
        gains += [(lesson, untaught, student), (f"{lesson}, for fast", untaught_fast, fast)]
        return Outcome(baseline, best_of(baseline, untaught, student), others, facts, gains)

    def _plain_teacher(self, study: Study, informed: Learner, first: Candidate) -> Candidate:
        """An ensemble, unless its first member is better alone."""
        reseeded = Learner(
            replace(informed.recipe, seed=informed.recipe.seed + 1), informed.gold, study.runner
        )
        second = study.train("Second teacher", reseeded, series="teacher")
        graph = study.train("Graph teacher", _other_kind(informed, "graph"), series="teacher")
        together = ensemble([first.model, second.model, graph.model], [1, 1, 0.5])
        return best_of(
            study.score("Teacher ensemble", together, informed.recipe, series="teacher"), first
        )


def _other_kind(neural: Learner, parser: ParserKind) -> Learner:
    recipe = replace(neural.recipe, parser=parser, vectors=None, settings={})
    return Learner(recipe, neural.gold, neural.runner)


def _teach(study: Study, teacher: Model) -> Corpus:
    """The teacher's scored parse of as much raw text as the budget allows."""
    pool, slow = study.pool, teacher.context is not None
    words = _ENCODED_WORDS if slow else _TAUGHT_WORDS
    if slow or study.budget is not None:
        speed = study.folder.stage("speed", dict, lambda: _time(study, teacher), lasting=True)
        if study.budget is not None:
            words = round(study.budget * 60 * speed["words_per_second"])
        words = min(words, pool.word_count)
        minutes = words / speed["words_per_second"] / 60
        study.runner.listener.note(
            f"The teacher will parse {words:,} words, in about {minutes:.1f} minutes. "
            "--budget sets the minutes."
        )
    chosen = first_words(pool, max(words, int(pool.lengths()[0])))
    blocks = enumerate(blocks_of(chosen, _KEPT_AT_ONCE))
    stages = {f"taught-{number}-{block.word_count}": block for number, block in blocks}
    missing = [block for name, block in stages.items() if study.folder.stored(name) is None]
    parts = []
    with (
        study.runner.listener.task("The teacher parses raw text") as progress,
        study.labelling(teacher, missing) as parses,
    ):
        for name in stages:
            parts.append(study.folder.stage(name, Corpus, parses.__next__, lasting=slow))
            progress(sum(part.word_count for part in parts) / chosen.word_count)
    return Corpus.concat(parts)


def _time(study: Study, teacher: Model) -> dict[str, float]:
    sample = teacher.readable(first_words(study.pool, 3_000))
    began = time.perf_counter()
    teacher.analyse(sample, study.runner, scored=True)
    return {"words_per_second": sample.word_count / (time.perf_counter() - began)}
