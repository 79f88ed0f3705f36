"""The neural parser: a biaffine network that corrects a perceptron tagger's guesses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from depboot._native import Biaffine, Corpus
from depboot.columns import TAGS, agree, blocks_of, is_tagged, with_columns
from depboot.parsers.archive import Entry, Parts
from depboot.parsers.encoder import FrozenEncoder, with_encoder
from depboot.parsers.native import NativeParser, jackknife_guesser, jackknife_tagger, learn_rules
from depboot.parsers.network import guesses_for, pretrained, reviewed, train_network
from depboot.parsers.protocol import Recipe, Source, Training
from depboot.progress import Runner

_TAGGER_BYTES = 3 << 19
_FEWEST_TO_TAG = 800
_ENCODED_WORDS = 10_000
"""An encoder's vectors take kilobytes a word, so only this many are held at once."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Neural(NativeParser):
    name, core_type = "neural", Biaffine
    continues, reads_vectors, taught_words = True, True, 2_000_000

    encoder: FrozenEncoder | None = None
    writes_guesses: bool = False
    """The perceptron's tags are the better ones, as after a very short training or on few trees."""

    @property
    def words_per_second(self) -> float:
        return 1_500 if self.encoder else 170_000

    @classmethod
    def train(cls, training: Training) -> Self:
        recipe, runner = training.recipe, training.runner
        start = training.start if isinstance(training.start, Neural) else None
        encoder, training = (
            with_encoder(training) if recipe.encoder is not None else (None, training)
        )
        tagger, jackknifed = jackknife_tagger(training, _TAGGER_BYTES)
        core = start.core if start else pretrained(training)
        others = reviewed(training)
        guesses = None
        if tagger:
            guesses = [jackknifed, *guesses_for(others, tagger, runner)]
        # The network tags as it parses, so the guesser before it sees no tags.
        guesser, sources = jackknife_guesser(
            training, [Source(training.gold), *others], reads_tags=not tagger
        )
        core = train_network(training, sources, guesses, core)
        parser = cls(
            core=core,
            tagger=tagger,
            guesser=guesser,
            classes=recipe.classes,
            spelling=training.spelling,
            rules=learn_rules(training),
            lexicon=recipe.lexicon,
            encoder=encoder,
        )
        # In general the network's tags are the better ones, once it has had enough to learn from.
        is_starved = training.gold.word_count < _FEWEST_TO_TAG and not training.others
        usual = (
            start.writes_guesses and (is_starved or bool(recipe.epochs)) if start else is_starved
        )
        lead = parser._lead_of_guesses(training.dev, runner) if training.dev else 0
        return replace(parser, writes_guesses=lead > 1 or (usual and lead > -1))

    def _lead_of_guesses(self, dev: Corpus, runner: Runner) -> float:
        """In standard errors, so that a small dev set does not decide by chance."""
        if self.tagger is None:
            return 0
        words = self.guessable(self.readable(dev), runner)
        guessed, corrected = (
            np.sum([agree(dev, tagged, name) for name in TAGS], axis=0)
            for tagged in (self.tagger.tag(runner.unseen_job(), words), self.parse(words, runner))
        )
        lead = (guessed - corrected)[is_tagged(dev)]
        return float(lead.sum() / max(np.sqrt(np.square(lead).sum()), 1))

    def parse(self, corpus: Corpus, runner: Runner, scored: bool = False) -> Corpus:
        job = runner.unseen_job()

        def parse(words: Corpus) -> Corpus:
            guesses = self.tagger.tag(job, words) if self.tagger else None
            written = guesses if self.writes_guesses else None
            # The rules must see the tags that will be written.
            parsed: Corpus = self.core.parse(job, written or words, guesses, scored, self.rules)
            return with_columns(parsed, written, TAGS) if written else parsed

        corpus = self.guess_labels(self.guessable(corpus, runner), runner)
        if self.encoder is None or not len(corpus):
            return parse(corpus)
        blocks = map(self.encoder.add_to, blocks_of(corpus, _ENCODED_WORDS))
        return Corpus.concat([parse(block).with_context(None) for block in blocks])

    def own_recipe(self, recipe: Recipe) -> Recipe:
        return replace(
            recipe,
            parser=type(self),
            related=None,
            lexicon=recipe.lexicon or self.lexicon,
            classes=self.classes,
            vectors=None,
            encoder=self.encoder.function if self.encoder else None,
            given_tags=self.given_tags,
            label_first=self.guesser is not None,
        )

    def store(self, parts: Parts) -> Entry:
        encoder = self.encoder.store() if self.encoder else None
        return super().store(parts) | {"encoder": encoder, "writes_guesses": self.writes_guesses}

    @classmethod
    def load(cls, entry: Entry, parts: Parts) -> Self:
        encoder = FrozenEncoder.load(entry["encoder"], parts.encoder) if entry["encoder"] else None
        parser = super().load(entry, parts)
        return replace(parser, encoder=encoder, writes_guesses=bool(entry["writes_guesses"]))
