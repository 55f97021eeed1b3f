"""Name the files under a folder that are not ignored: through git where there is one, else by walking."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from synapses_graph.sources.git import git, records
from synapses_graph.sources.snapshot import INDEX_FOLDER

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Never anyone's own source. Tracked files are indexed wherever they are.
_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", INDEX_FOLDER, "node_modules", "__pycache__", "site-packages", ".tox", ".nox", ".eggs"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
_VIRTUALENV_MARKER = "pyvenv.cfg"
_SUBMODULE_MODE = "160000"

_IgnoreRules = tuple[tuple[str, "GitIgnoreSpec"], ...]  # Each with the folder that it applies under.


def discover(root: Path) -> Iterator[str]:
    """Yield paths relative to `root`, with `/`. Some may no longer exist."""
    in_repository = any((folder / ".git").exists() for folder in (root, *root.parents))
    # A folder that an enclosing repository ignores is not part of it, but the user asked for it.
    if in_repository and ((root / ".git").exists() or git(root, "check-ignore", "--quiet", ".") is None):
        return _ask_git(root, "")
    return _walk(root, "")


def _ask_git(root: Path, prefix: str) -> Iterator[str]:
    options = ["-z", "-t", "--stage", "--others", "--exclude-standard", *(f"--exclude={n}/" for n in _TOOL_FOLDERS)]
    output = git(root / prefix, "ls-files", *options)
    if output is None:
        yield from _walk(root, prefix)
        return
    untracked: list[str] = []
    repositories: list[str] = []
    for record in records(output):
        if record.startswith("?"):
            (repositories if record.endswith("/") else untracked).append(prefix + record[2:])
        elif record.startswith(_SUBMODULE_MODE, 2):
            repositories.append(prefix + record.partition("\t")[2] + "/")
        else:
            yield prefix + record.partition("\t")[2]
    marker = f"/{_VIRTUALENV_MARKER}"
    virtualenvs = tuple(path.removesuffix(_VIRTUALENV_MARKER) for path in untracked if path.endswith(marker))
    yield from (path for path in untracked if not path.startswith(virtualenvs))
    for folder in repositories:
        if not folder.startswith(virtualenvs):
            yield from _inner_repository(root, folder)


def _inner_repository(root: Path, prefix: str) -> Iterator[str]:
    """Submodules and inner clones are indexed; a linked worktree would only repeat its repository."""
    marker = root / prefix / ".git"
    if marker.is_file():
        with contextlib.suppress(OSError):
            if Path(os.fsdecode(marker.read_bytes()).strip()).parent.name != "worktrees":
                yield from _ask_git(root, prefix)
    elif marker.is_dir():
        yield from _ask_git(root, prefix)


def _walk(root: Path, start: str) -> Iterator[str]:
    pending: list[tuple[str, _IgnoreRules]] = [(start, ())]
    while pending:
        prefix, rules = pending.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as scan:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        except OSError:
            continue
        if prefix != start and _VIRTUALENV_MARKER in is_folder:
            continue
        if prefix != start and ".git" in is_folder:
            yield from _inner_repository(root, prefix)
            continue
        if ".gitignore" in is_folder:
            rules = ((prefix, _read_ignore_file(root / prefix / ".gitignore")), *rules)
        for name, folder in is_folder.items():
            path = f"{prefix}{name}/" if folder else prefix + name
            if name in _TOOL_FOLDERS or (rules and _is_ignored(path, rules)):
                continue
            if folder:
                pending.append((path, rules))
            else:
                yield path


def _read_ignore_file(path: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    if path.is_file() and not path.is_symlink():
        with contextlib.suppress(OSError):
            for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
                with contextlib.suppress(ValueError):  # git passes over a malformed line too.
                    patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, rules: _IgnoreRules) -> bool:
    for prefix, spec in rules:  # Innermost first, as it has the last word.
        verdict = spec.check_file(path[len(prefix) :]).include
        if verdict is not None:
            return verdict
    return False
