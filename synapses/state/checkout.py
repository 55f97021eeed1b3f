"""Identify the machine and the project folder that a record is written from."""

import socket
from pathlib import Path

from synapses.state.location import StateLocation
from synapses.state.paths import valid_unicode
from synapses_graph.sources.discovery import is_virtualenv_or_worktree


class Checkout:
    def __init__(self, location: StateLocation, *, uses_server: bool) -> None:
        self.host = valid_unicode(socket.gethostname())
        self.root = valid_unicode(str(location.project_root))
        self.host_and_root = f"{self.host}:{self.root}"
        self.uses_server = uses_server
        # On a server, git's name for the worktree is not enough, as every machine has a main worktree.
        self.phase_key = self.host_and_root if uses_server else location.worktree_name
        self.location = location

    def is_same_worktree(self, host: str, root: str) -> bool:
        """Return whether a project's root is in this worktree or its submodules, and so has the very same files."""
        top, folder = Path(valid_unicode(str(self.location.worktree_top))), Path(root)
        if host != self.host or not folder.is_relative_to(top):
            return False
        below_top = (path for path in (folder, *folder.parents) if top in path.parents)
        return not any(is_virtualenv_or_worktree(f"{path}/") for path in below_top)
