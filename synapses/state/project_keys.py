"""Find which project folder each stored key stands for in this worktree.

A key is the project's folder at the time of its first record, and it stays through every later move. If an earlier
project was moved away from that folder, the key also lists where it went, so that the two are told apart.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from synapses.state.backend import KeyNamespace, RowReader
from synapses.state.location import StateLocation
from synapses.state.moves import MoveTracker
from synapses.state.paths import join_paths, relative_to
from synapses.state.records import FileFingerprint, FingerprintRecord, format_timestamp

KEY_SEPARATOR = "//"
PROJECT_FINGERPRINT_ID = "project"


class StoredProject(NamedTuple):
    original_folder: str
    current_folder: str
    oldest_row_time: str
    is_in_main_namespace: bool = True
    is_moved_without_git: bool = False  # This is true only until the stored fingerprint records the move.


class StoredProjects:
    def __init__(self, rows: RowReader, location: StateLocation, namespaces: Sequence[KeyNamespace]) -> None:
        self._rows = rows
        self._location = location
        self._main_namespace = namespaces[0]
        # A key belongs to the first namespace that has it.
        stored = {key: (space, at) for space in reversed(namespaces) for key, at in rows.project_keys(space).items()}
        times = [format_timestamp(rows.now), *(at for _, at in stored.values())]
        self.moves = MoveTracker(location, min(map(self._to_unix_time, times)))
        inner_keys = [key for key, (space, _) in stored.items() if key != space.root_project_key]
        self.folder_fingerprints = read_project_fingerprints(rows, inner_keys)
        self.projects = {key: self._locate_project(key, *stored[key]) for key in sorted(stored)}

    def _locate_project(self, key: str, namespace: KeyNamespace, oldest: str) -> StoredProject:
        path, *unrelated = key[len(namespace.key_prefix) :].split(KEY_SEPARATOR)
        first, fingerprint = join_paths(namespace.folder, path), self.folder_fingerprints.get(key)
        project = StoredProject(first, first, oldest, namespace == self._main_namespace)
        if not path:
            return project
        last = fingerprint.path if fingerprint and fingerprint.path else first
        folders = (self.moves.follow_project(name, self._to_unix_time(oldest), unrelated) for name in (last, first))
        folder = next((name for name in folders if name is not None), last)
        matched = self.moves.recognize_project(fingerprint) if fingerprint and folder in (last, first) else None
        return project._replace(current_folder=matched or folder, is_moved_without_git=matched not in (None, folder))

    def _to_unix_time(self, time: str) -> int:
        """Fall back on the present, as an imported record may have any text for its time."""
        try:
            return max(int(datetime.fromisoformat(time).timestamp()), 0)
        except (ValueError, OverflowError):
            return int(self._rows.now.timestamp())

    @cached_property
    def key_for_writes(self) -> str:
        folder = self._location.project_path
        for key, project in self.projects.items():
            if project.current_folder == folder and project.is_in_main_namespace:
                return key
        path = relative_to(folder, self._main_namespace.folder) or ""
        earlier = self.moves.earlier_move_destinations(folder) if path else []
        key = self._main_namespace.key_for_path(KEY_SEPARATOR.join([path, *earlier]))
        while key in self.projects:  # The project that has this key was moved away without git.
            key += KEY_SEPARATOR
        self.projects[key] = StoredProject(folder, folder, format_timestamp(self._rows.now))
        return key


def read_project_fingerprints(rows: RowReader, keys: Collection[str]) -> dict[str, FileFingerprint]:
    """Return the fingerprint of each project's folder. Its `path` is where a move without git last took it, if any."""
    return {key: f for key, row in rows.select(FingerprintRecord, keys, id=PROJECT_FINGERPRINT_ID) for f in row.paths}
