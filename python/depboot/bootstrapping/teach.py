"""The default strategy: the best parsers that we can train label raw text for the others."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from depboot._native import Corpus
from depboot.bootstrapping.cleaning import first_words
from depboot.bootstrapping.study import Candidate, Lesson, Outcome, Study, best_of
from depboot.model import Model, ParserKind, ensemble
from depboot.model.pipeline import blocks_of
from depboot.training import Learner

_TAUGHT_WORDS = 1_000_000
_ENCODED_WORDS = 600_000
_KEPT_AT_ONCE = 50_000
"""An encoder's parses are stored in parts of this many words, so that little is ever lost."""
_STUDIED_WORDS = 2_000_000
"""The neural student reads about this many taught words, in as many passes as that takes."""
_MOST_PASSES = 6
_ENSEMBLE_GAIN = 2.0
"""More LAS than an ensemble adds to its first member."""


@dataclass(frozen=True)
class Teach:
    name: str = "teach"
    parser: ParserKind = "neural"

    def settings(self) -> Mapping[str, Any]:
        return {}

    def run(self, study: Study) -> Outcome:
        recipe, has_raw = study.recipe, len(study.pool) > 0
        learners = _informed_learners(study)
        titles = {"neural": "Neural", "graph": "Graph", "transition": "Transition"}
        lessons = {"baseline": study.baseline_lesson()} | {
            kind: Lesson(
                f"{titles[kind]}, with classes" + " and vectors" * (kind == "neural"),
                learner,
                series="model" if kind == recipe.parser else _SERIES[kind],
            )
            for kind, learner in learners.items()
        }
        reseeded = study.learner(**vars(learners["neural"].recipe) | {"seed": recipe.seed ^ 1})
        lessons["second"] = Lesson("Second neural teacher", reseeded, series="teacher")
        # The slow ones go first, so that all finish at about the same time.
        lessons = {key: lessons[key] for key in ("baseline", *_VOTES)}
        wanted = {"baseline", "transition", recipe.parser}
        if has_raw:
            wanted |= {"neural"} if recipe.encoder else lessons.keys()
        made = study.train_all({key: lessons[key] for key in lessons if key in wanted})
        baseline, untaught, untaught_fast = (
            made["baseline"],
            made[recipe.parser],
            made["transition"],
        )

        others: dict[str, Candidate] = {}
        silver, facts = study.material.silver, {}
        gains, source = [("Raw text: word classes and vectors", baseline, untaught)], "Silver trees"
        if has_raw:
            teacher, source = made["neural"], "Raw text: the teacher's parses"
            if recipe.encoder:
                encoded = study.learner(**vars(teacher.recipe) | {"encoder": recipe.encoder})
                name = "Teacher with the encoder"
                others["teacher"] = study.train(name, encoded, series="teacher", lasting=True)
                gains.append(("Encoder: in the teacher", teacher, others["teacher"]))
                teacher = best_of(teacher, others["teacher"])
            if teacher.las < made["neural"].las + _ENSEMBLE_GAIN:
                made |= study.train_all({key: lessons[key] for key in lessons if key not in made})
                teacher = best_of(_together(study, made), teacher)
            if teacher.model.context:
                source = "Encoder and raw text: the teacher's parses"
            taught = _teach(study, teacher.model)
            facts = {"teacher": teacher.name, "taught_words": taught.word_count}
            silver = Corpus.concat([taught, silver])

        students = {
            "fast": Lesson("Fast student", learners["transition"], silver, "fast", _TAGS_TOO)
        }
        if recipe.parser != "transition":
            students = {"model": _student(learners[recipe.parser], untaught, silver)} | students
        taught_models = study.train_all(students)
        fast = taught_models["fast"]
        student = taught_models.get("model", fast)
        others["fast"] = best_of(untaught_fast, fast)
        gains += [(source, untaught, student), (f"{source}, for fast", untaught_fast, fast)]
        return Outcome(baseline, best_of(baseline, untaught, student), others, facts, gains)


_SERIES = {"neural": "teacher", "graph": "teacher", "transition": "fast"}
_TAGS_TOO = {"teach_tagger": True}
_VOTES = {"neural": 1.0, "second": 1.0, "graph": 1.0, "transition": 0.5}


def _informed_learners(study: Study) -> dict[str, Learner]:
    """Each kind of parser, with what the raw text tells about words."""
    recipe, material = study.recipe, study.material
    return {
        kind: study.learner(
            parser=kind,
            classes=recipe.classes or material.classes,
            vectors=(recipe.vectors or material.vectors) if kind == "neural" else None,
            encoder=None,
            settings=recipe.settings if kind == recipe.parser else {},
        )
        for kind in _SERIES
    }


def _together(study: Study, made: Mapping[str, Candidate]) -> Candidate:
    """The weaker parsers earn their votes by erring in other places than the neural ones."""
    model = ensemble([made[key].model for key in _VOTES], list(_VOTES.values()))
    return study.score("Teacher ensemble", model, made["neural"].recipe, series="teacher")


def _student(learner: Learner, untaught: Candidate, silver: Corpus) -> Lesson:
    if learner.recipe.parser != "neural":
        return Lesson("Student", learner, silver, options=_TAGS_TOO)
    passes = min(max(_STUDIED_WORDS / silver.word_count, 1), _MOST_PASSES)
    continuing = learner.with_settings(effort=0.45, pace=0.7, silver_passes=passes, batch_words=500)
    return Lesson("Student", continuing, silver, options={"init": untaught.model})


def _teach(study: Study, model: Model) -> Corpus:
    """The teacher's parse of as much raw text as the budget allows."""
    pool, slow = study.pool, model.context is not None
    words = _ENCODED_WORDS if slow else _TAUGHT_WORDS
    if slow or study.budget is not None:
        timed = study.folder.stage("speed", dict, lambda: _time(study, model), lasting=True)
        per_minute = 60 * timed["words_per_second"]
        words = min(round(study.budget * per_minute) if study.budget else words, pool.word_count)
        study.runner.listener.note(
            f"The teacher will parse {words:,} words, in about {words / per_minute:.1f} minutes. "
            "--budget sets the minutes."
        )
    chosen = first_words(pool, max(words, int(pool.lengths()[0])))
    blocks = enumerate(blocks_of(chosen, _KEPT_AT_ONCE))
    stages = {f"taught-{number}-{block.word_count}": block for number, block in blocks}
    missing = [block for name, block in stages.items() if study.folder.stored(name) is None]
    parts = []
    with (
        study.runner.listener.task("The teacher parses raw text") as progress,
        study.labelling(model, missing) as parses,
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
