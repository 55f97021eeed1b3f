"""Find state that was stored elsewhere, before `git init` or `git submodule add` changed where it belongs."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from synapses.state.location import (
    DATABASE,
    GIT_FOLDER,
    RECEIPTS,
    Location,
    is_behind_link,
    locate,
)
from synapses.state.mirror import drop_from_mirror, mirror_of, mirrored_roots
from synapses.state.moves import Moves
from synapses.state.paths import joined, with_parents
from synapses_graph.private import restrict_to_owner
from synapses_graph.sources.git import GitError, git, is_repository, line_of, records, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER


class FormerFile(NamedTuple):
    file: Path
    owner: Location  # Of the folder that its paths start from.
    mirror: Path | None = None

    def retire(self) -> None:
        """Call it once the contents are safe in their new place."""
        if self.mirror:
            drop_from_mirror(self.mirror, self.file.name)
        if self.file.exists():
            self.file.replace(self.file.with_name(f"{self.file.name}.moved"))


def former_files(location: Location) -> list[FormerFile]:
    """Return the databases and receipts that belong at a location inside git, and are not there yet."""
    found = [file for root in _possible_roots(location) for file in _from_outside_git(root)]
    for top in _inner_tops(location):
        if folder := own_state_folder(top):
            restrict_to_owner(folder)
            files = [folder / name for name in (DATABASE, RECEIPTS) if os.path.exists(folder / name)]
            found += [FormerFile(file, locate(top)) for file in files if folder != location.folder]
    return list({each.file: each for each in found if each.owner.folder == location.folder}.values())


def _possible_roots(location: Location) -> Iterator[Path]:
    """The project and the folders above it, here and in the main worktree, and other projects that have a mirror."""
    paths = [*with_parents(location.project), ""]
    roots, tops = [location.on_disk(path) for path in paths], [location.worktree_top]
    if location.worktree and (main := location.repositories[-1].main_top):
        roots += [main / path for path in paths]
        tops.append(main)
    for root in mirrored_roots():
        roots += [_after_git_mv(root, top) for top in tops if root.is_relative_to(top)]
    return filter(os.path.isdir, dict.fromkeys(roots))


def _after_git_mv(root: Path, top: Path) -> Path:
    if root.exists() or not is_repository(top):
        return root
    location = locate(top)
    found = Moves(location, int(time.time())).by_git(joined(location.project, root.relative_to(top).as_posix()))
    return root if found is None else location.on_disk(found)


def _from_outside_git(root: Path) -> Iterator[FormerFile]:
    folder, mirror = root / INDEX_FOLDER, mirror_of(root)
    restrict_to_owner(folder)
    for name in (DATABASE, RECEIPTS):
        with suppress(GitError):  # A repository that git refuses is another one than ours.
            if os.path.exists(folder / name) and not is_behind_link(folder) and not _is_tracked(owner := locate(root)):
                yield FormerFile(folder / name, owner, mirror)
            elif os.path.exists(mirror / name):
                yield FormerFile(mirror / name, locate(root), mirror)


def _is_tracked(location: Location) -> bool:
    """Then it came with a clone, and is someone else's."""
    tops = [each.top for each in location.repositories if location.root.is_relative_to(each.top)]
    folder = location.root / INDEX_FOLDER
    return any(git(top, "ls-files", "--", f":(icase,literal){folder.relative_to(top).as_posix()}") for top in tops)


def _inner_tops(location: Location) -> list[Path]:
    """Those of other worktrees too, since their git directories are deleted with them."""
    outermost, paths = location.repositories[-1], submodule_paths(location)
    tops = [top / path for top in outermost.worktrees().values() for path in paths] if paths else []
    return list(dict.fromkeys([*(each.top for each in location.repositories[:-1]), *tops]))


def submodule_paths(location: Location) -> list[str]:
    """At any depth."""
    paths = [""]
    for path in paths:
        top = location.on_disk(path)
        if os.path.isfile(top / ".gitmodules"):
            listed = try_git(top, "config", "--null", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
            inner = [record.partition("\n")[2] for record in records(listed or b"")]
            paths += [joined(path, each) for each in inner if top in (top / each).resolve().parents]
    return paths[1:]


def own_state_folder(top: Path) -> Path | None:
    """Return where a repository keeps its state while it is no part of another. It is read without a git call."""
    marker = top / ".git"
    if not is_repository(top):
        return None
    with suppress(OSError):
        marker = top / line_of(marker.read_bytes()).removeprefix("gitdir: ")
    with suppress(OSError):
        marker /= line_of((marker / "commondir").read_bytes())
    return marker.resolve() / GIT_FOLDER
