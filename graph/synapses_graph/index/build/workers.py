"""Parse and link batches in child processes.

These are plain subprocesses and not `multiprocessing`, which forks (unsafe in a threaded server) or imports
the user's main module again. A worker has pipes of its own and ends when they close, so it cannot outlive
us or hold an MCP client's pipe open.
"""

import gc
import os
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from subprocess import PIPE, Popen
from typing import IO, TypeVar

from msgspec import Struct, msgpack

from synapses_graph.errors import SynapsesError
from synapses_graph.index.build.batch import Batch, Job, parse_batch
from synapses_graph.index.build.linking import Linked, LinkJob, Outlines, link_batch
from synapses_graph.index.fulltext.words import forget_words
from synapses_graph.resolve.linker import Linker

T = TypeVar("T")
R = TypeVar("R")

# Past this, the one process that writes is what everything waits for.
_MAX_WORKERS = 8
_LENGTH_BYTES = 8
_NEXT_FILE = b"next"
# The last resort, for input on which a grammar's error recovery or one of our patterns takes for ever.
_MAX_SECONDS_PER_FILE = 20.0
# -P keeps the user's folder, and any `random.py` in it, off the worker's import path.
_COMMAND = [sys.executable, "-P", "-m", __name__]
# Linking keeps millions of small objects alive, and at its usual thresholds the collector keeps walking them.
RARE_COLLECTIONS = (100_000, 50, 100)


class _Parse(Struct, tag=True):
    jobs: list[Job]


class _Link(Struct, tag=True):
    jobs: list[LinkJob]


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


class _Worker:
    """One process, which is started when first asked, and again if it has died."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._is_closed = False
        self.files_begun = 0  # Of the last request.
        self.ran_out_of_time = False

    def ask(self, request: _Parse | _Link | Outlines) -> bytes | None:
        """Return None if the process died."""
        with self._lock:
            if self._is_closed:
                raise CancelledError
            is_new = self._process is None
            process = self._process = self._process or Popen(_COMMAND, stdin=PIPE, stdout=PIPE)
        assert process.stdin is not None
        assert process.stdout is not None
        if is_new and _receive(process.stdout) is None and process.wait() >= 0:
            raise SynapsesError(f"an indexing process could not start (exit code {process.returncode})")
        with suppress(OSError):
            _send(process.stdin, msgpack.encode(request))
        self.files_begun = 0
        while (reply := _receive(process.stdout)) == _NEXT_FILE:
            self.files_begun += 1
        if reply is None:
            self.release()
            self.ran_out_of_time = sys.platform != "win32" and process.returncode == -signal.SIGPROF
        return reply

    def interrupt(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()

    def release(self) -> None:
        if process := self._process:
            process.kill()
            with suppress(OSError), process:  # Closes the pipes and waits.
                self._process = None


class Workers(ExitStack):
    """The processes are stopped on leaving the `with` block."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count
        self._workers = [_Worker() for _ in range(count)]
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
            self.callback(worker.release)
        self._threads = self.enter_context(ThreadPoolExecutor(count))
        for worker in self._workers:  # This runs first, and ends the threads' waiting.
            self.callback(worker.interrupt)

    def parse(self, batches: Iterable[list[Job]]) -> Iterator[Batch]:
        return self._map(_parse_with, batches)

    def link(self, outlines: Outlines, batches: Iterable[list[LinkJob]]) -> Iterator[list[Linked]]:
        """Yield until a worker dies. The caller can do the rest, as linking runs no native code."""
        if None in self._threads.map(lambda worker: worker.ask(outlines), self._workers):
            return
        for reply in self._map(lambda worker, jobs: worker.ask(_Link(jobs)), batches):
            if reply is None:
                return
            yield msgpack.decode(reply, type=list[Linked])

    def _map(self, work: Callable[[_Worker, T], R], batches: Iterable[T]) -> Iterator[R]:
        """Yield results in order, with only a few batches in memory at a time."""

        def run(batch: T) -> R:
            worker = self._idle.get()
            try:
                return work(worker, batch)
            finally:
                self._idle.put(worker)

        pending: deque[Future[R]] = deque()
        for batch in batches:
            pending.append(self._threads.submit(run, batch))
            if len(pending) > 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _parse_with(worker: _Worker, jobs: list[Job]) -> Batch:
    """A file that kills the worker is skipped, the second time, as the first may have been someone else's doing."""
    skipped: dict[str, str] = {}
    suspects: set[str] = set()
    while (reply := worker.ask(_Parse(jobs))) is None:
        if not jobs:
            raise SynapsesError("the indexing processes keep dying")
        path = jobs[max(worker.files_begun - 1, 0)].path
        if worker.ran_out_of_time:
            skipped[path] = f"parsing it takes more than {_MAX_SECONDS_PER_FILE:g} seconds"
        elif path in suspects:
            skipped[path] = "it crashed the parser"
        suspects.add(path)
        jobs = [job for job in jobs if job.path not in skipped]
    batch = msgpack.decode(reply, type=Batch)
    batch.skipped |= skipped
    return batch


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    message = pipe.read(length)
    return message if length and len(message) == length else None


def _while_parent_lives(jobs: list[T], parent: int) -> Iterator[T]:
    for job in jobs:
        if os.getppid() != parent:
            sys.exit()
        yield job


def _announced_and_timed(jobs: Iterable[Job], output: IO[bytes]) -> Iterator[Job]:
    for job in jobs:
        _send(output, _NEXT_FILE)
        _die_after(_MAX_SECONDS_PER_FILE)
        yield job
    _die_after(0)


def _die_after(seconds: float) -> None:
    """Of processor time, so a busy or sleeping machine does not count. Zero calls it off. Windows has no such timer."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _serve(output: IO[bytes]) -> None:
    parent, linker, decoder = os.getppid(), None, msgpack.Decoder(_Parse | _Link | Outlines)
    _send(output, b"ready")
    while (message := _receive(sys.stdin.buffer)) is not None:
        request = decoder.decode(message)
        reply: object = None
        if isinstance(request, _Parse):
            reply = parse_batch(_announced_and_timed(_while_parent_lives(request.jobs, parent), output))
        elif isinstance(request, Outlines):
            forget_words()
            linker = Linker(request, request.root_name)
        elif linker is not None:
            reply = link_batch(linker, _while_parent_lives(request.jobs, parent))
        else:
            return  # It replaces a dead worker, and has no outlines.
        _send(output, msgpack.encode(reply))


if __name__ == "__main__":
    gc.set_threshold(*RARE_COLLECTIONS)
    # Not `sys.stdout.buffer`: under PYTHONUNBUFFERED that is raw, and a signal can cut a write short.
    with suppress(KeyboardInterrupt, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        _serve(pipe)
