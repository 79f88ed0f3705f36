"""Training parsers on one split, and making whole models of them."""

import io
from dataclasses import dataclass, field, replace

import numpy as np

from depboot._native import Corpus, Lemmatizer, Lexicon, Segmenter, Style, __version__
from depboot.cache import Cache, Codec
from depboot.model import Model
from depboot.model.confidence import Confidence
from depboot.model.core import About, Described
from depboot.model.fit import known_on_dev
from depboot.parsers import KINDS, Parser, Phase, Recipe, Source, Training
from depboot.parsers.archive import Parts, pack, unpack
from depboot.progress import Runner, result_of
from depboot.scoring import score_annotated
from depboot.scoring.interval import interval
from depboot.segment import train_segmenter
from depboot.training.labels import reduce_labels
from depboot.training.split import Split, describe, fingerprints
from depboot.treebank import Treebank

CONTINUING = Phase(epoch_scale=0.3, learning_rate_scale=0.3)
_BRIEF_REVIEW = Phase(epoch_scale=0.6, related_words=60_000)
"""After a related treebank, this loses a point of LAS, in a third of the time."""
_SCORES = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS", "LS")


@dataclass(frozen=True)
class Plan:
    """One training on the gold trees. Plans that differ only in their names share a result."""

    title: str = field(compare=False)
    recipe: Recipe
    others: tuple[Source, ...] = ()
    """The sources besides the gold trees."""
    start: Parser | None = None
    phase: Phase = field(default_factory=Phase)
    gold: Corpus | None = None
    """Trees that take the place of the treebank."""
    series: str = field(default="model", compare=False)
    """The learning curve that it belongs to."""

    @property
    def taught_words(self) -> int:
        taught = [self.gold, *(source.trees for source in self.others)]
        return sum(trees.word_count for trees in taught if trees)


@dataclass(frozen=True)
class Trainer:
    split: Split
    seed: int
    runner: Runner
    cache: Cache = field(default_factory=Cache)

    def key(self, plan: Plan) -> str:
        split = self.split
        return self.cache.key("parser", plan, split.gold, split.spelling, split.dev_corpus)

    def fit(self, plan: Plan, *, stored: bool = True, lasting: bool = False) -> Parser:
        """Trains a parser, unless an earlier stage or an interrupted run has done so."""
        recipe, kind = plan.recipe, plan.recipe.parser
        if isinstance(kind, Parser):
            return kind

        codec = _parser_codec(recipe) if stored and kind in KINDS.values() else None
        shared = not (plan.others or plan.start)
        return self.cache.get(
            self.key(plan),
            lambda: kind.train(self._training(plan)),
            codec,
            shared=shared,
            lasting=lasting,
        )

    def _training(self, plan: Plan) -> Training:
        recipe, split, job = plan.recipe, self.split, self.runner.unseen_job()
        gold = plan.gold or split.gold
        gold = reduce_labels(gold, recipe.max_labels) if recipe.max_labels else gold
        if recipe.oracle_labels:
            gold = gold.with_column("hint", *split.gold.column("deprel"))

        def known(trees: Corpus, lexicon: Lexicon | None) -> Corpus:
            trees = trees.with_spelling(split.spelling).with_classes(recipe.classes)
            return lexicon.list(job, trees) if lexicon else trees

        others = [replace(one, trees=known(one.trees, recipe.lexicon)) for one in plan.others]
        # A parser that continues on gold trees alone is being finished.
        if recipe.related and (plan.others or not plan.start):
            others.append(Source(known(recipe.related, None), "related", trusted_tags=True))
        return Training(
            recipe=recipe,
            gold=self._held_out(known(split.in_all_styles(gold), None), recipe.lexicon),
            others=tuple(others),
            spelling=split.spelling,
            dev=split.dev_corpus,
            start=plan.start,
            phase=plan.phase,
            title=plan.title,
            runner=self.runner,
            cache=self.cache,
        )

    def _held_out(self, gold: Corpus, lexicon: Lexicon | None) -> Corpus:
        job = self.runner.unseen_job()
        return lexicon.list_held_out(job, gold, self.seed) if lexicon else gold

    def on_dev(self, parser: Parser, plan: Plan, raw: Corpus | None = None) -> Corpus:
        """A scored parse of dev by the whole model."""
        assert self.split.dev_corpus is not None
        model = self.model(parser, plan, self.split.train, raw)
        return model.analyse(parser.readable(self.split.dev_corpus), self.runner, scored=True)

    def cross_validated(self, plan: Plan) -> tuple[Treebank, Corpus]:
        """The trees that the folds hold out, and their scored parse."""
        folds = self.split.folds
        plan = replace(plan, phase=_BRIEF_REVIEW) if plan.recipe.related else plan

        def parse(fold: Split) -> Corpus:
            trainer = replace(self, split=fold, runner=self.runner.silent)
            return trainer.on_dev(trainer.fit(plan), plan)

        parses = []
        with (
            self.runner.listener.task(f"{plan.title}: cross-validation") as progress,
            self.runner.lanes(len(folds)) as lanes,
        ):
            for parsed in [lanes.submit(parse, fold) for fold in folds]:
                parses.append(result_of(parsed))
                progress(len(parses) / len(folds))
        return Treebank.concat(fold.dev for fold in folds if fold.dev), Corpus.concat(parses)

    def finish(self, parser: Parser, plan: Plan, raw: Corpus | None = None) -> Model:
        """Adds confidence, a segmenter and a lemmatiser, and teaches any trees held out.

        Args:
            raw: Sentences that show the case of more words, and abbreviations.
        """
        split, confidence = self.split, None
        about = About(
            version=__version__,
            seed=self.seed,
            train=describe(split.whole),
            taught_words=plan.taught_words,
        )
        if plan.recipe.related:
            about["related_words"] = plan.recipe.related.word_count
        if split.dev or split.folds:
            dev, parsed = (
                (split.dev, self.on_dev(parser, plan, raw))
                if split.dev
                else self.cross_validated(plan)
            )
            confidence = Confidence.fit(dev.to_corpus(), parsed)
            about |= self._figures(dev, parsed)
        if split.held_out:
            again = (
                Plan("", plan.recipe, start=parser, phase=CONTINUING) if parser.continues else plan
            )
            on_all = replace(self, split=Split(split.whole, split.whole, None))
            parser = on_all.fit(replace(again, title="Learning the held-out trees"))
        learned = np.unique(fingerprints(split.whole)).astype("<u8").tobytes()
        model = self.model(parser, plan, split.whole, raw)
        segmenter = self.segmenter()
        if raw:
            segmenter = segmenter.with_abbreviations(self.runner.unseen_job(), raw)
        return replace(
            model, segmenter=segmenter, confidence=confidence, about=about, learned=learned
        )

    def _figures(self, dev: Treebank, parsed: Corpus) -> About:
        split, evaluation = self.split, score_annotated(dev, parsed)
        first, scores = split if split.dev else split.folds[0], evaluation.percentages()
        assert first.dev_corpus is not None
        how = (
            Described(held_out=split.held_out)
            if split.dev
            else Described(held_out=True, folds=len(split.folds))
        )
        bounds = {name: interval(evaluation, name) for name in _SCORES}
        return About(
            dev=describe(dev) | how,
            dev_scores={name: scores[name] for name in _SCORES},
            dev_intervals={name: pair for name, pair in bounds.items() if pair},
            dev_known=known_on_dev(first.gold, first.dev_corpus),
        )

    def model(self, parser: Parser, plan: Plan, trees: Treebank, raw: Corpus | None) -> Model:
        """The parser with what these trees teach of style and lemmas."""
        lemmatizer, style = self.lemmatizer(trees, plan.recipe.lexicon), self.style(trees, raw)
        return Model(parser, lemmatizer, spelling=self.split.spelling, style=style)

    def segmenter(self) -> Segmenter:
        whole = self.split.whole
        key = self.cache.key("segmenter", whole, self.seed)
        return self.cache.get(key, lambda: train_segmenter(whole, self.runner, self.seed))

    def lemmatizer(self, trees: Treebank, lexicon: Lexicon | None = None) -> Lemmatizer:
        def train() -> Lemmatizer:
            gold = self._held_out(self.split.in_all_styles(trees.to_corpus()), lexicon)
            with self.runner.job("Training the lemmatiser") as job:
                return Lemmatizer.train(job, gold, seed=self.seed)

        key = self.cache.key("lemmatizer", trees, lexicon, self.split.spelling, self.seed)
        return self.cache.get(key, train)

    def style(self, trees: Treebank, raw: Corpus | None = None) -> Style:
        spelling = self.split.spelling

        def train() -> Style:
            gold, text = (
                trees.to_corpus().with_spelling(spelling),
                raw and raw.with_spelling(spelling),
            )
            with self.runner.job("Learning the use of capitals") as job:
                return Style.train(job, gold, text, seed=self.seed)

        return self.cache.get(self.cache.key("style", trees, raw, spelling, self.seed), train)


def _parser_codec(recipe: Recipe) -> Codec[Parser]:
    def load(data: bytes) -> Parser:
        parts = Parts(kinds=KINDS, encoder=recipe.encoder)
        with unpack(io.BytesIO(data), "A stage", parts) as stored:
            parser: Parser = parts.get_parser(stored["model"])
            return parser

    return Codec(lambda parser: pack(lambda parts: parts.put_parser(parser)), load)
