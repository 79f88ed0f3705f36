"""How long work tells whoever is listening about itself. Library code prints nothing."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, TypeVar

from depboot._native import Job

T = TypeVar("T")

_POLL_SECONDS = 0.1
_WORTH_A_LINE = 2.0
"""Work of this many seconds leaves a line behind."""
_lane = threading.local()
"""In a thread of `Runner.lanes`, `abandoned` is set once nobody waits for its work."""


class Listener:
    """Hears about progress, and ignores it. The command line subclasses it to draw bars."""

    @contextmanager
    def task(self, title: str) -> Iterator[Callable[[float], None]]:
        """Spans one piece of work, which calls the yielded function with the fraction done."""
        yield lambda fraction: None

    def note(self, message: str) -> None:
        """Something that the user should know, as plain text."""


class Stopwatch:
    """What a listener can say of one task, from the time that it has taken."""

    def __init__(self, title: str) -> None:
        self._title, self._began = title, time.monotonic()

    def status(self, fraction: float) -> str:
        if fraction <= 0:
            return self._title
        left = (time.monotonic() - self._began) * max(1 - fraction, 0) / fraction
        return f"{self._title}: {fraction:.0%}, about {timedelta(seconds=round(left))} left"

    def summary(self) -> str | None:
        seconds = time.monotonic() - self._began
        done = f"{self._title}: done in {timedelta(seconds=round(seconds))}"
        return done if seconds >= _WORTH_A_LINE else None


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
            yield Job(self.threads, _stoppable(progress))

    def unseen_job(self) -> Job:
        """A job for calls too small or too many to show."""
        return Job(self.threads, _stoppable(lambda fraction: None))

    def width(self, most: int) -> int:
        """How many pieces of work to run side by side."""
        return min(self.threads or os.cpu_count() or 1, most)

    @contextmanager
    def lanes(self, most: int) -> Iterator[ThreadPoolExecutor]:
        """Threads whose jobs stop when the block is left, as Ctrl-C does not reach them."""
        abandoned = threading.Event()
        threads = ThreadPoolExecutor(
            self.width(most), "depboot", setattr, (_lane, "abandoned", abandoned)
        )
        try:
            yield threads
        finally:
            abandoned.set()
            threads.shutdown(cancel_futures=True)

    @property
    def silent(self) -> "Runner":
        """The same threads, for steps too small or too many to show."""
        return replace(self, listener=Listener())


def result_of(future: "Future[T]") -> T:
    """Waits in short spells, since Ctrl-C does not end a long wait on every system."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(_POLL_SECONDS)
    return future.result()


def _stoppable(progress: Callable[[float], None]) -> Callable[[float], None]:
    abandoned = getattr(_lane, "abandoned", None)

    def report(fraction: float) -> None:
        if abandoned and abandoned.is_set():
            raise CancelledError
        progress(fraction)

    return report
