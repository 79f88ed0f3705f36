"""For a language without trees: a teacher with an encoder learns a related one, and parses it."""

from dataclasses import dataclass, replace

from depboot._native import Corpus
from depboot.bootstrapping.outcome import Facts, Outcome, best_of
from depboot.bootstrapping.setup import Setup, Strategy
from depboot.bootstrapping.strategies.labellers import label_text
from depboot.parsers import Neural, ParserKind, Transition
from depboot.training import Plan


@dataclass(frozen=True)
class Transfer(Strategy):
    """The students take the teacher's parses for their treebank, beside the related one."""

    name, parser = "transfer", "neural"

    def run(self, setup: Setup) -> Outcome:
        recipe, raw = setup.recipe, setup.raw
        baseline = setup.train(setup.baseline_plan())
        encoded = recipe.for_parser(Neural, lexicon=None, classes=None, vectors=None)
        teacher = setup.train(
            Plan("Teacher with the encoder", encoded, series="teacher"), lasting=True
        )
        taught = label_text(setup, teacher.parser) if raw.pool else raw.sentences
        gold = Corpus.concat([taught, raw.silver])
        related = Corpus.concat(list(filter(None, [setup.trainer.split.gold, recipe.related])))
        informed = replace(
            recipe, related=related, classes=recipe.classes or raw.classes, encoder=None
        )

        def plan(title: str, kind: ParserKind, series: str) -> Plan:
            return Plan(title, informed.for_parser(kind), gold=gold, series=series)

        plans = plan("Student", recipe.parser, "model"), plan("Fast student", Transition, "fast")
        student, fast = setup.train_all(dict(enumerate(plans))).values()
        gain = "Raw text and the encoder: the teacher's parses", baseline, student
        return Outcome(
            baseline=baseline,
            best=best_of(baseline, student),
            helpers=["the encoder"],
            others={"fast": fast, "teacher": teacher},
            facts=Facts(teacher=teacher.name, taught_words=taught.word_count),
            gains=[gain] if setup.steps else [],
        )
