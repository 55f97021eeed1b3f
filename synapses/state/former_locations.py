"""Find state that was stored elsewhere, before `git init` or `git submodule add` changed where it belongs."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from synapses.state.location import DB_FILE, GIT_SUBDIR, RECEIPTS_FILE, StateLocation, is_symlinked, locate_state
from synapses.state.mirror import drop_from_mirror, last_mirrored_roots, mirror_folder_of
from synapses.state.moves import MoveTracker
from synapses.state.paths import join_paths, path_and_parents
from synapses_graph.private import restrict_to_owner
from synapses_graph.sources.git import GitError, decode_line, git, is_repository, split_records, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER


class FormerStateFile(NamedTuple):
    file: Path
    location: StateLocation  # The paths that are stored in the file start from this location's root.
    mirror_folder: Path | None = None

    def mark_as_moved(self) -> None:
        """Set the file aside and drop its mirror. Call this once the contents are safe in their new place."""
        if self.mirror_folder:
            drop_from_mirror(self.mirror_folder, self.file.name)
        if self.file.exists():
            self.file.replace(self.file.with_name(f"{self.file.name}.moved"))


def find_former_state_files(location: StateLocation) -> list[FormerStateFile]:
    """Return the databases and receipt files that belong at a location inside git, but are still stored elsewhere."""
    formers = [file for root in _candidate_project_roots(location) for file in _state_files_from_before_git(root)]
    for top in _submodule_checkouts(location):
        if folder := standalone_state_folder(top):
            restrict_to_owner(folder)
            files = [folder / name for name in (DB_FILE, RECEIPTS_FILE) if os.path.exists(folder / name)]
            formers += [FormerStateFile(file, locate_state(top)) for file in files if folder != location.folder]
    return list({former.file: former for former in formers if former.location.folder == location.folder}.values())


def _candidate_project_roots(location: StateLocation) -> Iterator[Path]:
    """Return the project's root and its parents, here and in the main worktree, and the roots that have a mirror."""
    paths = [*path_and_parents(location.project_path), ""]
    roots, tops = [location.disk_path(path) for path in paths], [location.worktree_top]
    if location.worktree_name and (main := location.repositories[-1].main_worktree_folder):
        roots += [main / path for path in paths]
        tops.append(main)
    for root in last_mirrored_roots():
        roots += [_root_after_git_mv(root, top) for top in tops if root.is_relative_to(top)]
    return filter(os.path.isdir, dict.fromkeys(roots))


def _root_after_git_mv(root: Path, top: Path) -> Path:
    if root.exists() or not is_repository(top):
        return root
    location = locate_state(top)
    path = join_paths(location.project_path, root.relative_to(top).as_posix())
    moved = MoveTracker(location, int(time.time())).follow_git_renames(path)
    return root if moved is None else location.disk_path(moved)


def _state_files_from_before_git(root: Path) -> Iterator[FormerStateFile]:
    folder, mirror = root / INDEX_FOLDER, mirror_folder_of(root)
    restrict_to_owner(folder)
    for name in (DB_FILE, RECEIPTS_FILE):
        with suppress(GitError):  # A repository that git refuses to open is not this project's.
            is_usable = os.path.exists(folder / name) and not is_symlinked(folder)
            if is_usable and not _is_state_tracked(owner := locate_state(root)):
                yield FormerStateFile(folder / name, owner, mirror)
            elif os.path.exists(mirror / name):
                yield FormerStateFile(mirror / name, locate_state(root), mirror)


def _is_state_tracked(location: StateLocation) -> bool:
    """State that git tracks came with a clone, so it is someone else's and must not be opened."""
    tops = [repo.top for repo in location.repositories if location.project_root.is_relative_to(repo.top)]
    folder = location.project_root / INDEX_FOLDER
    return any(git(top, "ls-files", "--", f":(icase,literal){folder.relative_to(top).as_posix()}") for top in tops)


def _submodule_checkouts(location: StateLocation) -> list[Path]:
    """Include the submodules of other worktrees, as their git directories are deleted with those worktrees."""
    outermost, paths = location.repositories[-1], all_submodule_paths(location)
    tops = [top / path for top in outermost.worktree_folders().values() for path in paths] if paths else []
    return list(dict.fromkeys([*(repo.top for repo in location.repositories[:-1]), *tops]))


def all_submodule_paths(location: StateLocation) -> list[str]:
    paths = [""]
    for path in paths:
        top = location.disk_path(path)
        if os.path.isfile(top / ".gitmodules"):
            listed = try_git(top, "config", "--null", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
            inner = [record.partition("\n")[2] for record in split_records(listed or b"")]
            paths += [join_paths(path, name) for name in inner if top in (top / name).resolve().parents]
    return paths[1:]


def standalone_state_folder(top: Path) -> Path | None:
    """Return where a repository keeps its state while it is not inside another. This does not run git."""
    marker = top / ".git"
    if not is_repository(top):
        return None
    with suppress(OSError):
        marker = top / decode_line(marker.read_bytes()).removeprefix("gitdir: ")
    with suppress(OSError):
        marker /= decode_line((marker / "commondir").read_bytes())
    return marker.resolve() / GIT_SUBDIR
