"""Where a project's state is: under the common directory of the outermost repository that the project is part of.

All worktrees and submodules share that directory, and `git clean` spares it. Paths here start at that repository's top.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.state.backend import BUSY_SECONDS
from synapses.state.paths import as_text, joined, relative
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FILE, PRIVATE_FOLDER
from synapses_graph.sources.git import GitError, git, in_repository, is_repository, line_of, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER

DATABASE, RECEIPTS, FIRST_COMMIT = "state.db", "connections.json", "first-commit"
GIT_FOLDER = "synapses"


class Repository(Struct, frozen=True):
    """One checkout of a repository."""

    top: Path
    git_dir: Path
    common_dir: Path
    prefix: str = ""  # Its folder in the repository around it, or in the outermost.

    @property
    def worktree(self) -> str:
        """git's name for it, of which the main worktree has none."""
        return "" if self.git_dir == self.common_dir else self.git_dir.name

    @property
    def main_top(self) -> Path | None:
        """The top of the main worktree. A bare repository has none."""
        if not self.worktree:
            return self.top
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        named = try_git(self.top, "config", "--file", str(self.common_dir / "config"), "core.worktree")
        return (self.common_dir / line_of(named)).resolve() if named else None

    def worktrees(self) -> dict[Path, Path]:
        """Return the top of each worktree that is on disk, by its git directory."""
        tops = {self.common_dir: main} if (main := self.main_top) else {}
        for file in sorted(self.common_dir.glob("worktrees/*/gitdir")):
            with suppress(OSError):
                tops[file.parent] = (file.parent / line_of(file.read_bytes())).resolve().parent
        return {git_dir: top for git_dir, top in tops.items() if is_repository(top)} | {self.git_dir: self.top}


class Location(Struct, frozen=True):
    folder: Path
    root: Path
    project: str = ""  # The root's path, as one repository can hold several projects.
    repositories: tuple[Repository, ...] = ()  # The project's own first, then each superproject.

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    @property
    def worktree(self) -> str:
        return next((repository.worktree for repository in self.repositories if repository.worktree), "")

    @property
    def worktree_top(self) -> Path:
        linked = [repository for repository in self.repositories if repository.worktree]
        return (linked or self.repositories[-1:])[0].top if self.repositories else self.root

    def on_disk(self, path: str) -> Path:
        places = [(self.project, self.root), *((each.prefix, each.top) for each in self.repositories)]
        return next(top / inner for prefix, top in places if (inner := relative(path, prefix)) is not None)

    def prepare(self) -> None:
        self.folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        ignore = self.folder / ".gitignore"
        if self.folder.name == INDEX_FOLDER and not os.path.lexists(ignore):
            ignore.write_text("*\n", encoding="utf-8")

    @contextmanager
    def locked(self, name: str, when_busy: str) -> Iterator[None]:
        """Hold a file lock beside the database. The system frees that of a process which dies."""
        from filelock import FileLock, Timeout

        with self.explained():
            self.prepare()
            lock = FileLock(self.folder / f"{DATABASE}.{name}.lock", mode=PRIVATE_FILE)
            try:
                held = lock.acquire(BUSY_SECONDS, 0.02)
            except Timeout:
                raise SynapsesError(f"{when_busy}: try again") from None
        with held:
            yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SynapsesError(f"cannot use the state database {self.database}: {cause}") from None


def locate(root: Path) -> Location:
    if not in_repository(root):
        return outside_git(root)
    own, project = repository_at(root)
    repositories = [own]
    while around := _superproject(repositories[-1]):
        outer, prefix = around
        repositories = [*(replace(each, prefix=joined(prefix, each.prefix)) for each in repositories), outer]
        project = joined(prefix, project)
    return Location(repositories[-1].common_dir / GIT_FOLDER, root, project, tuple(repositories))


def outside_git(root: Path) -> Location:
    location = Location(root / INDEX_FOLDER, root)
    if is_behind_link(location.folder):
        raise SynapsesError(f"{location.database} is behind a symbolic link, and is not opened")
    return location


def is_behind_link(folder: Path) -> bool:
    files = (*folder.glob(f"{DATABASE}*"), folder / RECEIPTS)
    return folder.is_symlink() or any(file.is_symlink() for file in files)


def repository_at(folder: Path) -> tuple[Repository, str]:
    """Return the innermost repository around a folder, and the folder's path in it."""
    output = git(folder, "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix")
    common, own, prefix = os.fsdecode(output).replace("\r\n", "\n").removesuffix("\n").split("\n", 2)
    top = folder.parents[prefix.count("/") - 1] if prefix else folder
    return Repository(top, (folder / own).resolve(), (folder / common).resolve()), as_text(prefix.rstrip("/"))


def enclosing_location(location: Location) -> Location | None:
    """Return where the outermost repository's folder would have its state, were it no repository of its own."""
    top = location.repositories[-1].main_top if location.repositories else None
    if top is None or top == top.parent or not in_repository(top.parent):
        return None
    try:
        around = locate(top.parent)
    except GitError:  # Synapses cannot have stored anything in a repository that git refuses.
        return None
    return replace(around, root=top, project=joined(around.project, as_text(top.name)))


def _superproject(inner: Repository) -> tuple[Repository, str] | None:
    """A clone that the repository around it does not track keeps its own state, which then moves with it."""
    top = inner.main_top
    if top is None or top == top.parent or not top.is_dir() or not in_repository(top.parent):
        return None
    try:
        outer, prefix = repository_at(top.parent)
    except GitError:
        if any((above / ".gitmodules").exists() for above in top.parents):
            raise
        return None
    is_submodule = inner.common_dir.is_relative_to(outer.git_dir / "modules")
    is_part = is_submodule or git(top.parent, "ls-files", "--", f":(literal){top.name}")
    return (outer, joined(prefix, as_text(top.name))) if is_part else None
