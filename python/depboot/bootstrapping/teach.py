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
_VOTES = {"neural": 1.0, "second": 1.0, "graph": 1.0, "transition": 0.5}
"""The weaker parsers earn their votes by erring in other places than the neural ones."""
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
        lessons = _first_lessons(study)
        needed = {"baseline", "transition", recipe.parser}
        if has_raw:
            needed |= {"neural"} if recipe.encoder else set(_VOTES)
        made = study.train_all({key: lessons[key] for key in lessons if key in needed})
        baseline, untaught = made["baseline"], made[recipe.parser]

        others: dict[str, Candidate] = {}
        silver, facts = study.material.silver, {}
        gains, source = [("Raw text: word classes and vectors", baseline, untaught)], "Silver trees"
        if has_raw:
            if recipe.encoder:
                others["teacher"] = _with_encoder(study, made["neural"])
                gains.append(("Encoder: in the teacher", made["neural"], others["teacher"]))
            teacher = _best_teacher(study, lessons, made, others.get("teacher"))
            source = "Encoder and raw text" if teacher.model.context else "Raw text"
            source += ": the teacher's parses"
            taught = _teach(study, teacher.model)
            facts = {"teacher": teacher.name, "taught_words": taught.word_count}
            silver = Corpus.concat([taught, silver])

        # If the user's parser is the transition parser, the fast student is the only one.
        pupils: dict[str, Lesson] = {
            recipe.parser: _student(lessons[recipe.parser].learner, untaught, silver)
        }
        pupils["transition"] = Lesson("Fast student", lessons["transition"].learner, silver, "fast")
        students = study.train_all(pupils)
        student, fast = students[recipe.parser], students["transition"]
        if recipe.parser == "neural":
            student = best_of(student, _back_on_gold(study, lessons["neural"].learner, student))
        others["fast"] = best_of(made["transition"], fast)
        gains += [(source, untaught, student), (f"{source}, for fast", made["transition"], fast)]
        return Outcome(baseline, best_of(baseline, untaught, student), others, facts, gains)


def _first_lessons(study: Study) -> dict[str, Lesson]:
    """The baseline, and each voter with what the raw text tells about words; slowest first."""
    recipe, material = study.recipe, study.material

    def informed(name: str, kind: ParserKind, series: str, reseed: int = 0) -> Lesson:
        learner = study.learner(
            parser=kind,
            seed=recipe.seed ^ reseed,
            classes=recipe.classes or material.classes,
            vectors=(recipe.vectors or material.vectors) if kind == "neural" else None,
            encoder=None,
            trusts_silver_tags=True,
            settings=recipe.settings if kind == recipe.parser else {},
        )
        return Lesson(
            name, learner, series="model" if kind == recipe.parser and not reseed else series
        )

    return {
        "baseline": study.baseline_lesson(),
        "neural": informed("Neural, with classes and vectors", "neural", "teacher"),
        "second": informed("Second neural teacher", "neural", "teacher", reseed=1),
        "graph": informed("Graph, with classes", "graph", "teacher"),
        "transition": informed("Transition, with classes", "transition", "fast"),
    }


def _with_encoder(study: Study, neural: Candidate) -> Candidate:
    learner = study.learner(**vars(neural.recipe) | {"encoder": study.recipe.encoder})
    return study.train("Teacher with the encoder", learner, series="teacher", lasting=True)


def _best_teacher(
    study: Study,
    lessons: Mapping[str, Lesson],
    made: Mapping[str, Candidate],
    encoded: Candidate | None,
) -> Candidate:
    first = made["neural"]
    if encoded and encoded.las >= first.las + _ENSEMBLE_GAIN:
        return encoded
    voters = {**made, **study.train_all({key: lessons[key] for key in _VOTES if key not in made})}
    model = ensemble([voters[key].model for key in _VOTES], list(_VOTES.values()))
    together = study.score("Teacher ensemble", model, first.recipe, series="teacher")
    return best_of(together, first, encoded or first)


def _student(learner: Learner, untaught: Candidate, silver: Corpus) -> Lesson:
    if learner.recipe.parser != "neural":
        return Lesson("Student", learner, silver)
    passes = min(max(_STUDIED_WORDS / silver.word_count, 1), _MOST_PASSES)
    continuing = learner.with_settings(effort=0.45, pace=0.7, silver_passes=passes, batch_words=500)
    return Lesson("Student", continuing, silver, options={"init": untaught.model})


def _back_on_gold(study: Study, learner: Learner, student: Candidate) -> Candidate:
    """A short second training, which unlearns some of the teacher's mistakes."""
    name, gentle = "Student, back on gold", learner.with_settings(effort=0.13, pace=0.17)
    stage = f"{name}, after {student.silver.word_count if student.silver else 0:,} words"
    model = study.fit(stage, gentle, init=student.model)
    return study.score(name, model, learner.recipe, student.silver)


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
