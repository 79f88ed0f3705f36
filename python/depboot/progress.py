"""How long work tells whoever is listening about itself. Library code prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from depboot._native import Job


class Listener:
    """Hears about progress, and ignores it. The command line subclasses it to draw bars."""

    @contextmanager
    def task(self, title: str) -> Iterator[Callable[[float], None]]:
        """Spans one piece of work, which calls the yielded function with the fraction done."""
        yield lambda fraction: None

    def note(self, message: str) -> None:
        """Something that the user should know, as plain text."""


@dataclass(frozen=True)
class Runner:
    """The threads that work may use, and who hears of its progress."""

    threads: int | None = None
    listener: Listener = field(default_factory=Listener)
    client: Any = None
    """A Dask client, for `depboot.cluster.spread`."""

    @contextmanager
    def job(self, title: str) -> Iterator[Job]:
        """A job for one native call, shown under `title`."""
        with self.listener.task(title) as progress:
            yield Job(self.threads, progress)

    @property
    def silent(self) -> "Runner":
        """The same threads, for steps too small or too many to show."""
        return replace(self, listener=Listener())
