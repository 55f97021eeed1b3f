"""Ask the ignore rules about particular paths, and say where those rules are kept."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from synapses_graph.sources import discovery
from synapses_graph.sources.discovery import IgnoreRules, name_of, parent_of
from synapses_graph.sources.git import GitError, git, is_repository, line_of, records


def not_ignored(root: Path, paths: Iterable[str]) -> list[str]:
    """Keep the paths that discovery would take if they were untracked files, or folders if they end in `/`."""

    @cache
    def governed(folder: str) -> tuple[str | None, IgnoreRules] | None:
        """Return a folder's repository and, for want of one, its rules. None if nothing in it is taken."""
        if not folder:
            return ("", ()) if discovery.is_listed_by_git(root) else (None, discovery.rules_in(root, "", ()))
        if discovery.is_foreign(f"{root}/{folder}"):
            return None
        if is_repository(root / folder):  # As a submodule, it is taken wherever it is.
            return folder, ()
        around = governed(parent_of(folder))
        if around is None or _is_left_out(folder, around[1]):
            return None
        return around if around[0] is not None else (None, discovery.rules_in(root, folder, around[1]))

    by_repository: dict[str | None, list[str]] = defaultdict(list)
    for path in paths:
        if (around := governed(parent_of(path))) and not _is_left_out(path, around[1]):
            by_repository[around[0]].append(path)
    return [
        path
        for repository, asked in by_repository.items()
        for path in (asked if repository is None else _not_ignored_by_git(root, repository, asked))
    ]


def _is_left_out(path: str, rules: IgnoreRules) -> bool:
    return name_of(path) in discovery.TOOL_FOLDERS or discovery.is_ignored(path, rules)


def _not_ignored_by_git(root: Path, repository: str, paths: list[str]) -> list[str]:
    # With its slash, `logs/` would match `logs/*`. Without `./`, a leading colon would be taken for magic.
    named = {f"./{path[len(repository) :].removesuffix('/')}": path for path in paths}
    question = b"".join(os.fsencode(name) + b"\0" for name in named)
    # With the index, git searches it once for each path.
    arguments = ("check-ignore", "-z", "--stdin", "--no-index")
    ignored = set(records(_output(root / repository, *arguments, stdin=question)))
    return [path for name, path in named.items() if name not in ignored]


def tracking_files(repository: Path) -> list[Path]:
    """Return the files that say which files git tracks."""
    return [repository / ".git" / "HEAD", *_git_paths(repository, "index")]


def rule_files(repository: Path) -> list[Path]:
    """Return the files outside a folder that say what is ignored in it. Most do not exist."""
    home = Path(os.path.expanduser("~"))
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "git"
    named = _output(repository, "config", "--path", "core.excludesFile")
    return [
        *_git_paths(repository, "info/exclude", "config"),
        repository / line_of(named) if named else settings / "ignore",
        Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig"),
        settings / "config",
        *(folder / ".gitignore" for folder in repository.parents),
    ]


def _git_paths(repository: Path, *names: str) -> list[Path]:
    output = _output(repository, "rev-parse", *(word for name in names for word in ("--git-path", name)))
    found = os.fsdecode(output).splitlines()
    return [*(repository / line for line in found), *(repository / ".git" / name for name in names)]


def _output(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """A clone that has only just begun cannot answer. These answers only steer watching: a listing reports a fault."""
    try:
        return git(repository, *arguments, stdin=stdin)
    except GitError:
        return b""
