"""The machine and folder that a record is written from."""

import socket
from pathlib import Path

from synapses.state.location import Location
from synapses.state.paths import as_text
from synapses_graph.sources.discovery import is_foreign


class Checkout:
    def __init__(self, location: Location, *, is_on_server: bool) -> None:
        self.host = as_text(socket.gethostname())
        self.root = as_text(str(location.root))
        self.name = f"{self.host}:{self.root}"
        self.is_on_server = is_on_server
        self.phase_key = self.name if is_on_server else location.worktree  # Many machines have a main worktree.
        self._location = location

    def is_same_worktree(self, host: str, root: str) -> bool:
        """Whether a project's root is in this worktree or its submodules, and so has the very same files."""
        top, folder = Path(as_text(str(self._location.worktree_top))), Path(root)
        if host != self.host or not folder.is_relative_to(top):
            return False
        return not any(is_foreign(f"{each}/") for each in (folder, *folder.parents) if top in each.parents)
