"""What a server holds between calls: its root, and the watcher on it."""

import logging
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.project import Project
from synapses.roots import given_root, nearest_root, sibling_worktree
from synapses.settings import load_settings
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import Progress

if TYPE_CHECKING:
    from synapses.watching import Watch

_log = logging.getLogger("synapses")


class Session:
    """Nothing is looked at until needed, so that a bad folder or bad settings reach the agent as a tool's error."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._watch: Watch | None = None
        self._starting = threading.Lock()

    def warm_up(self) -> None:
        with suppress(SynapsesError):
            self._watching()

    def project(self, worktree: str | None, progress: Progress) -> Project:
        """Another worktree is not watched, as agents come and go. It is scanned at each call."""
        watch = self._watching()
        root = sibling_worktree(watch.root, worktree) if worktree else watch.root
        return watch.open(progress) if root == watch.root else Project(root, progress=progress)

    def patience(self) -> float:
        return load_settings(self._watching().root).limits.call_wait_seconds

    def has_brain(self) -> bool:
        try:
            return bool(load_settings(self._found_root()).brain.enabled)
        except SynapsesError:
            return False

    def _found_root(self) -> Path:
        return nearest_root() if self._root is None else given_root(self._root)

    def _watching(self) -> "Watch":
        from synapses.watching import Watch

        with self._starting:
            if self._watch is None:
                self._watch = Watch(self._found_root())
                threading.Thread(target=self._keep_current, args=(self._watch,), daemon=True).start()
            return self._watch

    def _keep_current(self, watch: "Watch") -> None:
        try:
            with suppress(SynapsesError):  # Each call meets it too, and says so.
                watch.open().index()
            with suppress(SynapsesError):  # The root is gone. If it comes back, a call starts a new watcher.
                for _ in watch.updates():
                    pass
            self._watch = None
        except Exception:
            _log.exception("the watcher stopped, and each call now looks at every file")
        finally:
            watch.close()
