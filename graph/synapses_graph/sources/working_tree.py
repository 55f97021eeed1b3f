"""The files on disk, as a snapshot."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from synapses_graph.model import REDACTED
from synapses_graph.sources.discovery import discover
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import (
    INDEX_FOLDER,
    OUTWARD_LINK,
    SPARSE,
    UNSETTLED,
    Entry,
    Limits,
    Listing,
    too_many_files,
)
from synapses_graph.sources.text import decode

# File times are as coarse as two seconds (FAT), so a file this fresh can change again without its stamp changing.
SETTLING_NANOSECONDS = 2_000_000_000
# How long an editor may take between deleting or emptying a file and writing it.
SAVING_NANOSECONDS = 250_000_000
_SAVING_POLL_SECONDS = 0.001
# Bounds the walk of a folder that is no project, such as a disk full of photos.
_PATHS_SEEN_PER_FILE_ALLOWED = 10
# A file can have become a link or a pipe since it was listed.
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def stamp_of(status: os.stat_result, now: int) -> str:
    """The inode tells apart files that trade places with their folders, which leaves their times alone."""
    if min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) <= SETTLING_NANOSECONDS:
        return UNSETTLED
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


class WorkingTree:
    def __init__(self, root: Path, wanted: PathTest, limits: Limits, clones: Sequence[str] = ()) -> None:
        self._root = root.resolve()
        self._wanted = wanted
        self._limits = limits
        self._clones = clones

    def scan(self) -> Listing:
        listing = Listing()
        self._look_at(self._candidates(listing), listing)
        return listing

    def _candidates(self, listing: Listing) -> Iterator[str]:
        """Yield the paths that belong in the listing if they exist."""
        for seen, path in enumerate(discover(self._root, listing, self._clones)):
            if seen > self._limits.max_files * _PATHS_SEEN_PER_FILE_ALLOWED:
                raise too_many_files(self._limits)
            if path.startswith(f"{INDEX_FOLDER}/index.db"):
                listing.tracks_index = True
            elif self._wanted(path):
                yield path
        for folder in [path for path in listing.skipped if path.endswith("/") and not self._wanted(path)]:
            listing.remove(folder)

    def _look_at(self, paths: Iterable[str], listing: Listing) -> None:
        root = f"{self._root}/"
        for path in paths:
            try:
                status = os.lstat(root + path)
            except OSError as error:
                if path in listing.sparse:
                    listing.skip(path, SPARSE)
                elif not isinstance(error, FileNotFoundError | NotADirectoryError):  # git lists a deleted file too.
                    listing.skip(path, f"cannot be read: {error.strerror}")
                continue
            is_link = stat.S_ISLNK(status.st_mode)
            if is_link and not Path(os.path.realpath(root + path)).is_relative_to(self._root):
                listing.skip(path, OUTWARD_LINK)
            elif is_link or stat.S_ISREG(status.st_mode):
                entry = Entry(status.st_size, stamp_of(status, listing.taken_ns), status.st_nlink > 1)
                listing.add(path, entry, self._limits, is_link=is_link)

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        real_folders: dict[str, bool] = {}
        for path in paths:
            folder = path.rpartition("/")[0]
            if folder not in real_folders:  # git still lists the files of a folder that has become a link.
                real_folders[folder] = Path(os.path.realpath(self._root / folder)) == self._root / folder
            try:
                yield self._read(path) if real_folders[folder] else OSError("behind a symbolic link")
            except OSError as error:
                yield error

    def _read(self, path: str) -> bytes:
        with open(f"{self._root}/{path}", "rb", opener=lambda name, _: os.open(name, _READ_FLAGS)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > self._limits.max_file_bytes:
                raise OSError("it was replaced meanwhile")
            return file.read()

    def await_saves(self, paths: Sequence[str], missed_ns: int) -> dict[str, bytes]:
        changed = {path: self._last_change(path) for path in paths if self._wanted(path)}
        pending = [path for path, when in changed.items() if when > missed_ns - SAVING_NANOSECONDS]
        if not pending:
            return {}

        from synapses_graph.sources.ignoring import not_ignored

        pending = not_ignored(self._root, pending)
        saved: dict[str, bytes] = {}
        deadline = time.monotonic_ns() + SAVING_NANOSECONDS - max(time.time_ns() - max(changed.values()), 0)
        while True:
            read = zip(pending, self.read(pending), strict=True)
            saved |= {path: data for path, data in read if data and isinstance(data, bytes)}
            pending = [path for path in pending if path not in saved]
            if not pending or time.monotonic_ns() > deadline:
                return saved
            time.sleep(_SAVING_POLL_SECONDS)

    def _last_change(self, path: str) -> int:
        """Deleting a file changes its folder."""
        for changed in (self._root / path, (self._root / path).parent):
            try:
                return changed.lstat().st_mtime_ns
            except OSError:
                continue
        return 0


def unmasked_text(root: Path, path: str, masked: str) -> str:
    """Return the file that was indexed as this text, with its secrets. It is for comparing, and is never shown."""
    from synapses_graph.sources.redaction import mask_secrets

    (data,) = WorkingTree(root, bool, Limits()).read([path]) if REDACTED in masked else [None]
    return whole if isinstance(data, bytes) and mask_secrets(path, whole := decode(data)) == masked else masked
