"""Start a new worktree's index from a sibling's, so that only the files that differ are parsed."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from msgspec import MsgspecError

from synapses_graph.index import database
from synapses_graph.index.folder import IndexFolder
from synapses_graph.sources.git import GitError, git, same_folder_in_worktrees, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER


def copy_from_sibling(connection: sqlite3.Connection, root: Path) -> None:
    """A sibling at the same commit comes first, then the one that was indexed last. There may be none."""
    siblings = same_folder_in_worktrees(root)
    commit = try_git(root, "rev-parse", "HEAD") if siblings else None
    found = []
    for sibling in siblings:
        with suppress(GitError):  # A worktree stays on git's list after its folder is deleted.
            folder = IndexFolder.of(sibling, is_tracked=bool(git(sibling, "ls-files", f"{INDEX_FOLDER}/index.db*")))
            if identity := folder.identity():
                found.append((try_git(sibling, "rev-parse", "HEAD") == commit, identity[1], folder.database))
    for *_, file in sorted(found, reverse=True):
        with suppress(sqlite3.Error, MsgspecError), closing(database.connect(file)) as theirs:
            # Damage would be copied too, and could go unnoticed until a query met it.
            if database.begin_reading(theirs).is_readable and database.is_intact(theirs, quickly=True):
                theirs.backup(connection)
                return
