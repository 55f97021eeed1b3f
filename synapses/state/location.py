"""Where a project's state is: under git's common directory, which all worktrees share and `git clean` spares."""

import os
from pathlib import Path

from msgspec import Struct

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import git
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


def locate(root: Path) -> Location:
    output = git(root, "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix")
    if output is None:
        return outside_git(root)
    common, own, prefix = os.fsdecode(output).replace("\r\n", "\n").split("\n")[:3]
    shared, private = (root / common).resolve(), (root / own).resolve()
    project = prefix.rstrip("/").encode(errors="replace").decode()
    return Location(shared / "synapses", project, "" if private == shared else private.name)


def outside_git(root: Path) -> Location:
    location = Location(root / INDEX_FOLDER)
    if location.folder.is_symlink() or any(file.is_symlink() for file in location.folder.glob(f"{DATABASE}*")):
        raise SynapsesError(f"{location.database} is behind a symbolic link, and is not opened")
    return location
