"""Parse batches in child processes.

These are plain subprocesses and not `multiprocessing`, which forks (unsafe in a threaded server) or imports
the user's main module again. A worker has pipes of its own and ends when they close, so it cannot outlive
us or hold an MCP client's pipe open.
"""

import gc
import os
import queue
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from subprocess import PIPE
from typing import IO

from msgspec import msgpack

from synapses_graph.errors import SynapsesError
from synapses_graph.index.batch import Batch, Job, parse_batch

# Past this, the one process that writes is what everything waits for.
_MAX_WORKERS = 8
_LENGTH_BYTES = 8


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


def parse_in_parallel(batches: Iterable[list[Job]], workers: int) -> Iterator[Batch]:
    """Yield results in order, with only a few batches in memory at a time."""
    idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def exchange(jobs: list[Job]) -> bytes:
        process = idle.get()
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            with suppress(OSError):
                _send(process.stdin, msgpack.encode(jobs))
            reply = _receive(process.stdout)
        finally:
            idle.put(process)
        if reply is None:
            raise SynapsesError(f"a parser process died on one of the files from {jobs[0].path} to {jobs[-1].path}")
        return reply

    with ThreadPoolExecutor(workers) as threads, ExitStack() as processes:
        for _ in range(workers):
            # -P keeps the user's folder, and any `random.py` in it, off the worker's import path.
            process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE)
            processes.callback(_stop, process)
            idle.put(process)
        pending: deque[Future[bytes]] = deque()
        for jobs in batches:
            pending.append(threads.submit(exchange, jobs))
            if len(pending) > 2 * workers:
                yield msgpack.decode(pending.popleft().result(), type=Batch)
        while pending:
            yield msgpack.decode(pending.popleft().result(), type=Batch)


def _stop(process: subprocess.Popen[bytes]) -> None:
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


def _while_parent_lives(jobs: list[Job], parent: int) -> Iterator[Job]:
    for job in jobs:
        if os.getppid() != parent:
            sys.exit()
        yield job
        gc.collect(0)  # A file's scopes refer to each other; nothing older needs looking at.


def _serve() -> None:
    gc.disable()
    parent = os.getppid()
    while (message := _receive(sys.stdin.buffer)) is not None:
        jobs = msgpack.decode(message, type=list[Job])
        _send(sys.stdout.buffer, msgpack.encode(parse_batch(_while_parent_lives(jobs, parent))))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
