"""Locate a project's state, which is under the common git directory of the outermost repository that it is part of.

All worktrees and submodules share that directory, and `git clean` spares it. Paths here start at that repository's top.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.state.backend import LOCK_TIMEOUT_SECONDS
from synapses.state.paths import join_paths, relative_to, valid_unicode
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FILE, PRIVATE_FOLDER
from synapses_graph.sources.git import GitError, decode_line, git, in_repository, is_repository, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER

DB_FILE, RECEIPTS_FILE, FIRST_COMMIT_FILE = "state.db", "connections.json", "first-commit"
GIT_SUBDIR = "synapses"


class GitCheckout(Struct, frozen=True):
    top: Path
    git_dir: Path
    common_dir: Path
    subpath: str = ""  # This is the path of `top` in the outermost repository.

    @property
    def worktree_name(self) -> str:
        """git's name for this linked worktree. It is empty for the main worktree."""
        return "" if self.git_dir == self.common_dir else self.git_dir.name

    @property
    def main_worktree_folder(self) -> Path | None:  # A bare repository has no main worktree.
        if not self.worktree_name:
            return self.top
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        configured = try_git(self.top, "config", "--file", str(self.common_dir / "config"), "core.worktree")
        return (self.common_dir / decode_line(configured)).resolve() if configured else None

    def worktree_folders(self) -> dict[Path, Path]:
        """Return the top folder of each worktree that is on disk, by its git directory."""
        tops = {self.common_dir: main} if (main := self.main_worktree_folder) else {}
        for file in sorted(self.common_dir.glob("worktrees/*/gitdir")):
            with suppress(OSError):
                tops[file.parent] = (file.parent / decode_line(file.read_bytes())).resolve().parent
        return {git_dir: top for git_dir, top in tops.items() if is_repository(top)} | {self.git_dir: self.top}


class StateLocation(Struct, frozen=True):
    folder: Path
    project_root: Path
    project_path: str = ""  # This is the root's path in the outermost repository, which can hold several projects.
    repositories: tuple[GitCheckout, ...] = ()  # The project's own is first, then each superproject.

    @property
    def database(self) -> Path:
        return self.folder / DB_FILE

    @property
    def worktree_name(self) -> str:
        return next((repository.worktree_name for repository in self.repositories if repository.worktree_name), "")

    @property
    def worktree_top(self) -> Path:
        linked = [repository for repository in self.repositories if repository.worktree_name]
        return (linked or self.repositories[-1:])[0].top if self.repositories else self.project_root

    def disk_path(self, path: str) -> Path:
        bases = [(self.project_path, self.project_root), *((repo.subpath, repo.top) for repo in self.repositories)]
        return next(top / inner for prefix, top in bases if (inner := relative_to(path, prefix)) is not None)

    def create_folder(self) -> None:
        self.folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        ignore = self.folder / ".gitignore"
        if self.folder.name == INDEX_FOLDER and not os.path.lexists(ignore):
            ignore.write_text("*\n", encoding="utf-8")

    @contextmanager
    def file_lock(self, name: str, busy_message: str) -> Iterator[None]:
        """Hold a file lock beside the database. The operating system frees the lock if the process dies."""
        from filelock import FileLock, Timeout

        with self.translate_errors():
            self.create_folder()
            lock = FileLock(self.folder / f"{DB_FILE}.{name}.lock", mode=PRIVATE_FILE)
            try:
                held = lock.acquire(LOCK_TIMEOUT_SECONDS, 0.02)
            except Timeout:
                raise SynapsesError(f"{busy_message}: try again") from None
        with held:
            yield

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SynapsesError(f"cannot use the state database {self.database}: {cause}") from None


def locate_state(root: Path) -> StateLocation:
    if not in_repository(root):
        if is_symlinked(root / INDEX_FOLDER):
            raise SynapsesError(f"{root / INDEX_FOLDER / DB_FILE} is behind a symbolic link, and is not opened")
        return StateLocation(root / INDEX_FOLDER, root)
    innermost, project = repository_at(root)
    repositories = [innermost]
    while superproject := _find_superproject(repositories[-1]):
        outer, prefix = superproject
        repositories = [*(replace(repo, subpath=join_paths(prefix, repo.subpath)) for repo in repositories), outer]
        project = join_paths(prefix, project)
    return StateLocation(repositories[-1].common_dir / GIT_SUBDIR, root, project, tuple(repositories))


def is_symlinked(folder: Path) -> bool:
    files = (*folder.glob(f"{DB_FILE}*"), folder / RECEIPTS_FILE)
    return folder.is_symlink() or any(file.is_symlink() for file in files)


def repository_at(folder: Path) -> tuple[GitCheckout, str]:
    """Return the innermost repository around a folder, and the folder's path in it."""
    output = git(folder, "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix")
    common, git_dir, prefix = os.fsdecode(output).replace("\r\n", "\n").removesuffix("\n").split("\n", 2)
    top = folder.parents[prefix.count("/") - 1] if prefix else folder
    checkout = GitCheckout(top, (folder / git_dir).resolve(), (folder / common).resolve())
    return checkout, valid_unicode(prefix.rstrip("/"))


def state_location_in_outer_repo(location: StateLocation) -> StateLocation | None:
    """Return where the outermost repository's state would be if it were a plain folder of the repository around it."""
    top = location.repositories[-1].main_worktree_folder if location.repositories else None
    if top is None or top == top.parent or not in_repository(top.parent):
        return None
    try:
        outer = locate_state(top.parent)
    except GitError:  # Synapses cannot have stored anything in a repository that git refuses to open.
        return None
    return replace(outer, project_root=top, project_path=join_paths(outer.project_path, valid_unicode(top.name)))


def _find_superproject(inner: GitCheckout) -> tuple[GitCheckout, str] | None:
    """Ignore an outer repository that does not track this one. Such a clone keeps, and moves with, its own state."""
    top = inner.main_worktree_folder
    if top is None or top == top.parent or not top.is_dir() or not in_repository(top.parent):
        return None
    try:
        outer, prefix = repository_at(top.parent)
    except GitError:
        if any((parent / ".gitmodules").exists() for parent in top.parents):
            raise
        return None
    is_submodule = inner.common_dir.is_relative_to(outer.git_dir / "modules")
    is_tracked = is_submodule or git(top.parent, "ls-files", "--", f":(literal){top.name}")
    return (outer, join_paths(prefix, valid_unicode(top.name))) if is_tracked else None
