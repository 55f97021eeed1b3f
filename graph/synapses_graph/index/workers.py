"""Parse and link batches in child processes.

These are plain subprocesses and not `multiprocessing`, which forks (unsafe in a threaded server) or imports
the user's main module again. A worker has pipes of its own and ends when they close, so it cannot outlive
us or hold an MCP client's pipe open.
"""

import gc
import os
import queue
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from subprocess import PIPE, Popen
from typing import IO, TypeVar

from msgspec import Struct, msgpack

from synapses_graph.errors import SynapsesError
from synapses_graph.index.batch import Batch, Job, parse_batch
from synapses_graph.index.linking import Linked, LinkJob, Outlines, link_batch
from synapses_graph.resolve.linker import Linker

T = TypeVar("T")

# Past this, the one process that writes is what everything waits for.
_MAX_WORKERS = 8
_LENGTH_BYTES = 8
# Linking keeps millions of small objects alive, and at its usual thresholds the collector keeps walking them.
RARE_COLLECTIONS = (100_000, 50, 100)


class _Parse(Struct, tag=True):
    jobs: list[Job]


class _Link(Struct, tag=True):
    jobs: list[LinkJob]


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


class Workers(ExitStack):
    """The processes start when first needed, and are stopped on leaving the `with` block."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count
        self._threads = self.enter_context(ThreadPoolExecutor(count))
        self._processes: list[Popen[bytes]] = []
        self._idle: queue.SimpleQueue[Popen[bytes]] = queue.SimpleQueue()

    def parse(self, batches: Iterable[list[Job]]) -> Iterator[Batch]:
        return self._map(map(_Parse, batches), Batch)

    def link(self, outlines: Outlines, batches: Iterable[list[LinkJob]]) -> Iterator[list[Linked]]:
        self._start()
        message = msgpack.encode(outlines)
        for process in self._processes:
            _exchange(process, message)
        return self._map(map(_Link, batches), list[Linked])

    def _start(self) -> None:
        while len(self._processes) < self.count:
            # -P keeps the user's folder, and any `random.py` in it, off the worker's import path.
            process = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE)
            self.callback(_stop, process)
            self._processes.append(process)
            self._idle.put(process)

    def _map(self, requests: Iterable[_Parse | _Link], reply_type: type[T]) -> Iterator[T]:
        """Yield replies in order, with only a few batches in memory at a time."""
        self._start()
        pending: deque[Future[bytes]] = deque()
        for request in requests:
            pending.append(self._threads.submit(self._ask, request))
            if len(pending) > 2 * self.count:
                yield msgpack.decode(pending.popleft().result(), type=reply_type)
        while pending:
            yield msgpack.decode(pending.popleft().result(), type=reply_type)

    def _ask(self, request: _Parse | _Link) -> bytes:
        process = self._idle.get()
        try:
            reply = _exchange(process, msgpack.encode(request))
        finally:
            self._idle.put(process)
        if reply is None:
            first, last = request.jobs[0].path, request.jobs[-1].path
            raise SynapsesError(f"an indexing process died on one of the files from {first} to {last}")
        return reply


def _exchange(process: Popen[bytes], message: bytes) -> bytes | None:
    assert process.stdin is not None
    assert process.stdout is not None
    with suppress(OSError):
        _send(process.stdin, message)
    return _receive(process.stdout)


def _stop(process: Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # Closes the pipes and waits.
        pass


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


def _serve(output: IO[bytes]) -> None:
    parent, linker, decoder = os.getppid(), None, msgpack.Decoder(_Parse | _Link | Outlines)
    while (message := _receive(sys.stdin.buffer)) is not None:
        request = decoder.decode(message)
        reply: object = None
        if isinstance(request, _Parse):
            reply = parse_batch(_while_parent_lives(request.jobs, parent))
        elif isinstance(request, Outlines):
            linker = Linker(request, request.root_name)
        elif linker is not None:
            reply = link_batch(linker, _while_parent_lives(request.jobs, parent))
        _send(output, msgpack.encode(reply))


if __name__ == "__main__":
    gc.set_threshold(*RARE_COLLECTIONS)
    # Not `sys.stdout.buffer`: under PYTHONUNBUFFERED that is raw, and a signal can cut a write short.
    with suppress(KeyboardInterrupt, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        _serve(pipe)
