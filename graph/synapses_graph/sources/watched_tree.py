"""The working tree, kept by events, so that a scan costs as much as what has changed.

Invariant: its listing equals a plain scan's. Events are trusted only for folders that were watched before they were
listed, each scan waits for those on their way, and whatever events cannot tell is looked at again.
"""

import logging
import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from synapses_graph.sources import discovery, ignoring
from synapses_graph.sources.discovery import name_of, parent_of
from synapses_graph.sources.events import Events, open_events
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import UNSETTLED, Limits, Listing
from synapses_graph.sources.working_tree import WorkingTree, stamp_of

_ANYTHING = ""
# Files whose coming, going or content decides which others are listed.
_RULE_NAMES = frozenset({".gitignore", ".git", discovery.VIRTUALENV_MARKER})
_MAX_REMEMBERED_PATHS = 20_000
# A write through a hard link from outside, or through a memory map, raises no event in the file's folder.
_RELIST_NANOSECONDS = 60_000_000_000
_log = logging.getLogger("synapses")


class _Stamps:
    """Files that raise no event that we hear, such as git's own."""

    def __init__(self) -> None:
        self._stamps: dict[Path, str | None] = {}

    def add(self, files: Iterable[Path]) -> None:
        self._stamps |= {file: self._stamp(file) for file in files}

    def renew(self) -> bool:
        """Return whether any may have changed since the last look."""
        before = dict(self._stamps)
        self.add(before)
        return self._stamps != before or UNSETTLED in before.values()

    @staticmethod
    def _stamp(file: Path) -> str | None:
        try:
            return stamp_of(file.stat(), time.time_ns())
        except OSError:
            return None


class WatchedTree(WorkingTree):
    def __init__(self, root: Path, triggers: Collection[str] = ()) -> None:
        """It lists nothing before `select`. `changed` is set by an event that may matter, or any on a trigger."""
        super().__init__(root, lambda _: False, Limits())
        self._is_excluded: PathTest = lambda _: False
        self.changed = threading.Event()
        self.is_polling = False
        self._triggers = triggers
        self._scanning = threading.Lock()
        self._events: Events | None = None
        self._touched: set[str] = set()
        self._touching = threading.Lock()
        self._listing: Listing | None = None
        self._known: set[str] = set()  # What the last discovery named, existing or not, and the folders above.
        self._watched: set[str] = set()
        self._ignored: set[str] = set()
        self._restless: set[str] = set()  # To be looked at in every scan.
        self._was_watched_late = False
        self._listed_ns = 0
        self._rules, self._tracking = _Stamps(), _Stamps()
        self._root_identity: tuple[int, int] | None = None

    def select(
        self, wanted: PathTest, is_excluded_folder: PathTest, limits: Limits, clones: Sequence[str] = ()
    ) -> None:
        with self._scanning:
            self._wanted, self._is_excluded, self._limits, self._clones = wanted, is_excluded_folder, limits, clones
            self._listing = None

    def close(self) -> None:
        """Scans go on working, as plain ones."""
        with self._scanning:
            self._stop_watching()

    def _stop_watching(self) -> None:
        self.is_polling = True
        if self._events:
            self._events.close()
            self._events = None
        self.changed.set()

    def _hear(self, path: str) -> None:
        """Runs in watchdog's thread, for every event."""
        if name_of(path) in _RULE_NAMES or path in self._triggers or len(self._touched) > _MAX_REMEMBERED_PATHS:
            path = _ANYTHING
        elif path and path not in self._known:
            is_wanted = self._may_hold_files(path) if path.endswith("/") else self._wanted(path)
            if not is_wanted or path in self._ignored:
                return
        with self._touching:
            self._touched.add(path)
        self.changed.set()

    def _may_hold_files(self, folder: str) -> bool:
        return name_of(folder) not in discovery.TOOL_FOLDERS and not self._is_excluded(folder)

    def scan(self) -> Listing:
        with self._scanning:
            if self.is_polling:
                return super().scan()
            taken = time.time_ns()
            has_heard_all = self._events is not None and self._events.flush() and not self._was_watched_late
            has_heard_all &= time.monotonic_ns() - self._listed_ns < _RELIST_NANOSECONDS
            with self._touching:
                touched, self._touched = self._touched, set()
            # If this scan fails, the next starts from nothing.
            before, self._listing = self._listing, None
            touched = self._that_matter(touched)
            folders = {path for path in touched if path.endswith("/") or not path}
            is_reshaped = not folders.isdisjoint(self._watched)  # The root is one, so this holds for _ANYTHING too.
            if before is None or is_reshaped or self._rules.renew() or self._identify_root() != self._root_identity:
                self._watch_anew()
                self._listing = self._list_all()
            elif self._tracking.renew() or not has_heard_all or folders or not touched <= self._known:
                self._watch_below(sorted(folders))
                self._listing = self._list_all()
            else:
                self._listing = self._patched(before, touched | self._restless, taken)
            return self._listing

    def _that_matter(self, touched: set[str]) -> set[str]:
        """Leave out new paths that are ignored, or gone again like an editor's temporary files."""
        if _ANYTHING in touched:
            return touched
        old = {path for path in touched if path in self._known or path in self._watched}
        new = {path for path in touched - old if os.path.lexists(self._root / path)}
        taken = set(ignoring.not_ignored(self._root, new)) if new else new
        if len(self._ignored) < _MAX_REMEMBERED_PATHS:
            self._ignored |= new - taken
        return old | taken

    def _patched(self, before: Listing, paths: set[str], taken: int) -> Listing:
        if not paths:
            before.taken_ns = taken
            return before
        listing = Listing(dict(before.files), dict(before.skipped), before.sparse, before.tracks_index, taken)
        if (agreed := before.agrees_with) and all(map(str.isprintable, paths)):  # Others are listed by another name.
            listing.agrees_with = agreed[0], agreed[1] | paths
        for path in paths:
            listing.remove(path)
        self._look_at(paths, listing)
        self._note_restless(listing, paths)
        return listing

    def _list_all(self) -> Listing:
        listing, self._listed_ns = Listing(), time.monotonic_ns()
        paths = list(self._candidates(listing))
        folders = _folders_above(paths)
        # git tracks files in these though it ignores them, or they are newer than the events that we have heard.
        unwatched = folders - self._watched - self._known
        # Before the files are looked at, so that no later event on one is dropped.
        self._known = {*paths, *folders}
        self._was_watched_late = bool(unwatched)
        self._watch_below(sorted(folder for folder in unwatched if parent_of(folder) not in unwatched))
        self._look_at(paths, listing)
        self._note_restless(listing, paths)
        return listing

    def _note_restless(self, listing: Listing, paths: Iterable[str]) -> None:
        entries = ((path, listing.files.get(path)) for path in paths)
        self._restless = {p for p, entry in entries if entry and (entry.stamp == UNSETTLED or entry.has_other_names)}

    def _watch_anew(self) -> None:
        self._watched, self._ignored, self._rules, self._tracking = set(), set(), _Stamps(), _Stamps()
        self._root_identity = self._identify_root()
        self._tracking.add(self._root / clone / ".git" / "index" for clone in self._clones)  # It may not be there yet.
        if self._events:
            self._events.begin()
        self._watch_below([""])
        if self._events:
            self._events.commit()

    def _watch_below(self, tops: list[str]) -> None:
        if self.is_polling:
            return
        try:
            self._events = self._events or open_events(self._root, self._hear)
            for folder in self._folders(tops):
                self._events.add(folder)
                self._watched.add(folder)
                if len(self._watched) > self._limits.max_files:
                    raise OSError("it has more folders than limits.max_files")
        except OSError as error:
            advice = "; the fs.inotify sysctls allow more" if "inotify" in str(error) else ""
            _log.warning("cannot watch %s (%s): polling it instead%s", self._root, error.strerror or error, advice)
            self._stop_watching()

    def _folders(self, level: list[str]) -> Iterator[str]:
        """Yield each before looking into it, level by level, so that git is asked once a level."""
        while level:
            yield from level
            inner: list[str] = []
            for folder in level:
                is_folder = discovery.entries_of(self._root, folder)
                inner += [f"{folder}{name}/" for name in is_folder if is_folder[name]]
                if ".git" in is_folder or not folder:
                    self._rules.add(ignoring.rule_files(self._root / folder))
                    self._tracking.add(ignoring.tracking_files(self._root / folder))
            unknown = [folder for folder in inner if folder not in self._known and self._may_hold_files(folder)]
            level = [folder for folder in inner if folder in self._known] + ignoring.not_ignored(self._root, unknown)

    def _identify_root(self) -> tuple[int, int] | None:
        try:
            status = self._root.stat()
        except OSError:
            return None
        return status.st_dev, status.st_ino


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := parent_of(path)) and path not in folders:
            folders.add(path)
    return folders
