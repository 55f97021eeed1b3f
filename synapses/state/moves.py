"""Find what a stored path is called in this worktree. Records are not rewritten, as the answer differs by branch."""

import os
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from synapses.state.fingerprints import find_by_fingerprint, take_file_fingerprint
from synapses.state.location import StateLocation, repository_at
from synapses.state.paths import is_inside, join_paths, path_and_parents, relative_to, stays_inside, valid_unicode
from synapses.state.records import FileFingerprint
from synapses.state.rename_log import RenameLog
from synapses_graph.sources.discovery import TOOL_FOLDERS, list_project_files
from synapses_graph.sources.git import is_repository
from synapses_graph.sources.snapshot import FileListing


class MoveTracker:
    def __init__(self, location: StateLocation, since: int) -> None:
        """Renames are followed back to at least `since`, which is the Unix time of the oldest record."""
        self._location = location
        self._since_unix_time = since
        self._rename_log = cache(self._load_rename_log)
        self.exists = cache(self._check_path_exists)

    def _check_path_exists(self, path: str) -> bool:
        holds_root = is_inside(self._location.project_path, path)
        return holds_root or (stays_inside(path) and _has_content(self._location.disk_path(path)))

    def find_moved_path(self, names: Sequence[str], fingerprint: FileFingerprint | None = None) -> str | None:
        """Return where a missing file or folder has moved to, given the names that it may have had."""
        unrelated = fingerprint.unrelated_paths if fingerprint else ()
        for name in dict.fromkeys(names):
            if (moved := self.follow_git_renames(name, unrelated)) is not None:
                return moved
        if fingerprint and self._is_from_this_worktree(fingerprint):
            return find_by_fingerprint(fingerprint, self._all_project_paths.items())
        return None

    def follow_git_renames(self, path: str, unrelated: Collection[str] = (), start: int = 0) -> str | None:
        """Try each repository around the path, as a file may be renamed in a submodule, and the submodule too."""
        for prefix in self._enclosing_repos(path)[start : start + 1]:
            others = self._names_in_git_history(prefix, path, unrelated)
            if moved := next(filter(self.exists, others), None):
                return moved
            if "" in others:
                return ""
            for name in (path, *others):
                if (moved := self.follow_git_renames(name, unrelated, start + 1)) is not None:
                    return moved
        return None

    def follow_project(self, path: str, since: int, unrelated: Collection[str]) -> str | None:
        """Return where git has the project that was at `path`, even if another project has been made there since."""
        names = (*self._names_since(path, since, unrelated)[-1:], path)
        existing = next(filter(self.exists, names), None)
        return self.follow_git_renames(path, unrelated) if existing is None else existing

    def recognize_project(self, fingerprint: FileFingerprint) -> str | None:
        """Try only the root and its parents, or a deleted project would cost every call a search."""
        folders = [(path, self._location.disk_path(path)) for path in path_and_parents(self._location.project_path)]
        return find_by_fingerprint(fingerprint, folders) if self._is_from_this_worktree(fingerprint) else None

    def earlier_move_destinations(self, folder: str) -> list[str]:
        """Return the new name of each earlier folder at this path that was moved away and still exists."""
        destinations: list[str] = []
        while (names := self._names_since(folder, 0, destinations)) and names[-1] != folder and self.exists(names[-1]):
            destinations.append(names[0])
        return destinations

    def _names_since(self, path: str, since: int, unrelated: Collection[str]) -> list[str]:
        """Return the names that a path has been given in this worktree since a time, in order."""
        names, depth = [path], 0
        while repositories := self._enclosing_repos(names[-1])[depth:]:
            prefix, depth = repositories[0], depth + 1
            log = self._rename_log(prefix)
            for renames in (r for r in log.batches if not r.commit or r.commit_time >= since):
                new = renames.new_name_of(relative_to(names[-1], prefix) or "")
                if new is not None and join_paths(prefix, new) not in unrelated and log.is_applied_here(renames):
                    names.append(join_paths(prefix, new))
                    unrelated = ()  # The unrelated paths apply only to the first rename.
        return names[1:]

    def take_file_fingerprint(self, path: str, stored_as: str) -> FileFingerprint:
        fingerprint = take_file_fingerprint(self._location.disk_path(path), stored_as, self._location.worktree_name)
        if fingerprint.identity:
            return fingerprint
        others = [name for repo in self._enclosing_repos(path) for name in self._names_in_git_history(repo, path, ())]
        return replace(fingerprint, unrelated_paths=tuple(others))

    def _is_from_this_worktree(self, fingerprint: FileFingerprint) -> bool:
        return bool(fingerprint.identity) and fingerprint.worktree == self._location.worktree_name

    def _names_in_git_history(self, prefix: str, path: str, unrelated: Collection[str]) -> list[str]:
        """Return a path's later names, newest first, then its names from before renames that this worktree lacks."""
        log, inner = self._rename_log(prefix), relative_to(path, prefix) or ""
        earlier, later = [inner], [inner]

        def is_new(name: str | None, names: list[str]) -> bool:
            return name is not None and name not in names and join_paths(prefix, name) not in unrelated

        for renames in reversed(log.batches):
            old_names = [name for name in map(renames.old_name_of, earlier) if is_new(name, earlier)]
            earlier += filter(None, old_names) if old_names and not log.is_applied_here(renames) else ()
        diverged = earlier[1:]
        for renames in log.batches:
            for names in (later, diverged):
                names += [name for name in map(renames.new_name_of, names) if name is not None and is_new(name, names)]
        return [join_paths(prefix, name) for name in dict.fromkeys([*later[::-1], *diverged]) if name != inner]

    def _enclosing_repos(self, path: str) -> list[str]:
        """Return the folder of each repository that contains a path, outermost first."""
        folders = ["", *path_and_parents(path)[:0:-1]] if stays_inside(path) else []
        return [folder for folder in folders if is_repository(self._location.disk_path(folder))]

    def _load_rename_log(self, prefix: str) -> RenameLog:
        known = [repo for repo in self._location.repositories if repo.subpath == prefix]
        repository = known[0] if known else repository_at(self._location.disk_path(prefix))[0]
        return RenameLog(self._location, repository, self._since_unix_time)

    @cached_property
    def _all_project_paths(self) -> dict[str, Path]:
        root, project = self._location.project_root, self._location.project_path
        paths = {path for file in list_project_files(root, FileListing()) for path in path_and_parents(file)}
        return {join_paths(project, valid_unicode(path)): root / path for path in sorted(paths)}


def _has_content(path: Path) -> bool:
    """Count a folder that holds only tool folders as missing, as a change of branch leaves such caches behind."""
    if not os.path.isdir(path):
        return os.path.lexists(path)
    for _, folders, files in os.walk(path):
        if files:
            return True
        folders[:] = set(folders) - TOOL_FOLDERS
    return False
