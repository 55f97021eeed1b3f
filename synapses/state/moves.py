"""Say what a stored path is called in this worktree. Nothing stored is rewritten, as each branch has its own answer."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from synapses.state.fingerprints import best_match, fingerprint_of
from synapses.state.location import Location, repository_at
from synapses.state.paths import as_text, is_inside, joined, relative, with_parents
from synapses.state.records import Fingerprint
from synapses.state.rename_log import RenameLog
from synapses_graph.sources.discovery import TOOL_FOLDERS, discover
from synapses_graph.sources.git import is_repository
from synapses_graph.sources.snapshot import Listing


class Moves:
    def __init__(self, location: Location, since: int) -> None:
        """`since` is the time of the oldest record."""
        self._location = location
        self._since = since
        self._logs: dict[str, RenameLog] = {}
        self._existing: dict[str, bool] = {}

    def exists(self, path: str) -> bool:
        if path not in self._existing:
            is_ours = not path.startswith("/") and ".." not in path.split("/")
            is_the_root = is_inside(self._location.project, path)
            self._existing[path] = is_the_root or (is_ours and _has_content(self._location.on_disk(path)))
        return self._existing[path]

    def follow(self, names: Sequence[str], fingerprint: Fingerprint | None = None) -> str | None:
        """Return where a missing file or folder is. `names` are those that it may have had."""
        unrelated = fingerprint.unrelated if fingerprint else ()
        for name in dict.fromkeys(names):
            if (found := self.by_git(name, unrelated)) is not None:
                return found
        if fingerprint and self._is_local(fingerprint):
            return best_match(fingerprint, self._everything.items())
        return None

    def by_git(self, path: str, unrelated: Collection[str] = (), start: int = 0) -> str | None:
        """A file may have been renamed in a submodule, and the submodule in its superproject."""
        for prefix in self._repositories_around(path)[start : start + 1]:
            others = self._other_names(prefix, path, unrelated)
            if found := next(filter(self.exists, others), None):
                return found
            if "" in others:
                return ""
            for name in (path, *others):
                if (found := self.by_git(name, unrelated, start + 1)) is not None:
                    return found
        return None

    def project_folder(self, path: str, since: int, unrelated: Collection[str]) -> str | None:
        """Return where git has the project that was at `path`, even if another has been made there since."""
        names = (*self._names_since(path, since, unrelated)[-1:], path)
        found = next(filter(self.exists, names), None)
        return self.by_git(path, unrelated) if found is None else found

    def own_folder_like(self, fingerprint: Fingerprint) -> str | None:
        """Only the root and the folders above it are tried, or a deleted project would cost every call a search."""
        folders = [(folder, self._location.on_disk(folder)) for folder in with_parents(self._location.project)]
        return best_match(fingerprint, folders) if self._is_local(fingerprint) else None

    def moved_away_to(self, folder: str) -> list[str]:
        """Return the name that each earlier folder of this name was given, if it is still somewhere else."""
        found: list[str] = []
        while (names := self._names_since(folder, 0, found)) and names[-1] != folder and self.exists(names[-1]):
            found.append(names[0])
        return found

    def _names_since(self, path: str, since: int, unrelated: Collection[str]) -> list[str]:
        """Return the names that a path has been given in this worktree since a time, in order."""
        names, depth = [path], 0
        while around := self._repositories_around(names[-1])[depth:]:
            prefix, depth = around[0], depth + 1
            log = self._log(prefix)
            for renames in (each for each in log.oldest_first if not each.commit or each.time >= since):
                new = renames.after(relative(names[-1], prefix) or "")
                if new is not None and joined(prefix, new) not in unrelated and log.is_applied(renames):
                    names.append(joined(prefix, new))
                    unrelated = ()  # They are only where the first name has led before.
        return names[1:]

    def fingerprint(self, path: str, stored_as: str) -> Fingerprint:
        fingerprint = fingerprint_of(self._location.on_disk(path), stored_as, self._location.worktree)
        if fingerprint.identity:
            return fingerprint
        others = [name for prefix in self._repositories_around(path) for name in self._other_names(prefix, path, ())]
        return replace(fingerprint, unrelated=tuple(others))

    def _is_local(self, fingerprint: Fingerprint) -> bool:
        return bool(fingerprint.identity) and fingerprint.worktree == self._location.worktree

    def _other_names(self, prefix: str, path: str, unrelated: Collection[str]) -> list[str]:
        """Return its later names, newest first, and then those from before renames that have not happened here."""
        log, inner = self._log(prefix), relative(path, prefix) or ""
        earlier, later = [inner], [inner]

        def is_new(name: str | None, names: list[str]) -> bool:
            return name is not None and name not in names and joined(prefix, name) not in unrelated

        for renames in reversed(log.oldest_first):
            found = [name for name in map(renames.before, earlier) if is_new(name, earlier)]
            earlier += filter(None, found) if found and not log.is_applied(renames) else ()
        diverged = earlier[1:]
        for renames in log.oldest_first:
            for names in (later, diverged):
                names += [name for name in map(renames.after, names) if name is not None and is_new(name, names)]
        return [joined(prefix, name) for name in dict.fromkeys([*later[::-1], *diverged]) if name != inner]

    def _repositories_around(self, path: str) -> list[str]:
        """Return their folders, outermost first."""
        if path.startswith("/") or ".." in path.split("/"):
            return []
        folders = ["", *with_parents(path)[:0:-1]]
        return [folder for folder in folders if is_repository(self._location.on_disk(folder))]

    def _log(self, prefix: str) -> RenameLog:
        if prefix not in self._logs:
            known = [each for each in self._location.repositories if each.prefix == prefix]
            repository = known[0] if known else repository_at(self._location.on_disk(prefix))[0]
            self._logs[prefix] = RenameLog(self._location, repository, self._since)
        return self._logs[prefix]

    @cached_property
    def _everything(self) -> dict[str, Path]:
        """The project's files and folders."""
        root, project = self._location.root, self._location.project
        paths = {path for file in discover(root, Listing()) for path in with_parents(file)}
        return {joined(project, as_text(path)): root / path for path in sorted(paths)}


def _has_content(path: Path) -> bool:
    """A change of branch leaves a folder behind if it holds ignored files, such as an index or compiled Python."""
    if not os.path.isdir(path):
        return os.path.lexists(path)
    for _, folders, files in os.walk(path):
        if files:
            return True
        folders[:] = set(folders) - TOOL_FOLDERS
    return False
