"""Refresh the index before a commit, and never stand in the commit's way.

The work is done in a child process, so that neither a crash nor a hang in it can.
"""

import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from synapses import roots
from synapses.settings import load_settings
from synapses_graph.errors import SynapsesError
from synapses_graph.index.index import Index
from synapses_graph.index.visit import BusyError

_log = logging.getLogger("synapses")


def refresh_before_commit(path: str | None) -> None:
    try:
        fault = _refresh_in_child(roots.nearest_root() if path is None else roots.given_root(path))
    except Exception as error:
        fault = str(error)
    if fault:
        _log.warning("the commit goes on without a fresh index: %s", fault)


def _refresh_in_child(root: Path) -> str:
    seconds = load_settings(root).limits.hook_seconds
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(root)]
    # With streams and a session of its own, so that it can go on after the commit.
    child = subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, start_new_session=True)
    try:
        errors = child.communicate(timeout=seconds)[1]
    except subprocess.TimeoutExpired:
        return f"it needs more than limits.hook_seconds ({seconds:g}), and will finish in the background"
    last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
    return (last_words or f"exit code {child.returncode}") if child.returncode else ""


def _refresh(root: Path) -> None:
    settings = load_settings(root)
    with suppress(BusyError):  # That writer is doing the same work.
        Index(root, settings.working_tree(root), selection=settings.selection).refresh(wait=False)


if __name__ == "__main__":
    _log.disabled = True  # The parent has warned of the settings.
    try:
        _refresh(Path(sys.argv[1]))
    except SynapsesError as error:
        sys.exit(str(error))
