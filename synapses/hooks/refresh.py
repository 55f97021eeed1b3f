"""Refresh the index before a commit, and never stand in the commit's way.

The work is done in a child process, so that neither a crash nor a hang in it can.
"""

import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from synapses import roots
from synapses.settings import load_settings
from synapses_graph.errors import SynapsesError
from synapses_graph.index.index import Index
from synapses_graph.index.visit import BusyError
from synapses_graph.sources.working_tree import WorkingTree

_log = logging.getLogger("synapses")


def refresh_before_commit(path: str | None) -> None:
    try:
        fault = _refresh_in_child(roots.nearest_root() if path is None else roots.given_root(path))
    except Exception as error:
        fault = str(error)
    if fault:
        _log.warning("the index was not refreshed, and the commit goes on: %s", fault)


def _refresh_in_child(root: Path) -> str:
    seconds = load_settings(root).limits.hook_seconds
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(root)]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return f"it needs more than limits.hook_seconds ({seconds:g}); the next query will do the rest"
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return (last_words or f"exit code {done.returncode}") if done.returncode else ""


def _refresh(root: Path) -> None:
    settings = load_settings(root)
    with suppress(BusyError):  # That writer is doing the same work.
        Index(root, WorkingTree(root, settings.wanted(), settings.limits), selection=settings.selection).refresh(
            wait=False
        )


if __name__ == "__main__":
    _log.disabled = True  # The parent has warned of the settings.
    try:
        _refresh(Path(sys.argv[1]))
    except SynapsesError as error:
        sys.exit(str(error))
