"""Progress in a notebook, which needs no widgets."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from depboot.progress import Listener, Stopwatch

_REDRAW_SECONDS = 0.1


def default_listener() -> Listener:
    """Hears work that was given no listener: shows it in a notebook, and ignores it elsewhere."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return Notebook() if hasattr(shell, "kernel") else Listener()


class Notebook(Listener):
    """One output of the cell: notes and finished work, above a bar for each task under way."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._tasks: dict[Stopwatch, float] = {}
        self._output: Any = None
        # Work that is over before the first redraw leaves no output.
        self._drawn = time.monotonic()
        self._lock = threading.Lock()

    @contextmanager
    def task(self, title: str) -> Iterator[Callable[[float], None]]:
        watch = Stopwatch(title)

        def report(fraction: float) -> None:
            with self._lock:
                joins = self._output and watch not in self._tasks
                self._tasks[watch] = fraction
                if joins or time.monotonic() - self._drawn >= _REDRAW_SECONDS:
                    self._draw()

        try:
            report(0)
            yield report
        finally:
            with self._lock:
                self._tasks.pop(watch, None)
                if self._output:
                    self._draw()
        if summary := watch.summary():
            self.note(summary)

    def note(self, message: str) -> None:
        with self._lock:
            self._lines.append(message)
            self._draw()

    def _draw(self) -> None:
        from IPython.display import display

        rows = [("", line) for line in self._lines] + [
            (f'<progress value="{done:.3f}"></progress> ', watch.status(done))
            for watch, done in self._tasks.items()
        ]
        # Without these classes, a notebook takes the text between two dollar signs for a formula.
        html = "".join(
            f'<div class="tex2jax_ignore mathjax_ignore">{bar}{escape(text)}</div>'
            for bar, text in rows
        )
        content = {"text/html": html, "text/plain": "\n".join(text for _, text in rows)}
        if self._output:
            self._output.update(content, raw=True)
        else:
            self._output = display(content, raw=True, display_id=True)
        self._drawn = time.monotonic()
