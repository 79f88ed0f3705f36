"""Work that several learners, strategies or raw corpora share is done once, and kept in memory."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from depboot._native import Corpus
from depboot.progress import Runner
from depboot.training import Learner, Recipe

T = TypeVar("T")


class Shelf:
    """For one set of gold trees."""

    def __init__(self) -> None:
        self._learners: list[Learner] = []
        self._made = WeakKeyDictionary[object, dict[Hashable, Any]]()

    def learner(self, recipe: Recipe, gold: Corpus, runner: Runner) -> Learner:
        """The same recipe gives the same learner, and like recipes share their tagger."""
        for earlier in self._learners:
            if earlier.recipe == recipe:
                return earlier
        learner = Learner(recipe, gold, runner)
        for earlier in self._learners:
            learner.borrow_tagger(earlier)
        self._learners.append(learner)
        return learner

    def once(self, owner: object, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which is kept as long as `owner` lives."""
        made = self._made.setdefault(owner, {})
        if key not in made:
            made[key] = work()
        result: T = made[key]
        return result
