"""Manage the folder that holds an index: its location, its write lock, and the writer's progress file."""

import hashlib
import logging
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synapses_graph import private
from synapses_graph.index.difference import LINKING, PARSING, WAITING, Progress
from synapses_graph.sources.snapshot import INDEX_FOLDER

_DATABASE_FILES = ("index.db", "index.db-wal", "index.db-shm")
_LOCK_FILE, _PROGRESS_FILE, _IGNORE_FILE = "index.db.lock", "index.db.progress", ".gitignore"
HANDLES_FILE = "handles.db"
_PROGRESS_INTERVAL_SECONDS = 0.25
_STALL_WARNING_SECONDS = 20
_LOCK_POLL_SECONDS = 0.01
_log = logging.getLogger("synapses")


class IndexFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database_path = path / _DATABASE_FILES[0]
        self._stalled_pid = 0

    @classmethod
    def for_project(cls, root: Path, *, is_tracked: bool) -> "IndexFolder":
        """Use a folder in the checkout, or the user's cache if that one is read-only or came from someone else."""
        folder = root / INDEX_FOLDER
        files = [folder / name for name in (*_DATABASE_FILES, _LOCK_FILE, _PROGRESS_FILE, _IGNORE_FILE, HANDLES_FILE)]
        if is_tracked or not _can_hold_index(folder, root, files):
            folder = private.cache_folder() / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        private.restrict_to_owner(folder)
        return cls(folder)

    def inode_and_mtime(self) -> tuple[int, int] | None:
        """Return a value that changes when the database is replaced, or None if there is no database."""
        with suppress(OSError):
            status = self.database_path.stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def delete_database(self) -> None:
        """Hold the write lock to call this. The log is deleted too, or SQLite would apply it to the next database."""
        for name in _DATABASE_FILES:
            (self.path / name).unlink(missing_ok=True)

    def create_empty_database(self) -> None:
        """Replace the database with an empty file that only its owner can read. SQLite gives its log the same mode."""
        self.delete_database()
        self.database_path.touch(private.PRIVATE_FILE)
        self.database_path.chmod(private.PRIVATE_FILE)  # A reader that connects in between creates the file first.

    @contextmanager
    def try_write_lock(self, seconds: float) -> Iterator[bool]:
        """Yield whether the lock was acquired. It excludes threads and processes, and is freed if its owner dies."""
        from filelock import FileLock, Timeout

        self._create_folder()
        lock = FileLock(self.path / _LOCK_FILE, mode=private.PRIVATE_FILE)
        with suppress(Timeout):
            lock.acquire(timeout=seconds, poll_interval=_LOCK_POLL_SECONDS)
        try:
            yield lock.is_locked
        finally:
            if lock.is_locked:
                with suppress(OSError):
                    (self.path / _PROGRESS_FILE).unlink()
                lock.release()

    def _create_folder(self) -> None:
        # Parents are not created, so that a deleted checkout does not come back as an empty folder.
        self.path.mkdir(private.PRIVATE_FOLDER, exist_ok=True)
        ignore = self.path / _IGNORE_FILE
        if not ignore.exists() or not ignore.stat().st_size:  # A full disk can leave the file empty.
            ignore.touch(private.PRIVATE_FILE)
            ignore.write_text("*\n", encoding="utf-8")

    def publish_progress(self, progress: Progress) -> Progress:
        """Wrap the writer's callback so that it also writes the progress to a file, for those who wait for the lock."""
        written_at = time.monotonic()
        self._write_progress(WAITING, 0, 0)

        def report(stage: str, done: int, total: int) -> None:
            nonlocal written_at
            if time.monotonic() - written_at > _PROGRESS_INTERVAL_SECONDS:
                written_at = time.monotonic()
                self._write_progress(stage, done, total)
            progress(stage, done, total)

        return report

    def _write_progress(self, stage: str, done: int, total: int) -> None:
        with suppress(OSError):
            (self.path / _PROGRESS_FILE).write_text(f"{stage} {done} {total} {os.getpid()}", encoding="ascii")

    def read_writer_progress(self) -> tuple[str, int, int]:
        file = self.path / _PROGRESS_FILE
        with suppress(OSError, ValueError):
            stage, *numbers = file.read_text(encoding="ascii").split()
            done, total, pid = map(int, numbers)
            if time.time() - file.stat().st_mtime > _STALL_WARNING_SECONDS:
                if pid != self._stalled_pid:
                    _log.warning("process %d is updating the index but shows no progress: is it suspended?", pid)
                self._stalled_pid = pid
            elif stage in (PARSING, LINKING):
                return stage, done, total
        return WAITING, 0, 0


def _can_hold_index(folder: Path, root: Path, files: list[Path]) -> bool:
    if not os.path.lexists(folder):
        return os.access(root, os.W_OK)
    return (
        private.is_folder_user_may_chmod(folder)
        and os.access(folder, os.W_OK)
        and all(map(_is_writable_or_absent, files))
    )


def _is_writable_or_absent(file: Path) -> bool:
    """A missing file is accepted, as SQLite's side files can disappear at any moment."""
    try:
        status = file.lstat()
    except OSError:
        return True
    # Access is checked twice, as the file may have been missing at the first check and have come back since.
    is_writable = os.access(file, os.W_OK) or not file.exists() or os.access(file, os.W_OK)
    return stat.S_ISREG(status.st_mode) and is_writable
