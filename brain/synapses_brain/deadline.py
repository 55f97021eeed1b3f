"""One time limit for a whole call, which its caller can also end early."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, TypeVar

from synapses_brain.faults import BrainError, TimedOutError

T = TypeVar("T")

# A server sets this in the thread of each call.
CANCELLED: ContextVar[Event | None] = ContextVar("cancelled", default=None)
_POLL_SECONDS = 0.05


class Deadline:
    def __init__(self, seconds: float, started: float, limit: str = "brain.timeout_seconds") -> None:
        self.seconds = seconds
        self._limit = limit
        self._end = started + seconds
        self._cancelled = CANCELLED.get() or Event()

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise BrainError("the call was cancelled")
        if self.left <= 0:
            raise TimedOutError(f"timed out after {self.seconds:g} s ({self._limit})")

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While a person thinks."""
        left = self.left
        yield
        self._end = time.monotonic() + left

    def run(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """A client's own timeout is for each read, so a server that drips bytes would never meet it.

        The work gets a thread, as ours may have an event loop already, and must not wait for it to wind up.
        """
        self.check()
        result: Future[T] = Future()
        is_abandoned = Event()

        async def watched() -> None:
            task = asyncio.ensure_future(work())
            while not task.done() and not is_abandoned.is_set():
                await asyncio.wait([task], timeout=_POLL_SECONDS)
            task.cancel()  # This closes the connection, which stops the model.
            with suppress(asyncio.CancelledError):
                try:
                    result.set_result(await task)
                except Exception as error:
                    result.set_exception(error)

        Thread(target=lambda: asyncio.run(watched()), daemon=True).start()
        try:
            while not wait([result], max(min(self.left, _POLL_SECONDS), 0)).done:
                self.check()
        finally:
            is_abandoned.set()
        return result.result()
