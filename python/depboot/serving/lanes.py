"""Where work waits: small requests are parsed together, and large ones have threads apart."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from depboot.serving import work
from depboot.serving.order import Order

T = TypeVar("T")

SMALL = 5_000
"""Data of up to so many characters is small."""
_LARGE_THREADS = 4


class SmallLane:
    """One thread for one model. What arrives while it is busy is its next batch, so a lone request
    waits for nothing, and a crowd shares the fixed cost of a call."""

    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self._thread = ThreadPoolExecutor(1, "depboot-small")
        self._waiting: dict[Order, list[tuple[str, asyncio.Future[str]]]] = defaultdict(list)
        self._worker: asyncio.Task[None] | None = None

    async def result(self, order: Order, text: str) -> str:
        future = asyncio.get_running_loop().create_future()
        self._waiting[order].append((text, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        result: str = await future
        return result

    async def _work(self) -> None:
        while self._waiting:
            order = next(iter(self._waiting))
            await self._answer(order, self._waiting.pop(order))

    async def _answer(self, order: Order, batch: list[tuple[str, asyncio.Future[str]]]) -> None:
        texts, futures = zip(*batch, strict=True)
        try:
            results = await asyncio.get_running_loop().run_in_executor(
                self._thread, work.results, order, texts, self._threads
            )
        except Exception as error:
            if len(batch) > 1:
                # The fault belongs to one request, and its message may quote that one's text.
                for request in batch:
                    await self._answer(order, [request])
            elif not futures[0].done():
                futures[0].set_exception(error)
            return
        for future, result in zip(futures, results, strict=True):
            if not future.done():
                future.set_result(result)


class LargeLane:
    """Large requests take turns, a piece at a time. One whose client has gone is dropped."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_LARGE_THREADS, "depboot-large")

    async def run(self, step: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, step)

    async def each(self, pieces: Iterator[str]) -> AsyncIterator[str]:
        while (piece := await self.run(lambda: next(pieces, None))) is not None:
            yield piece
