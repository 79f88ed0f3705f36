"""One way of learning to tag and parse, on integer columns."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from depboot import _native as native
from depboot._native import Corpus
from depboot.errors import DepbootError
from depboot.model import Model, ParserKind
from depboot.model.context import Context, Encoder, encode
from depboot.model.pipeline import blocks_of
from depboot.progress import Runner
from depboot.training.labels import Oracle, reduce_labels, with_hints

_RESUME_SETTINGS: dict[str, object] = {"effort": 0.3, "pace": 0.3}
_ENCODER_SETTINGS: dict[str, object] = {
    "shape": {"input": 256, "units": 192},
    "pace": 0.5,
    "feature_dropout": 0.5,
    "tag_dropout": 0.5,
}
_AMPLE_WORDS = 200_000
"""With this much tagged silver, a hidden layer serves the transition parser better."""


def _is_ample(silver: Corpus) -> bool:
    tagged = (silver.column("upos")[0] != native.UNKNOWN) | (
        silver.column("xpos")[0] != native.UNKNOWN
    )
    return int(tagged.sum()) >= _AMPLE_WORDS


@dataclass(frozen=True)
class Recipe:
    """Which parser learns, and what it knows besides the trees."""

    parser: ParserKind = "neural"
    seed: int = 0
    _: KW_ONLY
    given_tags: bool = False
    classes: native.WordClasses | None = None
    vectors: native.WordVectors | None = None
    """Only the neural parser reads vectors, and an encoder."""
    encoder: Encoder | None = None
    label_first: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    """Passed to the parser's trainer, such as `epochs`."""
    trusts_silver_tags: bool = False
    """The silver trees come from a better tagger, so ours learns from them too."""
    max_labels: int | None = None
    guesses: Corpus | None = None
    """More labelled words for the label guesser."""
    oracle_labels: bool = False
    """The parser reads gold labels in place of guesses."""

    def __post_init__(self) -> None:
        if self.parser not in get_args(ParserKind):
            kinds = ", ".join(get_args(ParserKind))
            raise DepbootError(f"There is no parser {self.parser!r}. Choose from: {kinds}.")
        if not 0 <= self.seed < 2**63:
            raise DepbootError(f"The seed must be a whole number from 0 up, not {self.seed}.")
        if self.max_labels is not None and self.max_labels < 1:
            raise DepbootError(f"--max-labels must be at least 1, not {self.max_labels}.")
        if self.encoder is not None and self.parser != "neural":
            raise DepbootError(f"Only the neural parser can use an encoder, not the {self.parser}.")


@dataclass(frozen=True, eq=False)
class Learner:
    """A recipe and its gold trees. What depends on those alone is computed once for all fits."""

    recipe: Recipe
    gold: Corpus
    runner: Runner

    def fit(
        self,
        silver: Corpus | None = None,
        *,
        init: Model | None = None,
        title: str = "Training",
    ) -> Model:
        """Trains on the gold trees and any `silver` ones, which may be partial.

        Args:
            init: A neural model to continue from.
        """
        recipe = self.recipe
        tagger, guesser, gold = self._front
        settings: dict[str, Any] = {"seed": recipe.seed, **recipe.settings}
        silver = silver.with_classes(recipe.classes) if silver else None
        if silver and tagger and recipe.trusts_silver_tags:
            with self.runner.job(f"{title}: tagger") as job:
                tagger = native.Tagger.train(job, self._gold, silver, seed=recipe.seed)
        job = self.runner.unseen_job()
        if (
            silver
            and recipe.trusts_silver_tags
            and recipe.parser == "transition"
            and _is_ample(silver)
        ):
            # The hidden layer does best on the teacher's own tags.
            settings["hidden"] = True
        elif silver and tagger:
            # A perceptron should learn from the tags that it will be given.
            silver = tagger.tag(job, silver.without_tags())
        if silver and guesser:
            silver = with_hints(silver, guesser.guess(job, self._guessable(silver)))
        parser: native.NeuralParser | native.GraphParser | native.TransitionParser
        context = None
        if recipe.encoder is not None:
            context, gold = self._encoded
            silver = context.add_to(silver) if silver else None
            settings = {**_ENCODER_SETTINGS, **settings}
        with self.runner.job(title) as job:
            if recipe.parser == "neural":
                earlier = init.parser if init else None
                assert earlier is None or isinstance(earlier, native.NeuralParser)
                settings["given_tags"] = recipe.given_tags
                parser = native.NeuralParser.train(
                    job, gold, silver, vectors=recipe.vectors, init=earlier, **settings
                )
            else:
                kind = native.GraphParser if recipe.parser == "graph" else native.TransitionParser
                parser = kind.train(job, gold, silver, lemmas=recipe.given_tags, **settings)
        return (Oracle if recipe.oracle_labels else Model)(
            parser,
            tagger,
            guesser,
            classes=recipe.classes,
            context=context,
            given_tags=recipe.given_tags,
        )

    def resume(self, model: Model, *, title: str) -> Model:
        """Continues a neural model on the gold trees, gently enough to keep what it knows."""
        return self.with_settings(**_RESUME_SETTINGS).fit(init=model, title=title)

    def catch_up(self, model: Model, silver: Corpus | None, *, title: str) -> Model:
        """What `model` would be had it learned from all our gold trees, and `silver`."""
        if self.recipe.parser == "neural":
            return self.resume(model, title=title)
        return self.fit(silver, title=title)

    def with_settings(self, **settings: object) -> "Learner":
        """The same learner with other settings for the parser, sharing what has been computed."""
        return self.changed(
            recipe=replace(self.recipe, settings={**self.recipe.settings, **settings})
        )

    def changed(self, **fields: Any) -> "Learner":
        """For changes that leave good what has been computed."""
        other = replace(self, **fields)
        other.__dict__.update({k: v for k, v in self.__dict__.items() if k.startswith("_")})
        return other

    def borrow_tagger(self, other: "Learner") -> None:
        """Takes the tagger that a learner on the same trees has trained, if ours would equal it."""
        ours, theirs = (
            (one.parser == "neural", one.seed, one.given_tags, one.classes, one.max_labels)
            for one in (self.recipe, other.recipe)
        )
        if ours == theirs and "_tagged" in other.__dict__:
            self.__dict__["_tagged"] = other._tagged

    @cached_property
    def _gold(self) -> Corpus:
        kept = self.recipe.max_labels
        gold = self.gold if kept is None else reduce_labels(self.gold, kept)
        return gold.with_classes(self.recipe.classes)

    @cached_property
    def _tagged(self) -> tuple[native.Tagger | None, Corpus]:
        recipe, gold = self.recipe, self._gold
        if recipe.parser == "neural" or recipe.given_tags:
            return None, gold
        with self.runner.job("Training the tagger") as job:
            tagger = native.Tagger.train(job, gold, seed=recipe.seed)
            return tagger, native.Tagger.jackknife(job, gold, seed=recipe.seed)

    def _guessable(self, corpus: Corpus) -> Corpus:
        """A neural parser tags as it parses, so the guesser before it sees no tags."""
        blind = self.recipe.parser == "neural" and not self.recipe.given_tags
        return corpus.without_tags() if blind else corpus

    @cached_property
    def _front(self) -> tuple[native.Tagger | None, native.LabelGuesser | None, Corpus]:
        """What runs before the parser, and the gold trees as it would leave unseen sentences."""
        recipe, (tagger, gold), guesser = self.recipe, self._tagged, None
        if recipe.oracle_labels:
            gold = with_hints(gold, gold, "deprel")
        elif recipe.label_first:
            lessons = self._guessable(gold), recipe.guesses
            with self.runner.job("Training the label guesser") as job:
                guesser = native.LabelGuesser.train(job, *lessons, seed=recipe.seed)
                guessed = native.LabelGuesser.jackknife(job, *lessons, seed=recipe.seed)
            gold = with_hints(gold, guessed)
        return tagger, guesser, gold

    @cached_property
    def _encoded(self) -> tuple[Context, Corpus]:
        encoder, parts = self.recipe.encoder, []
        assert encoder is not None
        with self.runner.listener.task("Encoding the treebank") as progress:
            for block in blocks_of(self.gold, 5_000):
                parts.append(encode(encoder, block))
                progress(sum(map(len, parts)) / self.gold.word_count)
        vectors = np.concatenate(parts)
        context = Context.fit(encoder, vectors)
        return context, self._front[2].with_context(context.standardise(vectors))
