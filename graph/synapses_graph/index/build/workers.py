"""Parse and link batches in child processes.

These are plain subprocesses, as `multiprocessing` either forks, which is unsafe in a threaded server, or imports the
user's main module again. A worker has pipes of its own and exits when they close, so it cannot outlive its parent or
hold an MCP client's pipe open.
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
from synapses_graph.index.build.batch import ParsedBatch, ParseJob, parse_batch
from synapses_graph.index.build.linking import InMemoryOutlines, LinkedFile, LinkJob, link_batch, new_linker
from synapses_graph.index.fulltext.words import clear_term_caches

T = TypeVar("T")
R = TypeVar("R")

# With more workers than this, the single process that writes the index is the bottleneck.
_MAX_WORKERS = 8
_LENGTH_PREFIX_BYTES = 8
_FILE_STARTED_MESSAGE = b"next"
_ERROR_PREFIX = b"error: "
# This is the last resort for input on which a grammar's error recovery or a regular expression never finishes.
_MAX_PARSE_CPU_SECONDS = 20.0
# -P keeps the user's folder, and any `random.py` in it, off the worker's import path.
_WORKER_COMMAND = [sys.executable, "-P", "-m", __name__]
# Linking keeps millions of small objects alive, and at its usual thresholds the collector keeps walking them.
GC_THRESHOLDS = (100_000, 50, 100)


class _ParseRequest(Struct, tag=True):
    jobs: list[ParseJob]


class _LinkRequest(Struct, tag=True):
    jobs: list[LinkJob]


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


class _Worker:
    """One child process, which is started by the first request, and restarted if it has died."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._is_closed = False
        self.files_started = 0  # This counts the files of the last request that the process began to parse.
        self.timed_out = False

    def send_request(self, request: _ParseRequest | _LinkRequest | InMemoryOutlines) -> bytes | None:
        """Return the encoded reply, or None if the process died."""
        with self._lock:
            if self._is_closed:
                raise CancelledError
            is_new = self._process is None
            process = self._process = self._process or Popen(_WORKER_COMMAND, stdin=PIPE, stdout=PIPE)
        assert process.stdin is not None
        assert process.stdout is not None
        if is_new and _receive_message(process.stdout) is None and process.wait() >= 0:
            raise SynapsesError(f"an indexing process could not start (exit code {process.returncode})")
        with suppress(OSError):
            _send_message(process.stdin, msgpack.encode(request))
        self.files_started = 0
        while (reply := _receive_message(process.stdout)) == _FILE_STARTED_MESSAGE:
            self.files_started += 1
        if reply is None:
            self.stop_process()
            self.timed_out = sys.platform != "win32" and process.returncode == -signal.SIGPROF
        elif reply.startswith(_ERROR_PREFIX):
            raise SynapsesError(reply.removeprefix(_ERROR_PREFIX).decode())
        return reply

    def cancel(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()

    def stop_process(self) -> None:
        if process := self._process:
            process.kill()
            with suppress(OSError), process:  # Leaving the block closes the pipes and waits for the exit.
                self._process = None


class WorkerPool(ExitStack):
    """A pool of worker processes, which are stopped when its `with` block ends."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.worker_count = count
        self._workers = [_Worker() for _ in range(count)]
        self._idle_workers: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle_workers.put(worker)
            self.callback(worker.stop_process)
        self._threads = self.enter_context(ThreadPoolExecutor(count))
        for worker in self._workers:  # These callbacks run first on exit, and unblock the waiting threads.
            self.callback(worker.cancel)

    def parse(self, batches: Iterable[list[ParseJob]]) -> Iterator[ParsedBatch]:
        return self._map_in_order(_parse_in_worker, batches)

    def link(self, outlines: InMemoryOutlines, batches: Iterable[list[LinkJob]]) -> Iterator[list[LinkedFile]]:
        """Yield results until a worker dies. The caller can safely do the rest, as linking runs no native code."""
        if None in self._threads.map(lambda worker: worker.send_request(outlines), self._workers):
            return
        for reply in self._map_in_order(lambda worker, jobs: worker.send_request(_LinkRequest(jobs)), batches):
            if reply is None:
                return
            yield msgpack.decode(reply, type=list[LinkedFile])

    def _map_in_order(self, work: Callable[[_Worker, T], R], batches: Iterable[T]) -> Iterator[R]:
        """Yield results in order, with only a few batches in memory at a time."""

        def run(batch: T) -> R:
            worker = self._idle_workers.get()
            try:
                return work(worker, batch)
            finally:
                self._idle_workers.put(worker)

        pending: deque[Future[R]] = deque()
        for batch in batches:
            pending.append(self._threads.submit(run, batch))
            if len(pending) > 2 * self.worker_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _parse_in_worker(worker: _Worker, jobs: list[ParseJob]) -> ParsedBatch:
    """Skip a file that kills the worker twice. Once is not enough, as something else may have killed the worker."""
    skipped: dict[str, str] = {}
    suspects: set[str] = set()
    while (reply := worker.send_request(_ParseRequest(jobs))) is None:
        if not jobs:
            raise SynapsesError("the indexing processes keep dying")
        path = jobs[max(worker.files_started - 1, 0)].path
        if worker.timed_out:
            skipped[path] = f"parsing it takes more than {_MAX_PARSE_CPU_SECONDS:g} seconds"
        elif path in suspects:
            skipped[path] = "it crashed the parser"
        suspects.add(path)
        jobs = [job for job in jobs if job.path not in skipped]
    batch = msgpack.decode(reply, type=ParsedBatch)
    batch.skip_reasons |= skipped
    return batch


def _send_message(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_PREFIX_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive_message(pipe: IO[bytes]) -> bytes | None:
    length = int.from_bytes(pipe.read(_LENGTH_PREFIX_BYTES))
    message = pipe.read(length)
    return message if length and len(message) == length else None


def _while_parent_lives(jobs: list[T], parent: int) -> Iterator[T]:
    for job in jobs:
        if os.getppid() != parent:
            sys.exit()
        yield job


def _announce_and_limit_jobs(jobs: Iterable[ParseJob], output: IO[bytes]) -> Iterator[ParseJob]:
    for job in jobs:
        _send_message(output, _FILE_STARTED_MESSAGE)
        _set_cpu_time_limit(_MAX_PARSE_CPU_SECONDS)
        yield job
    _set_cpu_time_limit(0)


def _set_cpu_time_limit(seconds: float) -> None:
    """Kill this process after so much CPU time, which load or sleep does not use up. Zero cancels. Windows has none."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _serve_worker_requests(output: IO[bytes]) -> None:
    try:
        _answer_requests(output)
    except SynapsesError as error:
        _send_message(output, _ERROR_PREFIX + str(error).encode())


def _answer_requests(output: IO[bytes]) -> None:
    parent, linker, decoder = os.getppid(), None, msgpack.Decoder(_ParseRequest | _LinkRequest | InMemoryOutlines)
    _send_message(output, b"ready")
    while (message := _receive_message(sys.stdin.buffer)) is not None:
        request = decoder.decode(message)
        reply: object = None
        if isinstance(request, _ParseRequest):
            reply = parse_batch(_announce_and_limit_jobs(_while_parent_lives(request.jobs, parent), output))
        elif isinstance(request, InMemoryOutlines):
            clear_term_caches()
            gc.disable()  # Nearly all that linking makes stays alive, and the linker collects when it drops its cache.
            linker = new_linker(request, request.root_folder_name)
        elif linker is not None:
            reply = link_batch(linker, _while_parent_lives(request.jobs, parent))
        else:
            return  # This process replaced a dead worker, so it has no outlines to link with.
        _send_message(output, msgpack.encode(reply))


if __name__ == "__main__":
    gc.set_threshold(*GC_THRESHOLDS)
    # `sys.stdout.buffer` is not used, as under PYTHONUNBUFFERED it is raw, and a signal can cut a write short.
    with suppress(KeyboardInterrupt, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        _serve_worker_requests(pipe)
