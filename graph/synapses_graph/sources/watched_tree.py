"""A snapshot of the working tree that file events keep current, so that a scan's cost depends on what has changed.

Invariant: its listing equals that of a plain scan. Events are trusted only for folders that were watched before they
were listed, each scan waits for pending events, and whatever events cannot reveal is checked again.
"""

import logging
import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from synapses_graph.sources import discovery, ignore_rules
from synapses_graph.sources.discovery import base_name, parent_folder
from synapses_graph.sources.events import FileEventSource, open_events
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import RACY_STAMP, FileLimits, FileListing
from synapses_graph.sources.working_tree import WorkingTree, file_stamp

_FULL_RESCAN_MARKER = ""
# Creating, deleting or editing a file with one of these names changes which other files are listed.
_IGNORE_RULE_NAMES = frozenset({".gitignore", ".git", discovery.VIRTUALENV_MARKER})
_MAX_TRACKED_PATHS = 20_000
# A write through a hard link from outside, or through a memory map, raises no event in the file's folder.
_FULL_SCAN_INTERVAL_NS = 60_000_000_000
_log = logging.getLogger("synapses")


class _PolledFiles:
    """Detects changes to files outside the watched folders, such as git's own, by comparing their stamps."""

    def __init__(self) -> None:
        self._stamps: dict[Path, str | None] = {}

    def add(self, files: Iterable[Path]) -> None:
        for file in files:
            try:
                self._stamps[file] = file_stamp(file.stat(), time.time_ns())
            except OSError:
                self._stamps[file] = None

    def have_changed(self) -> bool:
        """Return whether any of the files may have changed since the last poll."""
        before = dict(self._stamps)
        self.add(before)
        return self._stamps != before or RACY_STAMP in before.values()


class WatchedTree(WorkingTree):
    def __init__(self, root: Path, triggers: Collection[str] = ()) -> None:
        """Nothing is listed until `set_filters` is called. An event on a path in `triggers` forces a full scan."""
        super().__init__(root, lambda _: False, FileLimits())
        self._is_excluded_folder: PathPredicate = lambda _: False
        self.change_event = threading.Event()
        self.is_polling = False
        self._full_scan_paths = triggers
        self._scan_lock = threading.Lock()
        self._events: FileEventSource | None = None
        self._event_paths: set[str] = set()
        self._event_lock = threading.Lock()
        self._listing: FileListing | None = None
        self._discovered: set[str] = set()  # These are the last full scan's paths, even missing ones, and folders.
        self._watched_folders: set[str] = set()
        self._ignored_paths: set[str] = set()
        self._always_recheck: set[str] = set()  # These files can change without an event.
        self._may_have_missed_events = False
        self._last_full_scan_ns = 0
        self._ignore_files, self._git_state_files = _PolledFiles(), _PolledFiles()
        self._root_inode: tuple[int, int] | None = None

    def set_filters(
        self, wanted: PathPredicate, excluded: PathPredicate, limits: FileLimits, clones: Sequence[str] = ()
    ) -> None:
        with self._scan_lock:
            self._is_wanted, self._is_excluded_folder = wanted, excluded
            self._limits, self._included_clones = limits, clones
            self._listing = None

    def close(self) -> None:
        """Stop watching. Later scans still work, but list the whole tree."""
        with self._scan_lock:
            self._stop_watching()

    def _stop_watching(self) -> None:
        self.is_polling = True
        if self._events:
            self._events.close()
            self._events = None
        self.change_event.set()

    def _on_event(self, path: str) -> None:
        """Record the path of an event that may matter. This runs in watchdog's thread, for every event."""
        is_overflowing = len(self._event_paths) > _MAX_TRACKED_PATHS
        if base_name(path) in _IGNORE_RULE_NAMES or path in self._full_scan_paths or is_overflowing:
            path = _FULL_RESCAN_MARKER
        elif path and path not in self._discovered:
            is_wanted = self._may_hold_files(path) if path.endswith("/") else self._is_wanted(path)
            if not is_wanted or path in self._ignored_paths:
                return
        with self._event_lock:
            self._event_paths.add(path)
        self.change_event.set()

    def _may_hold_files(self, folder: str) -> bool:
        return base_name(folder) not in discovery.TOOL_FOLDERS and not self._is_excluded_folder(folder)

    def scan(self) -> FileListing:
        with self._scan_lock:
            if self.is_polling:
                return super().scan()
            taken_ns = time.time_ns()
            has_all_events = self._events is not None and self._events.flush() and not self._may_have_missed_events
            has_all_events &= time.monotonic_ns() - self._last_full_scan_ns < _FULL_SCAN_INTERVAL_NS
            with self._event_lock:
                touched, self._event_paths = self._event_paths, set()
            # If this scan fails, the next one is a full scan.
            before, self._listing = self._listing, None
            touched = self._drop_irrelevant(touched)
            folders = {path for path in touched if path.endswith("/") or not path}
            # An event on a watched folder makes the watches stale. The full rescan marker is the root, so it does too.
            is_stale = not folders.isdisjoint(self._watched_folders)
            if before is None or is_stale or self._ignore_files.have_changed() or self._stat_root() != self._root_inode:
                self._reset_watches()
                self._listing = self._full_scan()
            elif self._git_state_files.have_changed() or not has_all_events or folders or touched - self._discovered:
                self._watch_trees(sorted(folders))
                self._listing = self._full_scan()
            else:
                self._listing = self._patch_listing(before, touched | self._always_recheck, taken_ns)
            return self._listing

    def _drop_irrelevant(self, touched: set[str]) -> set[str]:
        """Drop new paths that are ignored, or that are already gone, like an editor's temporary files."""
        if _FULL_RESCAN_MARKER in touched:
            return touched
        old = {path for path in touched if path in self._discovered or path in self._watched_folders}
        new = {path for path in touched - old if os.path.lexists(self._root / path)}
        listed = set(ignore_rules.drop_ignored(self._root, new)) if new else new
        if len(self._ignored_paths) < _MAX_TRACKED_PATHS:
            self._ignored_paths |= new - listed
        return old | listed

    def _patch_listing(self, before: FileListing, paths: set[str], taken_ns: int) -> FileListing:
        if not paths:
            before.taken_ns = taken_ns
            return before
        listing = FileListing(dict(before.files), dict(before.skipped), before.sparse, before.is_index_in_git, taken_ns)
        # An unprintable path is listed in escaped form, so it cannot be compared by itself.
        if (compared := before.last_comparison) and all(map(str.isprintable, paths)):
            listing.last_comparison = compared[0], compared[1] | paths
        for path in paths:
            listing.remove(path)
        self._check_paths(paths, listing)
        return listing

    def _full_scan(self) -> FileListing:
        listing, self._last_full_scan_ns = FileListing(), time.monotonic_ns()
        paths = list(self._candidate_paths(listing))
        folders = _ancestor_folders(paths)
        # These folders are ignored but hold tracked files, or are newer than the last event.
        unwatched = folders - self._watched_folders - self._discovered
        # This is set before the files are checked, so that no later event on one of them is dropped.
        self._discovered = {*paths, *folders}
        self._may_have_missed_events = bool(unwatched)
        self._watch_trees(sorted(folder for folder in unwatched if parent_folder(folder) not in unwatched))
        self._check_paths(paths, listing)
        return listing

    def _check_paths(self, paths: Collection[str], listing: FileListing) -> None:
        self._stat_into_listing(paths, listing)
        entries = ((path, listing.files.get(path)) for path in paths)
        self._always_recheck = {p for p, file in entries if file and (file.stamp == RACY_STAMP or file.has_hard_links)}

    def _reset_watches(self) -> None:
        self._watched_folders, self._ignored_paths = set(), set()
        self._ignore_files, self._git_state_files = _PolledFiles(), _PolledFiles()
        self._root_inode = self._stat_root()
        # These are added by name, as a clone may not exist yet.
        self._git_state_files.add(self._root / clone / ".git" / "index" for clone in self._included_clones)
        if self._events:
            self._events.begin_replacing_watches()
        self._watch_trees([""])
        if self._events:
            self._events.finish_replacing_watches()

    def _watch_trees(self, tops: list[str]) -> None:
        if self.is_polling:
            return
        try:
            self._events = self._events or open_events(self._root, self._on_event)
            for folder in self._walk_folders(tops):
                self._events.watch_folder(folder)
                self._watched_folders.add(folder)
                if len(self._watched_folders) > self._limits.max_files:
                    raise OSError("it has more folders than limits.max_files")
        except OSError as error:
            advice = "; the fs.inotify sysctls allow more" if "inotify" in str(error) else ""
            _log.warning("cannot watch %s (%s): polling it instead%s", self._root, error.strerror or error, advice)
            self._stop_watching()

    def _walk_folders(self, level: list[str]) -> Iterator[str]:
        """Yield each folder before listing it. The walk goes level by level, so that git is asked once a level."""
        while level:
            yield from level
            inner: list[str] = []
            for folder in level:
                entries = discovery.list_folder(self._root, folder)
                inner += [f"{folder}{name}/" for name in entries if entries[name]]
                if ".git" in entries or not folder:
                    self._ignore_files.add(ignore_rules.external_ignore_files(self._root / folder))
                    self._git_state_files.add(ignore_rules.git_state_files(self._root / folder))
            unknown = [folder for folder in inner if folder not in self._discovered and self._may_hold_files(folder)]
            level = [f for f in inner if f in self._discovered] + ignore_rules.drop_ignored(self._root, unknown)

    def _stat_root(self) -> tuple[int, int] | None:
        try:
            status = self._root.stat()
        except OSError:
            return None
        return status.st_dev, status.st_ino


def _ancestor_folders(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := parent_folder(path)) and path not in folders:
            folders.add(path)
    return folders
