"""Who parses the raw text, and a teacher's parse of it."""

import time
from functools import partial
from typing import TypeAlias, get_args

from depboot._native import Corpus
from depboot.bootstrapping.setup import Setup
from depboot.cache import JSON, Codec
from depboot.cluster import spread
from depboot.columns import blocks_of, first_words
from depboot.errors import DepbootError
from depboot.options.strategies import LabellerName, OwnParser
from depboot.parsers import KINDS, Parser, ParserKind
from depboot.progress import Runner

Labeller: TypeAlias = LabellerName | OwnParser

_TAUGHT_WORDS = 1_000_000
_SLOWLY_TAUGHT_WORDS = 600_000
_BLOCK_WORDS = 50_000
"""Parses are kept in blocks of this many words, so that little is ever lost."""


def name_of(labeller: Labeller) -> str:
    return labeller if isinstance(labeller, str) else labeller.name


def kind_of(labeller: Labeller) -> ParserKind:
    if isinstance(labeller, Parser) or (
        isinstance(labeller, type) and issubclass(labeller, Parser)
    ):
        return labeller
    names = [name for name in get_args(LabellerName) if name in KINDS]
    if not isinstance(labeller, str) or labeller not in names:
        raise DepbootError(
            f"There is no labeller {labeller!r} here. Choose from {', '.join(names)}, or from "
            "Python give a depboot.Parser."
        )
    return KINDS[labeller]


def label_text(setup: Setup, teacher: Parser) -> Corpus:
    """The teacher's parse of as much raw text as the budget allows, with its likeliest arcs."""
    cache, pool, slow = setup.cache, setup.raw.pool, teacher.is_slow
    words, identity = _SLOWLY_TAUGHT_WORDS if slow else _TAUGHT_WORDS, cache.key(teacher)
    if slow or setup.budget is not None:
        timing = partial(_words_per_minute, teacher, first_words(pool, 3_000), setup.runner)
        speed = cache.get(cache.key("speed", identity), timing, JSON, lasting=True)
        words = min(round(setup.budget * speed) if setup.budget else words, pool.word_count)
        setup.runner.listener.note(
            f"The teacher will parse {words:,} words, in about {words / speed:.1f} minutes. "
            "--budget sets the minutes."
        )
    chosen = first_words(pool, max(words, int(pool.lengths()[0])))
    blocks = {cache.key("parsed", identity, one): one for one in blocks_of(chosen, _BLOCK_WORDS)}
    codec, parts = Codec.native(Corpus), []
    found = {key: cache.read(key, codec, lasting=slow) for key in blocks}
    missing = [block for key, block in blocks.items() if found[key] is None]
    with (
        setup.runner.listener.task("The teacher parses raw text") as progress,
        spread(_label, teacher, missing, setup.runner) as parses,
    ):
        for key in blocks:
            parts.append(found[key] or cache.get(key, parses.__next__, codec, shared=False))
            progress(sum(part.word_count for part in parts) / chosen.word_count)
    return Corpus.concat(parts)


def _label(teacher: Parser, block: Corpus, runner: Runner) -> Corpus:
    return teacher.analyse(block, runner, scored=True)


def _words_per_minute(teacher: Parser, sample: Corpus, runner: Runner) -> float:
    began = time.perf_counter()
    _label(teacher, sample, runner)
    return 60 * sample.word_count / (time.perf_counter() - began)
