"""Decide which folder is the project's root, also among git worktrees."""

import os
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import GitError, git, git_common_dir, is_repository, same_folder_in_worktrees, try_git
from synapses_graph.sources.snapshot import INDEX_FOLDER

SETTINGS_FILE = "synapses.json"


def given_root(path: str | os.PathLike[str]) -> Path:
    try:
        root = Path(path).expanduser().resolve(strict=True)
    except (OSError, RuntimeError, ValueError):
        raise SynapsesError(f"the folder {quoted(os.fspath(path), 200)} does not exist") from None
    if not root.is_dir():
        raise SynapsesError(f"{root} is a file, not a folder")
    return root


def nearest_root(folder: str | os.PathLike[str] = ".") -> Path:
    start = given_root(folder)
    # MCP clients often start a server in one of these, and dotfiles can make a home folder look like a repository.
    too_wide = {Path(os.path.expanduser("~")).resolve(), Path(start.anchor)}
    if start in too_wide:
        raise SynapsesError(f"{start} is a home or root folder, not a project: name the project with --path")
    folders = [above for above in (start, *start.parents) if above not in too_wide]
    for markers in ((SETTINGS_FILE, ".git"), (INDEX_FOLDER,)):
        for above in folders:
            if any((above / marker).exists() for marker in markers):
                return above
    return start


def root_and_main_checkout(root: Path) -> list[Path]:
    """Return the project's root and, if that is in a linked worktree, the same folder in the main checkout."""
    is_linked = any((above / ".git").is_file() for above in (root, *root.parents))
    return [root, *(same_folder_in_worktrees(root)[:1] if is_linked else ())]


def enclosing_worktree_root(root: Path, folder: Path) -> Path | None:
    """Return the project's folder in the linked worktree that `folder` is in, if `root` is in the main checkout.

    An agent's settings that name the main checkout get copied into worktrees. A linked worktree is named on purpose.
    """
    for top in (above for above in (root, *root.parents) if is_repository(above)):  # A submodule is inside several.
        try:
            others = same_folder_in_worktrees(top)
        except GitError:  # If this is the project's own repository, every call reports the error anyway.
            return None
        is_main = git(top, "rev-parse", "--git-dir") == git(top, "rev-parse", "--git-common-dir")
        # With a bare repository, every checkout is a linked worktree.
        if others and (is_main or try_git(top, "config", "--bool", "core.bare") == b"true\n"):
            around = [other for other in (top, *others) if folder.is_relative_to(other)]
            deepest = max(around, key=lambda other: len(other.parts), default=top)
            project = deepest / root.relative_to(top)
            if deepest != top and project.is_dir() and project.resolve() == project:
                return project
    return None


def sibling_worktree(root: Path, path: str) -> Path:
    """Return the project's folder in the worktree that `path` names, and refuse any other repository."""
    other = given_root(root / path)
    if other == root:
        return root
    shared = git_common_dir(root)
    for folder in (root, *same_folder_in_worktrees(root)) if shared else ():
        # The project may be a subfolder of its repository, while an agent knows only the top of its worktree.
        top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)
        if other in (folder, top) and given_root(folder) == folder and git_common_dir(folder) == shared:
            return folder
    raise SynapsesError(f"{other} is not a worktree of the repository at {root}")
