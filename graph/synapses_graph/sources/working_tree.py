"""The files on disk, as a snapshot."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.sources.discovery import discover
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import INDEX_FOLDER, UNSETTLED, Entry, Limits, Listing, too_many_files

# File times are as coarse as two seconds (FAT), so a file this fresh can change again without its stamp changing.
SETTLING_NANOSECONDS = 2_000_000_000
# Bounds the walk of a folder that is no project, such as a disk full of photos.
_PATHS_SEEN_PER_FILE_ALLOWED = 10


class WorkingTree:
    def __init__(self, root: Path, wanted: PathTest, limits: Limits) -> None:
        self._root = root.resolve()
        self._wanted = wanted
        self._limits = limits

    def scan(self) -> Listing:
        listing = Listing()
        now = time.time_ns()
        for seen, path in enumerate(discover(self._root)):
            if seen > self._limits.max_files * _PATHS_SEEN_PER_FILE_ALLOWED:
                raise too_many_files(self._limits)
            if path.startswith(f"{INDEX_FOLDER}/index.db"):
                listing.tracks_index = True
            elif self._wanted(path):
                self._add(listing, path, now)
        return listing

    def _add(self, listing: Listing, path: str, now: int) -> None:
        try:
            status = os.lstat(f"{self._root}/{path}")
        except OSError:
            return  # git lists a tracked file after it is deleted.
        is_link = stat.S_ISLNK(status.st_mode)
        if is_link or stat.S_ISREG(status.st_mode):
            settled = min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) > SETTLING_NANOSECONDS
            stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if settled else UNSETTLED
            listing.add(path, Entry(status.st_size, stamp), self._limits, is_link=is_link)

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        real_folders: dict[str, bool] = {}
        for path in paths:
            folder = path.rpartition("/")[0]
            if folder not in real_folders:  # git still lists the files of a folder that has become a link.
                real_folders[folder] = (self._root / folder).resolve() == self._root / folder
            try:
                yield (self._root / path).read_bytes() if real_folders[folder] else OSError("behind a symbolic link")
            except OSError as error:
                yield error
