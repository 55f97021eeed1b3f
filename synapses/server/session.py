"""What a server holds between calls: its root, and the watcher on it."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.config.roots import enclosing_worktree_root, given_root, nearest_root, sibling_worktree
from synapses.config.settings import Settings, load_settings
from synapses.project import Project
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import Progress

if TYPE_CHECKING:
    from synapses.watched_project import SharedWatcher

_log = logging.getLogger("synapses")


class McpSession:
    """Nothing is looked at until needed, so that a bad folder or bad settings reach the agent as a tool's error."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._watcher: SharedWatcher | None = None
        self._worktrees: dict[tuple[Path, ...], str | None] = {}
        self._start_lock = threading.Lock()

    def warm_up(self) -> None:
        with suppress(SynapsesError):
            self._start_watcher()

    def project(self, worktree: str | None, progress: Progress) -> Project:
        """Only the server's own root is watched. Other worktrees come and go, so each call scans them."""
        watch = self._start_watcher()
        root = sibling_worktree(watch.root, worktree) if worktree else watch.root
        return watch.open(progress) if root == watch.root else Project(root, progress=progress)

    def worktree_among(self, folders: Sequence[Path]) -> str | None:
        """Return the linked worktree that a client has open, unless it has another checkout of the project open too."""
        if not folders:
            return None
        key = tuple(folders)
        if key not in self._worktrees:
            root = self._start_watcher().root
            found = {folder: enclosing_worktree_root(root, folder) for folder in map(Path.resolve, folders)}
            unlinked = [folder for folder in found if not found[folder]]
            has_main_checkout = any(folder.is_relative_to(root) or root.is_relative_to(folder) for folder in unlinked)
            linked = set(filter(None, found.values()))
            self._worktrees[key] = str(linked.pop()) if len(linked) == 1 and not has_main_checkout else None
        return self._worktrees[key]

    def call_wait_seconds(self) -> float:
        return load_settings(self._start_watcher().root).limits.call_wait_seconds

    def settings(self) -> Settings:
        """Return the default settings in place of broken ones, because the tools must still be listed."""
        try:
            return load_settings(self._find_root())
        except SynapsesError:
            return Settings()

    def _find_root(self) -> Path:
        return nearest_root() if self._root is None else given_root(self._root)

    def _start_watcher(self) -> "SharedWatcher":
        from synapses.watched_project import SharedWatcher

        with self._start_lock:
            if self._watcher is None:
                self._watcher = SharedWatcher(self._find_root())
                threading.Thread(target=self._keep_index_current, args=(self._watcher,), daemon=True).start()
            return self._watcher

    def _keep_index_current(self, watch: "SharedWatcher") -> None:
        try:
            with suppress(SynapsesError):  # Each call gets the same error, and reports it.
                watch.open().index()
            with suppress(SynapsesError):  # The root is gone. If it comes back, a call starts a new watcher.
                for _ in watch.updates():
                    pass
            self._watcher = None
        except Exception:
            _log.exception("the watcher stopped, and each call now looks at every file")
        finally:
            watch.close()
