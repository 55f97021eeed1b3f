"""Where a project's state is: under git's common directory, which all worktrees share and `git clean` spares."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import git, in_repository, is_shallow, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER

DATABASE = "state.db"


class Location(Struct, frozen=True):
    folder: Path
    project: str = ""  # Its folder in the repository, as one repository can hold several.
    worktree: str = ""

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    def prepare(self) -> None:
        self.folder.mkdir(exist_ok=True)
        ignore = self.folder / ".gitignore"
        if self.folder.name == INDEX_FOLDER and not os.path.lexists(ignore):
            ignore.write_text("*\n", encoding="utf-8")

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
    output = git(root, "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix")
    common, own, prefix = os.fsdecode(output).replace("\r\n", "\n").split("\n")[:3]
    shared, private = (root / common).resolve(), (root / own).resolve()
    project = prefix.rstrip("/").encode(errors="replace").decode()
    return Location(shared / "synapses", project, "" if private == shared else private.name)


def outside_git(root: Path) -> Location:
    location = Location(root / INDEX_FOLDER)
    if location.folder.is_symlink() or any(file.is_symlink() for file in location.folder.glob(f"{DATABASE}*")):
        raise SynapsesError(f"{location.database} is behind a symbolic link, and is not opened")
    return location


def project_key(root: Path, location: Location) -> str:
    """The first commit, which all clones share, and the project's folder. It is kept, as finding it reads the log."""
    kept, first = location.folder / "first-commit", ""
    is_in_git = location.folder.name != INDEX_FOLDER
    with suppress(OSError, ValueError):
        first = kept.read_text(encoding="ascii") if is_in_git else ""
    if not re.fullmatch(r"[0-9a-f]{40,64}", first):
        oldest = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        found = None if is_shallow(root) else try_git(root, *oldest)
        if not found:
            raise SynapsesError(
                "state.url needs state.project here, as there is no first commit to know the project by"
            )
        first = found.decode().strip()
        with suppress(OSError):
            location.prepare()
            kept.write_text(first, encoding="ascii")
    return f"{first}/{location.project}".rstrip("/")
