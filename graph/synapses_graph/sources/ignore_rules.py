"""Check particular paths against the ignore rules, and locate the files that hold those rules."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from synapses_graph.sources import discovery
from synapses_graph.sources.discovery import IgnoreRules, base_name, parent_folder
from synapses_graph.sources.git import GitError, decode_line, git, is_repository, split_records


def drop_ignored(root: Path, paths: Iterable[str]) -> list[str]:
    """Return the paths that discovery would list if they were untracked. A path that ends in `/` is a folder."""

    @cache
    def rules_for(folder: str) -> tuple[str | None, IgnoreRules] | None:
        """Return the folder's repository, or else None and its ignore rules. Return None if all of it is ignored."""
        if not folder:
            return ("", ()) if discovery.is_listed_by_git(root) else (None, discovery.read_gitignore(root, "", ()))
        if discovery.is_virtualenv_or_worktree(f"{root}/{folder}"):
            return None
        if is_repository(root / folder):  # A submodule is listed even inside an ignored folder.
            return folder, ()
        outer = rules_for(parent_folder(folder))
        if outer is None or _is_ignored_or_tool_folder(folder, outer[1]):
            return None
        return outer if outer[0] is not None else (None, discovery.read_gitignore(root, folder, outer[1]))

    by_repository: dict[str | None, list[str]] = defaultdict(list)
    for path in paths:
        if (outer := rules_for(parent_folder(path))) and not _is_ignored_or_tool_folder(path, outer[1]):
            by_repository[outer[0]].append(path)
    listed = []
    for repository, members in by_repository.items():
        listed += members if repository is None else _drop_ignored_by_git(root, repository, members)
    return listed


def _is_ignored_or_tool_folder(path: str, rules: IgnoreRules) -> bool:
    return base_name(path) in discovery.TOOL_FOLDERS or discovery.is_ignored(path, rules)


def _drop_ignored_by_git(root: Path, repository: str, paths: list[str]) -> list[str]:
    # With its trailing slash, `logs/` would match `logs/*`. Without `./`, a leading colon would be pathspec magic.
    by_name = {f"./{path[len(repository) :].removesuffix('/')}": path for path in paths}
    stdin = b"".join(os.fsencode(name) + b"\0" for name in by_name)
    # Without `--no-index`, git would search its index once for each path.
    arguments = ("check-ignore", "-z", "--stdin", "--no-index")
    ignored = set(split_records(_git_output_or_empty(root / repository, *arguments, stdin=stdin)))
    return [path for name, path in by_name.items() if name not in ignored]


def git_state_files(repository: Path) -> list[Path]:
    """Return git's HEAD and index files, which decide which files are tracked."""
    return [repository / ".git" / "HEAD", *_paths_in_git_dir(repository, "index")]


def external_ignore_files(repository: Path) -> list[Path]:
    """Return the files outside a working tree that decide what is ignored in it. Most of them do not exist."""
    home = Path(os.path.expanduser("~"))
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "git"
    configured = _git_output_or_empty(repository, "config", "--path", "core.excludesFile")
    return [
        *_paths_in_git_dir(repository, "info/exclude", "config"),
        repository / decode_line(configured) if configured else settings / "ignore",
        Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig"),
        settings / "config",
        *(folder / ".gitignore" for folder in repository.parents),
    ]


def _paths_in_git_dir(repository: Path, *names: str) -> list[Path]:
    output = _git_output_or_empty(repository, "rev-parse", *(word for name in names for word in ("--git-path", name)))
    paths = os.fsdecode(output).splitlines()
    return [*(repository / line for line in paths), *(repository / ".git" / name for name in names)]


def _git_output_or_empty(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Ignore errors, as git fails in a clone that has just begun. These answers only steer watching, not listing."""
    try:
        return git(repository, *arguments, stdin=stdin)
    except GitError:
        return b""
