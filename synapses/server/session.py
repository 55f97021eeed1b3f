"""What a server holds between calls: its root, and the watcher on it."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.config.roots import given_root, nearest_root, open_worktree, sibling_worktree
from synapses.config.settings import Settings, load_settings
from synapses.project import Project
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import Progress

if TYPE_CHECKING:
    from synapses.watched_project import Watch

_log = logging.getLogger("synapses")


class Session:
    """Nothing is looked at until needed, so that a bad folder or bad settings reach the agent as a tool's error."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._watch: Watch | None = None
        self._worktrees: dict[tuple[Path, ...], str | None] = {}
        self._starting = threading.Lock()

    def warm_up(self) -> None:
        with suppress(SynapsesError):
            self._watching()

    def project(self, worktree: str | None, progress: Progress) -> Project:
        """Another worktree is not watched, as agents come and go. It is scanned at each call."""
        watch = self._watching()
        root = sibling_worktree(watch.root, worktree) if worktree else watch.root
        return watch.open(progress) if root == watch.root else Project(root, progress=progress)

    def worktree_among(self, folders: Sequence[Path]) -> str | None:
        """Return the linked worktree that a client has open, unless it has another checkout of the project open too."""
        if not folders:
            return None
        key = tuple(folders)
        if key not in self._worktrees:
            root = self._watching().root
            found = {folder: open_worktree(root, folder) for folder in map(Path.resolve, folders)}
            has_ours = any(
                folder.is_relative_to(root) or root.is_relative_to(folder) for folder in found if not found[folder]
            )
            linked = set(filter(None, found.values()))
            self._worktrees[key] = str(linked.pop()) if len(linked) == 1 and not has_ours else None
        return self._worktrees[key]

    def patience(self) -> float:
        return load_settings(self._watching().root).limits.call_wait_seconds

    def settings(self) -> Settings:
        """The defaults stand in for broken ones, as the tools are listed all the same."""
        try:
            return load_settings(self._found_root())
        except SynapsesError:
            return Settings()

    def _found_root(self) -> Path:
        return nearest_root() if self._root is None else given_root(self._root)

    def _watching(self) -> "Watch":
        from synapses.watched_project import Watch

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
