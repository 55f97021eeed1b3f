"""One index on disk: bring it up to date with a snapshot, then read it."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from synapses_graph.errors import SynapsesError
from synapses_graph.index import database
from synapses_graph.index.difference import Progress, UpdateReport, compare
from synapses_graph.index.graph import Graph
from synapses_graph.sources.snapshot import INDEX_FOLDER, Listing, Snapshot

T = TypeVar("T")

_DAMAGED = frozenset({sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB})
_FILES = ("index.db", "index.db-wal", "index.db-shm")


def no_progress(_stage: str, _done: int, _total: int) -> None: ...


class Index:
    def __init__(
        self, root: Path, snapshot: Snapshot, progress: Progress = no_progress, folder: Path | None = None
    ) -> None:
        """`folder` holds the index of a snapshot other than the working tree."""
        self._root = root
        self._snapshot = snapshot
        self._progress = progress
        self._folder = folder
        # Imports can name the root folder, when that is itself a package.
        self._fingerprint = f"{database.code_fingerprint()} {root.name!a}"

    def read(self, use: Callable[[Graph, UpdateReport], T], *, rebuild: bool = False) -> T:
        """Update the index, and call `use` on a view of it that no writer can change meanwhile."""
        listing = self._snapshot.scan()
        folder = self._folder or self._choose_folder(listing)
        try:
            try:
                return self._read(folder, listing, use, rebuild)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                    raise
            for name in _FILES:
                (folder / name).unlink(missing_ok=True)
            return self._read(folder, listing, use, rebuild)
        except sqlite3.OperationalError as error:
            raise SynapsesError(f"cannot use the index in {folder}: {error}") from error

    def _read(self, folder: Path, listing: Listing, use: Callable[[Graph, UpdateReport], T], rebuild: bool) -> T:
        _prepare(folder)
        # Opened for each call, so a long-running server never holds on to a deleted file.
        with closing(database.connect(folder / _FILES[0])) as connection:
            report = self._update(connection, listing, rebuild)
            connection.execute("BEGIN")
            return use(Graph(connection), report)

    def _update(self, connection: sqlite3.Connection, listing: Listing, rebuild: bool) -> UpdateReport:
        version = connection.execute("PRAGMA data_version").fetchone()
        if not rebuild and self._is_ours(connection) and not compare(connection, listing):
            return UpdateReport()

        from synapses_graph.index.changes import Changes

        with database.writing(connection):
            if connection.execute("PRAGMA data_version").fetchone() != version:
                listing = self._snapshot.scan()  # Another writer went first, perhaps with a newer listing than ours.
            if rebuild or not self._is_ours(connection):
                database.reset(connection, self._fingerprint)
            changes = Changes(connection, self._snapshot, listing, self._progress)
            return changes.apply(compare(connection, listing), self._root.name)

    def _is_ours(self, connection: sqlite3.Connection) -> bool:
        return database.stored_fingerprint(connection) == self._fingerprint

    def _choose_folder(self, listing: Listing) -> Path:
        """The checkout, unless it is read-only, or what it has in that place came from someone else."""
        folder = self._root / INDEX_FOLDER
        has_links = any(path.is_symlink() for path in (folder, *(folder / name for name in (*_FILES, ".gitignore"))))
        is_writable = os.access(folder, os.W_OK) if folder.is_dir() else os.access(self._root, os.W_OK)
        if is_writable and not (listing.tracks_index or has_links or folder.is_file()):
            return folder

        from platformdirs import user_cache_path

        return user_cache_path("synapses") / hashlib.sha256(os.fsencode(self._root)).hexdigest()[:16]


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    except OSError as error:
        raise SynapsesError(f"cannot create the index in {folder}: {error.strerror}") from None
