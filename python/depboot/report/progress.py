"""Progress on standard error: bars in a terminal, plain lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from depboot.progress import Listener, Stopwatch
from depboot.report.text import printable, tell

_LOG_INTERVAL = 60.0


class Log(Listener):
    """Notes, and a line now and then on long work."""

    @contextmanager
    def task(self, title: str) -> Iterator[Callable[[float], None]]:
        watch, last = Stopwatch(title), time.monotonic()

        def report(fraction: float) -> None:
            nonlocal last
            if fraction > 0 and (now := time.monotonic()) - last >= _LOG_INTERVAL:
                last = now
                tell(watch.status(fraction))

        yield report
        if summary := watch.summary():
            tell(summary)

    def note(self, message: str) -> None:
        tell(message)


class Bars(Listener):
    """A bar with the time left for each task. Nothing is drawn between tasks."""

    def __init__(self) -> None:
        from rich import progress

        from depboot.report.terminal import console

        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )

    @contextmanager
    def task(self, title: str) -> Iterator[Callable[[float], None]]:
        watch, bar = Stopwatch(title), self._bars.add_task(printable(title), total=None)
        self._bars.start()
        try:
            yield lambda fraction: self._bars.update(bar, total=1, completed=fraction)
        finally:
            self._bars.remove_task(bar)
            if not self._bars.tasks:
                self._bars.stop()
        if summary := watch.summary():
            self.note(summary)

    def note(self, message: str) -> None:
        self._bars.console.print(printable(message), soft_wrap=True)
