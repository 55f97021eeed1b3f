"""Run what the policy allowed, and end it at its limits of time, output and processes."""

import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE
from threading import Lock, Thread
from typing import IO

import psutil
from msgspec import Struct

from synapses_brain.programs import Tethered, probe
from synapses_brain.sandbox.mounts import mounts_of
from synapses_brain.sandbox.policy import Decision
from synapses_brain.sandbox.settings import SandboxSettings

Sink = Callable[[bytes], object]

_POLL_SECONDS = 0.03
_DRAINING_SECONDS = 5  # On the host, a program that left its group can keep the pipes open.
_OUR_OWN_PROCESSES = 3


class Outcome(Struct, frozen=True):
    exit_code: int
    seconds: float
    limit: str | None  # The setting that ended it.


class _Output:
    def __init__(self, most_bytes: int) -> None:
        self.room = most_bytes
        self._lock = Lock()

    def pump(self, pipe: IO[bytes], sink: Sink) -> None:
        with pipe, suppress(BrokenPipeError):
            while chunk := pipe.read1(65_536):  # type: ignore[attr-defined]
                with self._lock:
                    kept, self.room = chunk[: max(self.room, 0)], self.room - len(chunk)
                sink(kept)


def run(decision: Decision, output: Sink, errors: Sink, check: Callable[[], None] = lambda: None) -> Outcome:
    """Approval is the caller's to get. If `check` raises, the command is ended."""
    backend, cell = decision.backend, decision.cell
    if decision.refusals or backend is None or decision.script is None:
        raise ValueError("the command was refused")
    with tempfile.TemporaryDirectory(prefix="synapses-") as scratch, ExitStack() as stack:
        (empty_file := Path(scratch, "empty")).touch()
        mounts = stack.enter_context(mounts_of(cell, empty_file)) if backend.is_isolated else []
        launch = backend.launch(cell, mounts, decision.script)
        began, taken = time.monotonic(), _Output(cell.settings.max_output_bytes)
        process = Tethered(launch.command, launch.environment, PIPE, cell.folder)
        pipes = ((process.stdout, output), (process.stderr, errors))
        pumps = [Thread(target=taken.pump, args=pair, daemon=True) for pair in pipes]
        try:
            for pump in pumps:
                pump.start()
            limit = _watch(process, cell.settings, taken, check)
        finally:
            if process.poll() is None and launch.clean_up:
                probe(*launch.clean_up)
            code = process.end()
        for pump in pumps:
            pump.join(None if backend.is_isolated else _DRAINING_SECONDS)
    return Outcome(code, round(time.monotonic() - began, 3), "max_output_bytes" if taken.room < 0 else limit)


def _watch(process: Tethered, settings: SandboxSettings, taken: _Output, check: Callable[[], None]) -> str | None:
    end, tree = time.monotonic() + settings.timeout_seconds, psutil.Process(process.pid)
    while process.poll() is None and taken.room >= 0:
        check()
        if time.monotonic() > end:
            return "timeout_seconds"
        with suppress(psutil.Error):
            if len(tree.children(recursive=True)) > settings.max_processes + _OUR_OWN_PROCESSES:
                return "max_processes"
        time.sleep(_POLL_SECONDS)
    return None
