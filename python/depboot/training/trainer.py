"""Training parsers on one split, and making whole models of them."""

import io
from dataclasses import dataclass, field, replace

import numpy as np

from depboot._native import Corpus, Lemmatizer, Segmenter, Style, __version__
from depboot.cache import Cache, Codec
from depboot.model import Model
from depboot.model.confidence import Confidence
from depboot.model.core import About
from depboot.model.fit import known_on_dev
from depboot.parsers import KINDS, Parser, Phase, Recipe, Source, Training
from depboot.parsers.archive import Parts, pack, unpack
from depboot.progress import Runner
from depboot.scoring import score_annotated
from depboot.segment import train_segmenter
from depboot.training.labels import reduce_labels
from depboot.training.split import Split, describe, fingerprints
from depboot.treebank import Treebank

CONTINUING = Phase(epoch_scale=0.3, learning_rate_scale=0.3)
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
    series: str = field(default="model", compare=False)
    """The learning curve that it belongs to."""

    @property
    def taught_words(self) -> int:
        return sum(source.trees.word_count for source in self.others)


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

        def train() -> Parser:
            gold, classes, spelling = self.split.gold, recipe.classes, self.split.spelling
            gold = reduce_labels(gold, recipe.max_labels) if recipe.max_labels else gold
            if recipe.oracle_labels:
                gold = gold.with_column("hint", *self.split.gold.column("deprel"))
            others = (
                replace(one, trees=one.trees.with_spelling(spelling).with_classes(classes))
                for one in plan.others
            )
            training = Training(
                recipe=recipe,
                gold=self.split.in_all_styles(gold).with_classes(classes),
                others=tuple(others),
                spelling=spelling,
                dev=self.split.dev_corpus,
                start=plan.start,
                phase=plan.phase,
                title=plan.title,
                runner=self.runner,
                cache=self.cache,
            )
            return kind.train(training)

        codec = _parser_codec(recipe) if stored and kind in KINDS.values() else None
        shared = not (plan.others or plan.start)
        return self.cache.get(self.key(plan), train, codec, shared=shared, lasting=lasting)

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
        if split.dev and (dev := split.dev_corpus):
            model = self.model(parser, split.train, raw)
            parsed = model.analyse(parser.readable(dev), self.runner, scored=True)
            confidence = Confidence.fit(dev, parsed)
            scores = score_annotated(split.dev, parsed).percentages()
            about["dev"] = describe(split.dev) | {"held_out": split.held_out}
            about["dev_scores"] = {name: scores[name] for name in _SCORES}
            about["dev_known"] = known_on_dev(split.gold, dev)
        if split.held_out:
            again = (
                Plan("", plan.recipe, start=parser, phase=CONTINUING) if parser.continues else plan
            )
            on_all = replace(self, split=Split(split.whole, split.whole, None))
            parser = on_all.fit(replace(again, title="Learning the held-out trees"))
        learned = np.unique(fingerprints(split.whole)).astype("<u8").tobytes()
        model = self.model(parser, split.whole, raw)
        segmenter = self.segmenter()
        if raw:
            segmenter = segmenter.with_abbreviations(self.runner.unseen_job(), raw)
        return replace(
            model, segmenter=segmenter, confidence=confidence, about=about, learned=learned
        )

    def model(self, parser: Parser, trees: Treebank, raw: Corpus | None) -> Model:
        """The parser with what these trees teach of style and lemmas."""
        style = self.style(trees, raw)
        return Model(parser, self.lemmatizer(trees), spelling=self.split.spelling, style=style)

    def segmenter(self) -> Segmenter:
        whole = self.split.whole
        key = self.cache.key("segmenter", whole, self.seed)
        return self.cache.get(key, lambda: train_segmenter(whole, self.runner, self.seed))

    def lemmatizer(self, trees: Treebank) -> Lemmatizer:
        def train() -> Lemmatizer:
            with self.runner.job("Training the lemmatiser") as job:
                return Lemmatizer.train(
                    job, self.split.in_all_styles(trees.to_corpus()), seed=self.seed
                )

        return self.cache.get(
            self.cache.key("lemmatizer", trees, self.split.spelling, self.seed), train
        )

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
