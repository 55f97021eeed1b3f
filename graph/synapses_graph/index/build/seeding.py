"""Start a new worktree's index from a sibling's, so that only the files that differ are parsed."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from msgspec import MsgspecError

from synapses_graph.index import database
from synapses_graph.index.folder import IndexFolder
from synapses_graph.sources.git import GitError, git, same_folder_in_worktrees, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER


def copy_sibling_index(connection: sqlite3.Connection, root: Path) -> None:
    """Copy a sibling's index if there is one. One at the same commit is preferred, and then the newest."""
    siblings = same_folder_in_worktrees(root)
    commit = try_git(root, "rev-parse", "HEAD") if siblings else None
    candidates = []
    for sibling in siblings:
        with suppress(GitError):  # A worktree stays on git's list after its folder is deleted.
            folder = IndexFolder.for_project(
                sibling, is_tracked=bool(git(sibling, "ls-files", f"{INDEX_FOLDER}/index.db*"))
            )
            if identity := folder.inode_and_mtime():
                candidates.append((try_git(sibling, "rev-parse", "HEAD") == commit, identity[1], folder.database_path))
    for *_, file in sorted(candidates, reverse=True):
        with suppress(sqlite3.Error, MsgspecError), closing(database.open_db(file)) as source:
            # Corruption would be copied too, and could go unnoticed until a query hit it.
            if database.begin_read_transaction(source).is_readable and database.is_intact(source, quickly=True):
                source.backup(connection)
                return
