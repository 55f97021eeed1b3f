"""One time limit for a whole call, which its caller can also end early."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, TypeVar

from synapses_brain.errors import BrainError, TimedOutError

T = TypeVar("T")

# The MCP server sets this in each call's thread, and signals the event when the client cancels.
CURRENT_CANCEL_EVENT: ContextVar[Event | None] = ContextVar("cancelled", default=None)
_POLL_SECONDS = 0.05


class Deadline:
    def __init__(self, seconds: float, started: float, limit_name: str = "brain.timeout_seconds") -> None:
        self.total_seconds = seconds
        self._limit_name = limit_name
        self._expires_at = started + seconds
        self._cancel_event = CURRENT_CANCEL_EVENT.get() or Event()

    @property
    def seconds_left(self) -> float:
        return self._expires_at - time.monotonic()

    def raise_if_ended(self) -> None:
        if self._cancel_event.is_set():
            raise BrainError("the call was cancelled")
        if self.seconds_left <= 0:
            raise TimedOutError(f"timed out after {self.total_seconds:g} s ({self._limit_name})")

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, as while the user is answering a question."""
        left = self.seconds_left
        yield
        self._expires_at = time.monotonic() + left

    def run(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Run a coroutine until the deadline. An HTTP timeout is per read, so a slow trickle would never meet it.

        The coroutine gets its own thread, as the caller's may have an event loop and must not wait for its clean-up.
        """
        self.raise_if_ended()
        result: Future[T] = Future()
        is_abandoned = Event()

        async def run_until_abandoned() -> None:
            task = asyncio.ensure_future(work())
            while not task.done() and not is_abandoned.is_set():
                await asyncio.wait([task], timeout=_POLL_SECONDS)
            task.cancel()  # This closes the connection, which stops the model.
            with suppress(asyncio.CancelledError):
                try:
                    result.set_result(await task)
                except Exception as error:
                    result.set_exception(error)

        Thread(target=lambda: asyncio.run(run_until_abandoned()), daemon=True).start()
        try:
            while not wait([result], max(min(self.seconds_left, _POLL_SECONDS), 0)).done:
                self.raise_if_ended()
        finally:
            is_abandoned.set()
        return result.result()
