"""List the files under a folder that are not ignored. In a repository git lists them, and elsewhere a walk does."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from synapses_graph.sources import git
from synapses_graph.sources.snapshot import INDEX_FOLDER, FileListing

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These folders never hold a project's own source. A file that git tracks is indexed even inside one.
TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", INDEX_FOLDER, "node_modules", "__pycache__", "site-packages", ".tox", ".nox", ".eggs"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"}
)
VIRTUALENV_MARKER = "pyvenv.cfg"
_SKIP_WORKTREE_TAG = "S"  # `git ls-files` gives this tag to a file that a sparse checkout leaves out.

IgnoreRules = tuple[tuple[str, "GitIgnoreSpec"], ...]  # Each set of rules comes with the folder that it applies to.


def list_project_files(root: Path, listing: FileListing, clones: Sequence[str] = ()) -> Iterator[str]:
    """Yield POSIX paths relative to `root`, some of which may no longer exist. `clones` are listed even if ignored.

    Whatever is not checked out, or cannot be listed by git, is recorded in `listing`.
    """
    yield from _list_with_git(root, "", listing) if is_listed_by_git(root) else _list_by_walking(root, listing)
    for clone in clones:
        folder = root / clone
        if root in folder.parents and Path(os.path.realpath(folder)) == folder:
            yield from _list_inner_repository(root, f"{folder.relative_to(root).as_posix()}/", listing)


def is_listed_by_git(root: Path) -> bool:
    # A folder that an enclosing repository ignores is not part of it, but the user asked for it.
    is_checkout = git.is_repository(root)
    return is_checkout or (git.in_repository(root) and git.try_git(root, "check-ignore", "--quiet", ".") is None)


def is_virtualenv_or_worktree(folder: str) -> bool:
    """Neither kind of folder is indexed: a virtual environment is not project code, and a worktree would repeat it."""
    return _is_virtualenv(folder) or _is_linked_worktree(folder)


def parent_folder(path: str) -> str:
    """Return the folder that holds a file or folder. It ends in `/`, unless it is the root, which is empty."""
    return path[: path.rfind("/", 0, -1) + 1]


def base_name(path: str) -> str:
    return path.removesuffix("/").rpartition("/")[2]


def _is_virtualenv(folder: str) -> bool:
    return os.path.lexists(folder + VIRTUALENV_MARKER)


def _is_linked_worktree(folder: str) -> bool:
    marker = f"{folder}.git"
    try:
        git_folder = os.fsdecode(Path(marker).read_bytes()).strip() if os.path.isfile(marker) else ""
    except OSError:
        return True
    return Path(git_folder).parent.name == "worktrees"


def _list_with_git(root: Path, prefix: str, listing: FileListing) -> Iterator[str]:
    options = ["-z", "-t", "--stage", "--others", "--exclude-standard", *(f"--exclude={n}/" for n in TOOL_FOLDERS)]
    untracked: list[str] = []
    repositories: list[str] = []
    for record in git.split_records(git.git(root / prefix, "ls-files", *options)):
        if record.startswith("?"):
            (repositories if record.endswith("/") else untracked).append(prefix + record[2:])
            continue
        path = prefix + record.partition("\t")[2]
        if record.startswith(git.SUBMODULE_MODE, 2):
            repositories.append(f"{path}/")
            if not git.is_repository(root / path):
                listing.skip(f"{path}/", "the submodule is not checked out")
        else:
            if record.startswith(_SKIP_WORKTREE_TAG):
                listing.sparse.add(path)
            yield path

    @cache
    def is_in_virtualenv(folder: str) -> bool:
        return folder != prefix and (_is_virtualenv(f"{root}/{folder}") or is_in_virtualenv(parent_folder(folder)))

    yield from (path for path in untracked if not is_in_virtualenv(parent_folder(path)))
    for folder in repositories:
        if not is_in_virtualenv(folder):
            yield from _list_inner_repository(root, folder, listing)


def _list_inner_repository(root: Path, prefix: str, listing: FileListing) -> Iterator[str]:
    folder = f"{root}/{prefix}"
    if git.is_repository(root / prefix) and not os.path.islink(folder[:-1]) and not _is_linked_worktree(folder):
        try:
            yield from _list_with_git(root, prefix, listing)
        except git.GitError as error:
            listing.skip(prefix, f"git cannot read it: {error.reason}")


def _list_by_walking(root: Path, listing: FileListing) -> Iterator[str]:
    pending: list[tuple[str, IgnoreRules]] = [("", ())]
    while pending:
        prefix, rules = pending.pop()
        entries = list_folder(root, prefix)
        if prefix and VIRTUALENV_MARKER in entries:
            continue
        if prefix and ".git" in entries and git.is_repository(root / prefix):
            yield from _list_inner_repository(root, prefix, listing)
            continue
        if ".gitignore" in entries:
            rules = read_gitignore(root, prefix, rules)
        for name, is_folder in entries.items():
            path = f"{prefix}{name}/" if is_folder else prefix + name
            if name in TOOL_FOLDERS or (rules and is_ignored(path, rules)):
                continue
            if is_folder:
                pending.append((path, rules))
            else:
                yield path


def list_folder(root: Path, prefix: str) -> dict[str, bool]:
    """Map each name in a folder to whether it is a folder itself. A link to a folder does not count as one."""
    try:
        with os.scandir(f"{root}/{prefix}") as scan:
            return {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
    except OSError:
        return {}


def read_gitignore(root: Path, prefix: str, outer: IgnoreRules) -> IgnoreRules:
    """Return the rules of the enclosing folders together with those of this folder's own `.gitignore`."""
    file = root / prefix / ".gitignore"
    if not os.path.isfile(file) or file.is_symlink():
        return outer

    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    with contextlib.suppress(OSError):
        for line in file.read_text(encoding="utf-8-sig", errors="replace").splitlines():
            with contextlib.suppress(ValueError):  # git skips a malformed line too.
                patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
    return ((prefix, GitIgnoreSpec(patterns)), *outer)


def is_ignored(path: str, rules: IgnoreRules) -> bool:
    for prefix, spec in rules:  # The innermost rules come first, as they take precedence.
        verdict = spec.check_file(path[len(prefix) :]).include
        if verdict is not None:
            return verdict
    return False
