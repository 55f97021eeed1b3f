"""Run a command that the policy allowed, and stop it at its limits of time, output and processes."""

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

from synapses_brain.programs import ChildProcess, try_run_command
from synapses_brain.sandbox.mounts import prepare_mounts
from synapses_brain.sandbox.policy import SandboxDecision
from synapses_brain.sandbox.settings import SandboxSettings

OutputSink = Callable[[bytes], object]

_POLL_SECONDS = 0.03
_PIPE_DRAIN_SECONDS = 5  # On the host, a program that left its process group can keep the pipes open.
_WRAPPER_PROCESS_COUNT = 3


class CommandResult(Struct, frozen=True):
    exit_code: int
    seconds: float
    limit: str | None  # This names the setting whose limit stopped the command.


class _OutputQuota:
    def __init__(self, max_bytes: int) -> None:
        self.bytes_left = max_bytes
        self._lock = Lock()

    def copy_pipe(self, pipe: IO[bytes], sink: OutputSink) -> None:
        with pipe, suppress(BrokenPipeError):
            while chunk := pipe.read1(65_536):  # type: ignore[attr-defined]
                with self._lock:
                    kept, self.bytes_left = chunk[: max(self.bytes_left, 0)], self.bytes_left - len(chunk)
                sink(kept)


def run_sandboxed(
    decision: SandboxDecision, output: OutputSink, errors: OutputSink, check: Callable[[], None] = lambda: None
) -> CommandResult:
    """Run a command that the caller has had approved, if it needs that. If `check` raises, the command is stopped."""
    backend, spec = decision.backend, decision.spec
    if decision.refusals or backend is None or decision.script is None:
        raise ValueError("the command was refused")
    with tempfile.TemporaryDirectory(prefix="synapses-") as scratch, ExitStack() as stack:
        (empty_file := Path(scratch, "empty")).touch()
        mounts = stack.enter_context(prepare_mounts(spec, empty_file)) if backend.is_isolated else []
        launch = backend.prepare_launch(spec, mounts, decision.script)
        start, quota = time.monotonic(), _OutputQuota(spec.settings.max_output_bytes)
        process = ChildProcess(launch.command, launch.environment, PIPE, spec.folder)
        pipes = ((process.stdout, output), (process.stderr, errors))
        pumps = [Thread(target=quota.copy_pipe, args=pair, daemon=True) for pair in pipes]
        try:
            for pump in pumps:
                pump.start()
            limit = _wait_for_exit_or_limit(process, spec.settings, quota, check)
        finally:
            if process.poll() is None and launch.cleanup_command:
                try_run_command(*launch.cleanup_command)
            code = process.stop_and_wait()
        for pump in pumps:
            pump.join(None if backend.is_isolated else _PIPE_DRAIN_SECONDS)
    exceeded_limit = "max_output_bytes" if quota.bytes_left < 0 else limit
    return CommandResult(code, round(time.monotonic() - start, 3), exceeded_limit)


def _wait_for_exit_or_limit(
    process: ChildProcess, settings: SandboxSettings, quota: _OutputQuota, check: Callable[[], None]
) -> str | None:
    end, tree = time.monotonic() + settings.timeout_seconds, psutil.Process(process.pid)
    while process.poll() is None and quota.bytes_left >= 0:
        check()
        if time.monotonic() > end:
            return "timeout_seconds"
        with suppress(psutil.Error):
            if len(tree.children(recursive=True)) > settings.max_processes + _WRAPPER_PROCESS_COUNT:
                return "max_processes"
        time.sleep(_POLL_SECONDS)
    return None
