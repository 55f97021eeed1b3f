"""Store the state in a SQLite file, and merge into it the databases from the project's former locations."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses.state.backend import LOCK_TIMEOUT_SECONDS, KeyNamespace, RowReader
from synapses.state.file_identity import file_identity
from synapses.state.fingerprints import take_file_fingerprint
from synapses.state.former_locations import FormerStateFile, find_former_state_files
from synapses.state.location import DB_FILE, StateLocation, state_location_in_outer_repo
from synapses.state.mirror import copy_database, mirror_folder_of, update_mirror
from synapses.state.paths import join_paths, relative_to
from synapses.state.project_keys import KEY_SEPARATOR, PROJECT_FINGERPRINT_ID, read_project_fingerprints
from synapses.state.records import STATE_RECORD_TYPES, FingerprintRecord, StateRecord, WorktreePhase
from synapses.state.revisions import schema_revisions
from synapses.state.rows import key_column, record_key
from synapses.state.undo_receipt_file import merge_former_receipts
from synapses_graph.errors import SynapsesError
from synapses_graph.private import restrict_to_owner

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from synapses.state.database import RowWriter

_ALL_PROJECTS = KeyNamespace()


class SqliteBackend:
    namespaces: Sequence[KeyNamespace] = (_ALL_PROJECTS,)

    def __init__(self, location: StateLocation) -> None:
        self.description = str(location.database)
        self._location = location

    @contextmanager
    def reading(self) -> Iterator[RowReader | None]:
        with self._location.translate_errors():
            self._merge_former_state()
            with _read_transaction(self._location) as rows:
                yield rows
        if rows is not None:
            update_mirror(self._location, DB_FILE, has_changed=False)

    @contextmanager
    def writing(self) -> Iterator["RowWriter"]:
        with self._location.translate_errors():
            self._merge_former_state()
            with _write_transaction(self._location) as rows:
                yield rows
        update_mirror(self._location, DB_FILE, has_changed=True)

    def _merge_former_state(self) -> None:
        location = self._location
        if not location.repositories:
            self._restore_from_mirror()
            return
        formers = find_former_state_files(location)
        merge_former_receipts(location, formers)
        for former in formers:
            if former.file.name == DB_FILE:
                self._merge_former_database(former)
        if outer := state_location_in_outer_repo(location):
            self._take_from_enclosing_repository(outer)

    def _restore_from_mirror(self) -> None:
        location = self._location
        mirror = replace(location, folder=mirror_folder_of(location.project_root))
        if not _is_missing_or_empty(location.database) or _is_missing_or_empty(mirror.database):
            return
        with _write_transaction(location) as rows:
            if not rows.project_keys(_ALL_PROJECTS):  # If there are rows, another process has restored them.
                with mirror.translate_errors(), _write_transaction(mirror) as saved:
                    _copy_missing_rows(saved, rows, {key: key for key in saved.project_keys(_ALL_PROJECTS)})

    def _merge_former_database(self, former: FormerStateFile) -> None:
        source = replace(former.location, folder=former.file.parent)
        with _write_transaction(self._location) as rows:
            if not former.file.exists():  # Another process has merged it.
                return
            with source.translate_errors(), _write_transaction(source) as earlier:
                times, prefix = earlier.project_keys(_ALL_PROJECTS), source.project_path
                keys = {k: KEY_SEPARATOR.join(join_paths(prefix, p) for p in k.split(KEY_SEPARATOR)) for k in times}
                _copy_missing_rows(earlier, rows, keys, source.worktree_name)
            if prefix and "" in times and not read_project_fingerprints(rows, [prefix]):
                # Fingerprint the folder, as it may be moved again before git learns its name from a commit.
                fingerprint = take_file_fingerprint(source.project_root, "", source.worktree_name)
                rows.put(prefix, FingerprintRecord(PROJECT_FINGERPRINT_ID, (fingerprint,), times[""]))
        # Set the former file aside only after the commit, and under the lock, so that nobody is reading it.
        with _write_transaction(self._location):
            former.mark_as_moved()

    def _take_from_enclosing_repository(self, outer: StateLocation) -> None:
        """Move here what was stored while this repository was a folder or a submodule of the one around it."""
        try:
            with read_other_database(outer) as current:
                keys = _project_keys_inside(current, outer)
        except SynapsesError:  # An error in another repository's state must not stop this one.
            return
        if not keys:
            return
        with _write_transaction(outer) as earlier:
            with _write_transaction(self._location) as rows:
                _copy_missing_rows(earlier, rows, keys)
            for kind in STATE_RECORD_TYPES:
                for key, record in earlier.select(kind, keys):
                    earlier.delete(key, kind, record_key(record))


@contextmanager
def read_other_database(location: StateLocation) -> Iterator[RowReader]:
    """Read another project's database. An older schema is upgraded, but no former state is merged into it."""
    with location.translate_errors():
        if _is_missing_or_empty(location.database):  # Its first writer may hold the lock while waiting for the caller.
            yield RowReader(datetime.now(UTC))
            return
        with _read_transaction(location) as current:
            if current is not None:
                yield current
                return
        with _write_transaction(location) as upgraded:
            yield upgraded


def _project_keys_inside(rows: RowReader, outer: StateLocation) -> dict[str, str]:
    """Return the keys of the projects in a folder, each with its path relative to that folder."""
    keys = rows.project_keys(_ALL_PROJECTS)
    paths = {key: relative_to(key.partition(KEY_SEPARATOR)[0], outer.project_path) for key in keys}
    inside = {key: path for key, path in paths.items() if path is not None and (outer.project_root / path).is_dir()}
    for key, known in read_project_fingerprints(rows, inside).items():
        # A clone that was made where a project used to be is another folder, and does not get its state.
        if known.worktree == outer.worktree_name and known.identity != file_identity(outer.project_root / inside[key]):
            del inside[key]
    return inside


def _is_missing_or_empty(file: Path) -> bool:
    """A first write that failed leaves an empty file."""
    return not os.path.exists(file) or not file.stat().st_size


def _copy_missing_rows(source: RowReader, target: "RowWriter", keys: dict[str, str], worktree: str = "") -> None:
    """Copy the rows under each key in `keys` to the key that it maps to. Rows that the target has already stay."""
    for kind in STATE_RECORD_TYPES:
        for key, record in source.select(kind, keys):
            copy: StateRecord = record
            if isinstance(record, WorktreePhase):
                copy = replace(record, worktree=record.worktree or worktree)
            if not target.select(kind, [keys[key]], **{key_column(kind): record_key(copy)}):
                target.put(keys[key], copy)


@contextmanager
def _read_transaction(location: StateLocation) -> Iterator[RowReader | None]:
    if not location.database.exists():
        yield RowReader(datetime.now(UTC))
        return
    with closing(sqlite3.connect(location.database, timeout=LOCK_TIMEOUT_SECONDS)) as connection:
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")
        yield RowReader(datetime.now(UTC), connection.execute) if _has_current_schema(connection) else None


@lru_cache(maxsize=16)
def _sqlalchemy_engine(file: Path) -> "Engine":
    """The engine keeps compiled statements, but no connection."""
    from sqlalchemy import URL, NullPool, create_engine

    # The driver's own transactions leave out changes to the schema, and take the write lock too late.
    options = {"timeout": LOCK_TIMEOUT_SECONDS, "isolation_level": None}
    return create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, connect_args=options)


@contextmanager
def _write_transaction(location: StateLocation) -> Iterator["RowWriter"]:
    from synapses.state.database import RowWriter, begin_transaction, ensure_current_schema

    location.create_folder()
    file = location.database
    with begin_transaction(_sqlalchemy_engine(file)) as connection:
        restrict_to_owner(location.folder)  # Do this before any write, as the journal copies the file's mode.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        ensure_current_schema(connection, str(file), lambda revision: _back_up_database(file, revision))
        yield RowWriter(connection, datetime.now(UTC))


def _back_up_database(file: Path, revision: str) -> None:
    """Use a second connection, as SQLite cannot copy from one that is writing. The caller holds the write lock."""
    backup = file.with_name(f"{file.name}.{revision}.backup")
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    copy_database(file, partial)
    partial.replace(backup)


def _has_current_schema(connection: sqlite3.Connection) -> bool:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
        return False
    return [row[0] for row in connection.execute("SELECT version_num FROM alembic_version")] == schema_revisions()[-1:]
