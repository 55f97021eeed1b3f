"""A project that keeps its index current ahead of queries. `synapses watch` and the MCP server each hold one."""

import logging
import threading
from collections.abc import Iterator
from pathlib import Path

from synapses.config.roots import SETTINGS_FILE, given_root
from synapses.config.settings import Settings
from synapses.project import Project
from synapses.services import Services
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import Progress, UpdateReport
from synapses_graph.index.watcher import wait_for_changes
from synapses_graph.sources.selection import excluded_folder_matcher
from synapses_graph.sources.snapshot import FileSnapshot
from synapses_graph.sources.watched_tree import WatchedTree

_log = logging.getLogger("synapses")


class SharedWatcher:
    """The watched tree of one root, shared by every `Project` that `open` returns."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._selection = ""
        self._tree = WatchedTree(root, triggers=(SETTINGS_FILE,))
        self._selection_lock = threading.Lock()
        self._stop = threading.Event()

    @property
    def is_polling(self) -> bool:
        return self._tree.is_polling

    def open(self, progress: Progress | None = None) -> Project:
        return _WatchedProject(self, progress)

    def snapshot(self, settings: Settings) -> FileSnapshot:
        with self._selection_lock:
            if settings.selection_key != self._selection:
                is_excluded = excluded_folder_matcher(settings.exclude)
                self._tree.set_filters(settings.is_selected(), is_excluded, settings.limits, settings.include_clones)
                self._selection = settings.selection_key
        return self._tree

    def updates(self) -> Iterator[UpdateReport]:
        """Update the index after each change, until closed or the root is gone. An error is logged once."""
        last_error = ""
        for _ in wait_for_changes(self._tree, self._stop):
            given_root(self.root)
            try:
                report, last_error = _WatchedProject(self, None).refresh(), ""
            except SynapsesError as error:
                if str(error) != last_error:
                    _log.warning("%s", error)
                last_error = str(error)
            else:
                yield report

    def close(self) -> None:
        self._stop.set()
        self._tree.close()


class _WatchedProject(Project):
    def __init__(self, watch: SharedWatcher, progress: Progress | None) -> None:
        super().__init__(watch.root, progress=progress)
        self.services = Services(self.root, self.services.progress, watch.snapshot)

    def refresh(self) -> UpdateReport:
        return self.services.open_index()[1].refresh(wait=True)
