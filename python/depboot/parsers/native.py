"""What the Rust core's parsers share: a tagger and a label guesser before them, and storage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from depboot._native import Corpus, LabelGuesser, Lexicon, Rules, Spelling, Tagger, WordClasses
from depboot.columns import TAGS, with_columns
from depboot.parsers.archive import Entry, Parts
from depboot.parsers.protocol import Parser, Source, Training
from depboot.progress import Runner

_BEFORE = {
    "tagger": Tagger,
    "guesser": LabelGuesser,
    "classes": WordClasses,
    "spelling": Spelling,
    "lexicon": Lexicon,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class NativeParser(Parser):
    core_type: ClassVar[type]

    core: Any
    tagger: Tagger | None
    guesser: LabelGuesser | None
    classes: WordClasses | None
    spelling: Spelling
    rules: Rules | None = None
    """What its trees keep to. Older models have none."""
    lexicon: Lexicon | None = None

    @property
    def given_tags(self) -> bool:
        return self.tagger is None

    def guess_labels(self, corpus: Corpus, runner: Runner) -> Corpus:
        return self.guesser.guess(runner.unseen_job(), corpus) if self.guesser else corpus

    def guessable(self, corpus: Corpus, runner: Runner) -> Corpus:
        """The words as the label guesser gets them."""
        corpus = corpus.with_spelling(self.spelling).with_classes(self.classes)
        return self.lexicon.list(runner.unseen_job(), corpus) if self.lexicon else corpus

    def store(self, parts: Parts) -> Entry:
        before = {role: parts.put(role, getattr(self, role)) for role in _BEFORE}
        core, rules = parts.put("parser", self.core), parts.put("rules", self.rules)
        return {"parser": core, **before, "rules": rules}

    @classmethod
    def load(cls, entry: Entry, parts: Parts) -> Self:
        entry = {"lexicon": None} | entry
        before = {role: parts.get(entry[role], kind) for role, kind in _BEFORE.items()}
        core = parts.get(dict(entry["parser"]), cls.core_type)
        return cls(core=core, rules=parts.get(entry.get("rules"), Rules), **before)


def learn_rules(training: Training) -> Rules:
    """From the gold trees, with what related ones and the parser to continue from add."""
    earlier = training.start.rules if isinstance(training.start, NativeParser) else None
    sources = [Source(training.gold), *training.others]
    return Rules.learn(training.runner.unseen_job(), sources, earlier=earlier)


def train_tagger(
    sources: Sequence[Source], seed: int, runner: Runner, title: str, size: int = Tagger.BYTES
) -> Tagger:
    with runner.job(title) as job:
        return Tagger.train(job, sources, seed=seed, bytes=size)


def jackknife_tagger(training: Training, size: int = Tagger.BYTES) -> tuple[Tagger | None, Corpus]:
    """A tagger from the gold trees, and those with the tags that it would give unseen text."""
    recipe, runner, gold = training.recipe, training.runner, training.gold
    if recipe.given_tags:
        return None, gold
    tagged = gold.keep(TAGS)

    def work() -> tuple[Tagger, Corpus]:
        tagger = train_tagger([Source(tagged)], recipe.seed, runner, "Training the tagger", size)
        with runner.job("Jack-knifing the tagger") as job:
            return tagger, Tagger.jackknife(job, tagged, seed=recipe.seed, bytes=size)

    known = training.spelling, recipe.classes, recipe.lexicon
    key = training.cache.key("tagger", tagged, *known, recipe.seed, size)
    tagger, guessed = training.cache.get(key, work)
    return tagger, with_columns(gold, guessed, TAGS)


def jackknife_guesser(
    training: Training, sources: Sequence[Source], *, reads_tags: bool
) -> tuple[LabelGuesser | None, Sequence[Source]]:
    """For labels first: a guesser from the first source, and all sources with its guesses."""
    recipe, runner = training.recipe, training.runner
    if not recipe.label_first:
        return None, sources
    gold, *others = (one.trees if reads_tags else one.trees.without_tags() for one in sources)
    more = [Source(recipe.guessed_labels, "taught")] if recipe.guessed_labels else []
    labelled = [Source(gold), *more]

    def work() -> tuple[LabelGuesser, Corpus]:
        with runner.job("Training the label guesser") as job:
            guesser = LabelGuesser.train(job, labelled, seed=recipe.seed)
            return guesser, LabelGuesser.jackknife(job, labelled, seed=recipe.seed)

    guesser, first = training.cache.get(
        training.cache.key("guesser", labelled, training.spelling, recipe.seed), work
    )
    guessed = [first, *(guesser.guess(runner.unseen_job(), trees) for trees in others)]
    return guesser, [
        replace(source, trees=with_columns(source.trees, hints, ["hint"]))
        for source, hints in zip(sources, guessed, strict=True)
    ]
