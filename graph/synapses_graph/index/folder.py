"""The folder that holds an index: where it is, whose turn it is to write, and how far that writer has come."""

import hashlib
import logging
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synapses_graph.index.difference import LINKING, PARSING, WAITING, Progress
from synapses_graph.private import PRIVATE_FILE, PRIVATE_FOLDER, cache_folder, is_own_folder, restrict_to_owner
from synapses_graph.sources.snapshot import INDEX_FOLDER

_DATABASE_FILES = ("index.db", "index.db-wal", "index.db-shm")
_LOCK, _PROGRESS, _IGNORE = "index.db.lock", "index.db.progress", ".gitignore"
_PROGRESS_SECONDS = 0.25
_STALLED_SECONDS = 20
_LOCK_POLL_SECONDS = 0.01
_log = logging.getLogger("synapses")


class IndexFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / _DATABASE_FILES[0]
        self._stalled_writer = 0

    @classmethod
    def of(cls, root: Path, *, is_tracked: bool) -> "IndexFolder":
        """In the checkout, unless that is read-only, or what it has in that place came from someone else."""
        folder = root / INDEX_FOLDER
        files = [folder / name for name in (*_DATABASE_FILES, _LOCK, _PROGRESS, _IGNORE)]
        if is_tracked or not _is_usable(folder, root, files):
            folder = cache_folder() / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        restrict_to_owner(folder)
        return cls(folder)

    def identity(self) -> tuple[int, int] | None:
        """Changes when the database is replaced. None if there is none."""
        try:
            status = self.database.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def discard(self) -> None:
        """Only during a turn. SQLite would apply a leftover log to the next database of this name."""
        for name in _DATABASE_FILES:
            (self.path / name).unlink(missing_ok=True)

    def start_anew(self) -> None:
        """Leave an empty file that only its owner can read. SQLite gives its log the same mode."""
        self.discard()
        self.database.touch(PRIVATE_FILE, exist_ok=False)

    @contextmanager
    def turn_within(self, seconds: float) -> Iterator[bool]:
        """Yield whether we became the one writer, among threads and processes. The system frees a dead one's lock."""
        from filelock import FileLock, Timeout

        self._prepare()
        lock = FileLock(self.path / _LOCK, mode=PRIVATE_FILE)
        with suppress(Timeout):
            lock.acquire(timeout=seconds, poll_interval=_LOCK_POLL_SECONDS)
        if not lock.is_locked:
            yield False
            return
        try:
            yield True
        finally:
            with suppress(OSError):
                (self.path / _PROGRESS).unlink()
            lock.release()

    def _prepare(self) -> None:
        # A checkout that was deleted under us must not come back as an empty folder.
        self.path.mkdir(PRIVATE_FOLDER, exist_ok=True)
        ignore = self.path / _IGNORE
        if not ignore.exists() or not ignore.stat().st_size:  # A full disk leaves it empty.
            ignore.touch(PRIVATE_FILE)
            ignore.write_text("*\n", encoding="utf-8")

    def sharing(self, progress: Progress) -> Progress:
        """Return a function that also tells those who wait, during a turn."""
        shared_at = time.monotonic()
        self._share(WAITING, 0, 0)

        def report(stage: str, done: int, total: int) -> None:
            nonlocal shared_at
            if time.monotonic() - shared_at > _PROGRESS_SECONDS:
                shared_at = time.monotonic()
                self._share(stage, done, total)
            progress(stage, done, total)

        return report

    def _share(self, stage: str, done: int, total: int) -> None:
        with suppress(OSError):
            (self.path / _PROGRESS).write_text(f"{stage} {done} {total} {os.getpid()}", encoding="ascii")

    def shared_progress(self) -> tuple[str, int, int]:
        file = self.path / _PROGRESS
        with suppress(OSError, ValueError):
            stage, *numbers = file.read_text(encoding="ascii").split()
            done, total, writer = map(int, numbers)
            if time.time() - file.stat().st_mtime > _STALLED_SECONDS:
                if writer != self._stalled_writer:
                    _log.warning("process %d is updating the index but shows no progress: is it suspended?", writer)
                self._stalled_writer = writer
            elif stage in (PARSING, LINKING):
                return stage, done, total
        return WAITING, 0, 0


def _is_usable(folder: Path, root: Path, files: list[Path]) -> bool:
    if not os.path.lexists(folder):
        return os.access(root, os.W_OK)
    return is_own_folder(folder) and os.access(folder, os.W_OK) and all(map(_is_ours, files))


def _is_ours(file: Path) -> bool:
    """Or absent, as SQLite's side files can become at any moment."""
    try:
        status = file.lstat()
    except OSError:
        return True
    # Asked twice, as it may have gone for the first and come back since.
    is_writable = os.access(file, os.W_OK) or not file.exists() or os.access(file, os.W_OK)
    return stat.S_ISREG(status.st_mode) and is_writable
