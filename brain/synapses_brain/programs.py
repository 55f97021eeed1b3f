"""Find and start other programs, and make sure that a child process does not outlive this one."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

from synapses_graph.text import one_line

_PROBE_SECONDS = 15

# When its stdin closes, which happens however Synapses exits, this script kills the program and all its children.
_SUPERVISOR_SCRIPT = """
import os, signal, subprocess, sys, threading, time
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, start_new_session=True)
def end(number):
    try:
        os.killpg(child.pid, number) if os.name == "posix" else child.kill()
    except OSError:
        pass
def watch():
    os.read(0, 1)
    end(signal.SIGTERM)
    time.sleep(3)
    end(9)
threading.Thread(target=watch, daemon=True).start()
code = child.wait()
end(9)
os._exit(code if code >= 0 else 128 - code)
"""


def env_path_folders() -> list[Path]:
    """Return PATH's absolute folders. In a relative one, a cloned repository could have planted a program."""
    return [Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]


def find_program(name: str) -> str | None:
    endings = ("", ".exe", ".bat") if os.name == "nt" else ("",)
    files = (folder / f"{name}{ending}" for folder in env_path_folders() for ending in endings)
    return next(filter(None, (shutil.which(str(file)) for file in files)), None)


def try_run_command(*command: str) -> tuple[bool, str]:
    """Run a short command, and return whether it succeeded, with its output or else its error message."""
    try:
        result = subprocess.run(command, stdin=DEVNULL, capture_output=True, errors="replace", timeout=_PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return False, f"no answer in {_PROBE_SECONDS} s"
    except OSError as error:
        return False, str(error.strerror)
    if result.returncode:
        return False, one_line(result.stderr or result.stdout) or f"exit code {result.returncode}"
    return True, result.stdout


class ChildProcess(subprocess.Popen[bytes]):
    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], output: IO[bytes] | int, folder: Path | None = None
    ) -> None:
        supervised = [sys.executable, "-I", "-S", "-c", _SUPERVISOR_SCRIPT, *command]
        # The supervisor gets a session of its own, so that Ctrl-C does not end it before the program.
        super().__init__(
            supervised, stdin=PIPE, stdout=output, stderr=output, env=env, cwd=folder, start_new_session=True
        )

    def stop_and_wait(self) -> int:
        assert self.stdin is not None
        self.stdin.close()
        return self.wait()
