"""The stages in which the neural parser's network is trained.

A related treebank comes first and alone, so that all folds share that work. It is then reviewed
beside the user's trees, and those have the last stage to themselves.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from depboot._native import Biaffine, Corpus, Tagger
from depboot.parsers.protocol import Phase, Source, Training
from depboot.parsers.related import as_if_guessed, has_related, with_copies
from depboot.progress import Runner


class _Settings(TypedDict, total=False):
    input_width: int
    units: int
    epochs: int | None
    epoch_scale: float
    learning_rate_scale: float
    batch_words: int
    dropout: float
    feature_dropout: float
    tag_dropout: float


_WITH_ENCODER = _Settings(input_width=256, units=192, feature_dropout=0.5, tag_dropout=0.5)
_ENCODER_RATE_SCALE = 0.5
_FEWEST_BATCHES, _SMALLEST_BATCH = 5, 100
"""In whole batches, thirty trees would make too few steps."""
_FEW_WORDS = 10_000
_BESIDE_RELATED = _Settings(batch_words=200, dropout=0.2, feature_dropout=0.25)
"""For fewer gold words than `_FEW_WORDS`."""
_PRETRAINING = Phase(learning_rate_scale=1.4)
_AFTER_RELATED = Phase(epoch_scale=0.13, learning_rate_scale=0.3)
_PRETRAINED_WORDS, _MOST_PASSES = 400_000, 20


def pretrained(training: Training) -> Biaffine | None:
    """A network that knows the related trees alone, if there are any."""
    recipe, related = training.recipe, [one for one in training.others if one.role == "related"]
    if not related:
        return None

    def work() -> Biaffine:
        copies = with_copies(related, _PRETRAINED_WORDS, recipe.epochs or _MOST_PASSES, recipe.seed)
        # The network takes its labels and tags from gold trees.
        sources = [Source(related[0].trees, weight=0.01), *copies]
        guesses = [as_if_guessed(one.trees, number) for number, one in enumerate(sources)]
        stage = replace(training, phase=_PRETRAINING, title="Learning the related treebank")
        settings = _BESIDE_RELATED | _Settings(epochs=1)
        return _train(stage, sources, None if recipe.given_tags else guesses, None, settings)

    key = training.cache.key("pretrained", replace(recipe, lexicon=None), training.spelling)
    return training.cache.get(key, work)


def reviewed(training: Training) -> tuple[Source, ...]:
    """The sources to learn beside the gold trees."""
    recipe, words = training.recipe, training.phase.related_words
    return with_copies(training.others, words, recipe.epochs or _MOST_PASSES, recipe.seed ^ 1)


def guesses_for(sources: Sequence[Source], tagger: Tagger, runner: Runner) -> list[Corpus]:
    return [
        as_if_guessed(source.trees, number)
        if source.role == "related"
        else tagger.tag(runner.unseen_job(), source.trees.keep(()))
        for number, source in enumerate(sources)
    ]


def train_network(
    training: Training,
    sources: Sequence[Source],
    guesses: list[Corpus] | None,
    start: Biaffine | None,
) -> Biaffine:
    """The first source is the gold trees."""
    if not has_related(sources):
        return _train(training, sources, guesses, start, _Settings())
    settings = _BESIDE_RELATED if training.gold.word_count < _FEW_WORDS else _Settings()
    mixed = _train(training, sources, guesses, start, settings)
    last = replace(training, phase=_AFTER_RELATED, title=f"{training.title}: your trees alone")
    return _train(last, sources[:1], guesses and guesses[:1], mixed, settings)


def _train(
    training: Training,
    sources: Sequence[Source],
    guesses: list[Corpus] | None,
    start: Biaffine | None,
    changes: _Settings,
) -> Biaffine:
    recipe, phase = training.recipe, training.phase
    words = sum(source.trees.word_count for source in sources)
    settings = _Settings(
        epochs=recipe.epochs,
        epoch_scale=phase.epoch_scale,
        learning_rate_scale=phase.learning_rate_scale,
        batch_words=min(phase.batch_words, max(words // _FEWEST_BATCHES, _SMALLEST_BATCH)),
    )
    settings |= changes
    if recipe.encoder is not None:
        settings |= _WITH_ENCODER
        settings["learning_rate_scale"] = min(phase.learning_rate_scale, _ENCODER_RATE_SCALE)
    with training.runner.job(training.title) as job:
        return Biaffine.train(
            job, sources, guesses, seed=recipe.seed, vectors=recipe.vectors, init=start, **settings
        )
