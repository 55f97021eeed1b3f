"""Run a call that may have to wait for the index, and keep its client informed."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from threading import Event, Thread

from synapses_brain.deadline import CURRENT_CANCEL_EVENT
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import ASKING_STAGE, LINKING, PARSING, Progress

_REPORT_SECONDS = 0.5
_PARSING_PERCENT = 60  # Parsing takes about this much of a build's time.
_MIN_PROGRESS_STEP = 0.001  # The protocol wants each report to be further on than the last.

_ProgressReporter = Callable[[float, float, str], Awaitable[None]]  # It takes the progress, the total and a message.


class RunningCall:
    """The call runs in its own thread, and records here how far the indexing has come."""

    def __init__(self, report: _ProgressReporter, wait_seconds: Callable[[], float]) -> None:
        self._report, self._wait_seconds = report, wait_seconds
        self._stage: tuple[str, int, int] | None = None

    def _record_progress(self, stage: str, done: int, total: int) -> None:
        self._stage = None if stage == LINKING and done == total else (stage, done, total)

    async def run(self, work: Callable[[Progress], str]) -> str:
        """After `wait_seconds()` of indexing, raise an error that gives the progress. The indexing goes on."""
        is_over, future = Event(), Future[str]()

        def run_in_thread() -> None:
            CURRENT_CANCEL_EVENT.set(is_over)
            try:
                future.set_result(work(self._record_progress))
            except Exception as error:
                future.set_exception(error)

        Thread(target=run_in_thread, daemon=True).start()  # Abandoned calls could fill a pool of threads.
        try:
            return await self._report_until_done(asyncio.wrap_future(future))
        finally:
            is_over.set()  # If the client cancelled, a model stops. Indexing does not, as the next call needs it.

    async def _report_until_done(self, running: asyncio.Future[str]) -> str:
        started, sent = time.monotonic(), 0.0
        running.add_done_callback(lambda done: done.exception())  # Otherwise asyncio logs an abandoned call's error.
        while not (await asyncio.wait([running], timeout=_REPORT_SECONDS))[0]:
            if self._stage and self._stage[0] == ASKING_STAGE:  # `ask` has its own time limit.
                sent = max(100 * self._stage[1] / (self._stage[2] + 1), sent + _MIN_PROGRESS_STEP)
                await self._report(sent, 100, f"Asking the model: step {self._stage[1] + 1}")
            elif self._stage:
                percent, words = _describe_progress(*self._stage)
                if time.monotonic() - started > self._wait_seconds():
                    share = f", about {percent:.0f}% of the work" if percent else ""
                    raise SynapsesError(f"the index is not ready: {words}{share}. Call again shortly")
                sent = max(percent, sent + _MIN_PROGRESS_STEP)
                await self._report(sent, 100, f"Indexing: {words}")
        return running.result()


def _describe_progress(stage: str, done: int, total: int) -> tuple[float, str]:
    share = done / max(total, 1)
    if stage == PARSING:
        return _PARSING_PERCENT * share, f"parsed {done:,} of {total:,} files"
    if stage == LINKING:
        return _PARSING_PERCENT + (100 - _PARSING_PERCENT) * share, f"linked {done:,} of {total:,} files"
    return 0, "waiting for another writer, which has reported no progress"
