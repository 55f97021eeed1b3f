"""A snapshot of the files on disk."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from synapses_graph.model import REDACTED
from synapses_graph.sources import snapshot
from synapses_graph.sources.discovery import list_project_files
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import INDEX_FOLDER, RACY_STAMP, FileEntry, FileLimits, FileListing
from synapses_graph.sources.text import decode_source

# File times can be as coarse as two seconds (FAT), so a newer file can change again without its stamp changing.
SETTLING_NANOSECONDS = 2_000_000_000
# An editor may take this long between deleting or emptying a file and writing it again.
MAX_EDITOR_SAVE_NS = 250_000_000
_EDITOR_SAVE_POLL_SECONDS = 0.001
# This multiple of `limits.max_files` bounds the walk of a folder that is no project, such as a disk full of photos.
_WALK_LIMIT_TO_MAX_FILES_RATIO = 10
# A file can have become a link or a pipe since it was listed.
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def file_stamp(status: os.stat_result, now_ns: int) -> str:
    """Return a string that changes with the file. The inode reveals files that were swapped by renaming folders."""
    if min(abs(now_ns - status.st_mtime_ns), abs(now_ns - status.st_ctime_ns)) <= SETTLING_NANOSECONDS:
        return RACY_STAMP
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


class WorkingTree:
    def __init__(self, root: Path, wanted: PathPredicate, limits: FileLimits, clones: Sequence[str] = ()) -> None:
        self._root = root.resolve()
        self._is_wanted = wanted
        self._limits = limits
        self._included_clones = clones

    def scan(self) -> FileListing:
        listing = FileListing()
        self._stat_into_listing(self._candidate_paths(listing), listing)
        return listing

    def _candidate_paths(self, listing: FileListing) -> Iterator[str]:
        """Yield the paths that belong in the listing if they exist."""
        for seen, path in enumerate(list_project_files(self._root, listing, self._included_clones)):
            if seen > self._limits.max_files * _WALK_LIMIT_TO_MAX_FILES_RATIO:
                raise snapshot.too_many_files(self._limits)
            if path.startswith(f"{INDEX_FOLDER}/index.db"):
                listing.is_index_in_git = True
            elif self._is_wanted(path):
                yield path
        for folder in [path for path in listing.skipped if path.endswith("/") and not self._is_wanted(path)]:
            listing.remove(folder)

    def _stat_into_listing(self, paths: Iterable[str], listing: FileListing) -> None:
        root = f"{self._root}/"
        for path in paths:
            try:
                status = os.lstat(root + path)
            except OSError as error:
                if path in listing.sparse:
                    listing.skip(path, snapshot.SPARSE_REASON)
                elif not isinstance(error, FileNotFoundError | NotADirectoryError):  # git lists a deleted file too.
                    listing.skip(path, f"cannot be read: {error.strerror}")
                continue
            is_link = stat.S_ISLNK(status.st_mode)
            if is_link and not Path(os.path.realpath(root + path)).is_relative_to(self._root):
                listing.skip(path, snapshot.OUTWARD_LINK_REASON)
            elif is_link or stat.S_ISREG(status.st_mode):
                entry = FileEntry(status.st_size, file_stamp(status, listing.taken_ns), status.st_nlink > 1)
                listing.add(path, entry, self._limits, is_link=is_link)

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        real_folders: dict[str, bool] = {}
        for path in paths:
            folder = path.rpartition("/")[0]
            if folder not in real_folders:  # git still lists the files of a folder that has become a link.
                real_folders[folder] = Path(os.path.realpath(self._root / folder)) == self._root / folder
            try:
                yield self._read_file(path) if real_folders[folder] else OSError("behind a symbolic link")
            except OSError as error:
                yield error

    def _read_file(self, path: str) -> bytes:
        with open(f"{self._root}/{path}", "rb", opener=lambda name, _: os.open(name, _READ_FLAGS)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > self._limits.max_bytes_of(path):
                raise OSError("it was replaced meanwhile")
            return file.read()

    def await_saves(self, paths: Sequence[str], missed_ns: int) -> dict[str, bytes]:
        change_times = {path: self._last_change_ns(path) for path in paths if self._is_wanted(path)}
        pending = [path for path, changed_ns in change_times.items() if changed_ns > missed_ns - MAX_EDITOR_SAVE_NS]
        if not pending:
            return {}

        from synapses_graph.sources.ignore_rules import drop_ignored

        pending = drop_ignored(self._root, pending)
        saved: dict[str, bytes] = {}
        deadline = time.monotonic_ns() + MAX_EDITOR_SAVE_NS - max(time.time_ns() - max(change_times.values()), 0)
        while True:
            contents = zip(pending, self.read(pending), strict=True)
            saved |= {path: data for path, data in contents if data and isinstance(data, bytes)}
            pending = [path for path in pending if path not in saved]
            if not pending or time.monotonic_ns() > deadline:
                return saved
            time.sleep(_EDITOR_SAVE_POLL_SECONDS)

    def _last_change_ns(self, path: str) -> int:
        """Return the file's modification time, or else its folder's, which deleting the file has updated."""
        for candidate in (self._root / path, (self._root / path).parent):
            with suppress(OSError):
                return candidate.lstat().st_mtime_ns
        return 0


def unmasked_text(root: Path, path: str, masked: str) -> str:
    """Return the original of a file's masked text, secrets included. It is only for comparing, and is never shown."""
    from synapses_graph.sources.redaction import mask_secrets

    (data,) = WorkingTree(root, bool, FileLimits()).read([path]) if REDACTED in masked else [None]
    text = decode_source(path, data) if isinstance(data, bytes) else masked
    return text if text is masked or mask_secrets(path, text) == masked else masked
