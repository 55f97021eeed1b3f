"""Open a project's settings, index and state. Each call reads the settings again, so they are never stale."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from synapses.config import roots
from synapses.config.settings import Settings, load_settings
from synapses_graph.index.difference import Progress
from synapses_graph.index.index import Index
from synapses_graph.sources.snapshot import INDEX_FOLDER, FileSnapshot

if TYPE_CHECKING:
    from synapses.state.store import StateStore

Paths = str | Sequence[str]


class Services(Struct, frozen=True):
    root: Path
    progress: Progress
    watched_tree: Callable[[Settings], FileSnapshot] | None = None  # Without one, each read scans the files.

    def settings(self) -> Settings:
        return load_settings(roots.given_root(self.root))

    def store(self, settings: Settings | None = None) -> "StateStore":
        from synapses.state.store import StateStore

        return StateStore(self.root, (settings or self.settings()).state)

    def open_index(self) -> tuple[Settings, Index]:
        settings = self.settings()
        if os.path.exists(self.root / INDEX_FOLDER / "state.db"):  # `git clean` would delete a state file there.
            self.store(settings).protect_from_git_clean()
        tree = self.watched_tree(settings) if self.watched_tree else settings.working_tree(self.root)
        return settings, Index(
            self.root, tree, self.progress, selection=settings.selection_key, wrappers=settings.wrappers_json
        )


def open_unwatched_index(root: Path, settings: Settings) -> Index:
    """Open the index without a `Project`, and so without a watcher: each read scans the files."""
    return Index(root, settings.working_tree(root), selection=settings.selection_key, wrappers=settings.wrappers_json)
