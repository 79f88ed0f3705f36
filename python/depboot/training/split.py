"""The gold trees of a run, and how a tagger and parser become a whole model on them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from depboot import _native as native
from depboot._native import Corpus
from depboot.model import Model
from depboot.model.confidence import Confidence
from depboot.model.pipeline import require_tags
from depboot.progress import Runner
from depboot.scoring import score_annotated
from depboot.segment import train_segmenter
from depboot.training import checks
from depboot.training.learner import Learner, Recipe
from depboot.treebank import Treebank

_SCORES = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS", "LS")


@dataclass(frozen=True, eq=False)
class Split:
    whole: Treebank
    """The treebank as it was given."""
    train: Treebank
    dev: Treebank | None
    """Missing only where none was given and the treebank is too small to spare one."""
    seed: int
    runner: Runner

    @staticmethod
    def of(whole: Treebank, dev: Treebank | None, recipe: Recipe, runner: Runner) -> "Split":
        # Counts the labels now, since the part that is learned first may stay under the limit.
        whole.to_corpus(["deprel"])
        train = whole
        if recipe.given_tags:
            for treebank in (whole, *([dev] if dev else [])):
                require_tags(treebank, treebank.to_corpus())
        if dev is not None:
            checks.check_unseen(dev, "dev", whole, runner)
        else:
            train, dev = checks.hold_out(whole, recipe.seed, runner)
        return Split(whole, train, dev, recipe.seed, runner)

    @property
    def held_out(self) -> bool:
        """Whether dev was taken from the treebank."""
        return self.train is not self.whole

    @cached_property
    def gold(self) -> Corpus:
        return self.train.to_corpus()

    def finish(self, model: Model, recipe: Recipe, silver: Corpus | None = None) -> Model:
        """Adds confidence, a segmenter and a lemmatiser to a model that learned from `train` by
        this recipe and `silver`, and lets it learn from any trees that were held out."""
        about: dict[str, Any] = {
            "version": native.__version__,
            "seed": self.seed,
            "train": describe(self.whole),
            "taught_words": silver.word_count if silver else 0,
        }
        confidence = None
        if self.dev is not None:
            gold = self.dev.to_corpus()
            model = replace(model, lemmatizer=self.lemmatizer)
            parsed = model.analyse(model.readable(gold), self.runner, scored=True)
            confidence = Confidence.fit(gold, parsed)
            scores = score_annotated(self.dev, parsed).percentages()
            about["dev"] = describe(self.dev) | {"held_out": self.held_out}
            about["dev_scores"] = {name: scores[name] for name in _SCORES}
        if self.held_out:
            learner = Learner(recipe, self.whole.to_corpus(), self.runner)
            model = learner.catch_up(model, silver, title="Learning the held-out trees")
        return replace(
            model,
            confidence=confidence,
            about=about,
            segmenter=self.segmenter,
            lemmatizer=self._whole_lemmatizer if self.held_out else self.lemmatizer,
        )

    @cached_property
    def segmenter(self) -> native.Segmenter:
        return train_segmenter(self.whole, self.runner, self.seed)

    @cached_property
    def lemmatizer(self) -> native.Lemmatizer:
        return self._train_lemmatizer(self.gold)

    @cached_property
    def _whole_lemmatizer(self) -> native.Lemmatizer:
        return self._train_lemmatizer(self.whole.to_corpus())

    def _train_lemmatizer(self, gold: Corpus) -> native.Lemmatizer:
        with self.runner.job("Training the lemmatiser") as job:
            return native.Lemmatizer.train(job, gold, seed=self.seed)


def describe(treebank: Treebank) -> dict[str, Any]:
    """Without its folder, which is nobody's business once a model is shared."""
    name = treebank.source.replace("\\", "/").rpartition("/")[2]
    return {"source": name, "sentences": len(treebank), "words": treebank.word_count}
