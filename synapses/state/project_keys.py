"""Which project each stored key stands for, in this worktree.

A key is the project's folder at the time of its first record, and it stays through every later move. If an earlier
project has been moved away from that folder, the key also lists where to, so that the two are told apart.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from synapses.state.backend import Namespace, Rows
from synapses.state.location import Location
from synapses.state.moves import Moves
from synapses.state.paths import joined, relative
from synapses.state.records import Fingerprint, Fingerprints, stamp

KEY_SEPARATOR = "//"
FOLDER_FINGERPRINT = "project"


class StoredProject(NamedTuple):
    first_folder: str
    folder: str  # In this worktree.
    oldest: str  # The time of its oldest row.
    is_in_main_namespace: bool = True
    is_moved_without_git: bool = False  # And its fingerprint does not say so yet.


class ProjectKeys:
    def __init__(self, rows: Rows, location: Location, namespaces: Sequence[Namespace]) -> None:
        self._rows = rows
        self._location = location
        self._main = namespaces[0]
        # A key belongs to the first namespace that has it.
        stored = {key: (space, time) for space in reversed(namespaces) for key, time in rows.keys(space).items()}
        self.moves = Moves(location, min(map(self._seconds, [stamp(rows.now), *(at for _, at in stored.values())])))
        self.fingerprints = folder_fingerprints(rows, [key for key, (space, _) in stored.items() if key != space.name])
        self.projects = {key: self._project(key, *stored[key]) for key in sorted(stored)}

    def _project(self, key: str, namespace: Namespace, oldest: str) -> StoredProject:
        path, *unrelated = namespace.path_in(key).split(KEY_SEPARATOR)
        first, known = joined(namespace.folder, path), self.fingerprints.get(key)
        project = StoredProject(first, first, oldest, namespace == self._main)
        if not path:
            return project
        last = known.path if known and known.path else first
        found = (self.moves.project_folder(name, self._seconds(oldest), unrelated) for name in (last, first))
        folder = next((each for each in found if each is not None), last)
        same = self.moves.own_folder_like(known) if known and folder in (last, first) else None
        return project._replace(folder=same or folder, is_moved_without_git=same not in (None, folder))

    def _seconds(self, time: str) -> int:
        """An imported record may have any text for its time."""
        try:
            return max(int(datetime.fromisoformat(time).timestamp()), 0)
        except (ValueError, OverflowError):
            return int(self._rows.now.timestamp())

    @cached_property
    def own(self) -> str:
        """The key for this project's new records."""
        folder = self._location.project
        for key, project in self.projects.items():
            if project.folder == folder and project.is_in_main_namespace:
                return key
        path = relative(folder, self._main.folder) or ""
        earlier = self.moves.moved_away_to(folder) if path else []
        key = self._main.key_for(KEY_SEPARATOR.join([path, *earlier]))
        while key in self.projects:  # Its project was moved without git.
            key += KEY_SEPARATOR
        self.projects[key] = StoredProject(folder, folder, stamp(self._rows.now))
        return key


def folder_fingerprints(rows: Rows, keys: Collection[str]) -> dict[str, Fingerprint]:
    """Return that of each project's folder. Its `path` is where the folder was last moved to without git, if at all."""
    return {key: each for key, row in rows.all(Fingerprints, keys, id=FOLDER_FINGERPRINT) for each in row.paths}
