"""Tools that read git. A path reaches git only after `--`, and as a literal, so it is never an option or a pattern."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from synapses_brain.explorer.jail import Jail
from synapses_brain.explorer.tool import SECONDS, Tool, split_lines
from synapses_graph.context.render import markdown
from synapses_graph.errors import SynapsesError
from synapses_graph.search.lookup import is_under
from synapses_graph.sources.changes import FileChange, changes_in
from synapses_graph.sources.git import git, line_of, records, try_git
from synapses_graph.sources.redaction import mask_secrets
from synapses_graph.sources.submodules import STAGED, WORKING
from synapses_graph.text import one_line

_MAX_COMMITS = 50
_STATES = {"M": "modified", "A": "added", "D": "deleted", "T": "changed in type"}
_CHANGES = "git|diff|chang|staged|commit|review"


def git_tools(jail: Jail) -> list[Tool]:
    def current_text(path: str) -> str | None:
        if not os.path.lexists(jail.root / path):
            return ""
        return jail.read(path)[1] if jail.is_readable(path) and jail.path(path) == path else None

    def git_diff(_room: int, staged: bool, file_path: str) -> str:
        under = jail.path(file_path)

        def is_wanted(path: str) -> bool:
            return is_under(path, under) and not jail.why_closed(path)

        changes = changes_in(jail.root, STAGED if staged else WORKING, is_wanted, current_text).changes
        return "".join(line for change in changes for line in _diff(change)) or "No change to show."

    def git_status(_room: int) -> str:
        branch = _git(jail.root, "branch", "--show-current").decode(errors="replace").strip() or "no branch"
        lines = [f"{_described(state)}: {path}" for state, path in _status(jail)]
        return "\n".join([f"On {one_line(branch)}.", *(lines or ["Nothing has changed."])])

    def git_changed_files(_room: int, staged: bool, include_untracked: bool) -> str:
        def is_wanted(state: str) -> bool:
            return include_untracked if state == "??" else state[0] != " " or not staged

        return "\n".join(f"./{path}" for state, path in _status(jail) if is_wanted(state)) or "No file has changed."

    def git_log(_room: int, count: int, file_path: str) -> str:
        path = jail.path(file_path) or "."
        if _git(jail.root, "rev-parse", "--git-dir") and try_git(jail.root, "rev-parse", "--verify", "HEAD") is None:
            return "There is no commit yet."
        options = (f"--max-count={min(max(count, 1), _MAX_COMMITS)}", "--no-show-signature", "--no-color", "-z")
        commits = records(_git(jail.root, "log", *options, "--format=%h %as %an: %s", "--", path))
        return mask_secrets("", "\n".join(map(one_line, commits))) or "No commit touches it."

    changed_files_parameters = {"staged": False, "include_untracked": False}
    return [
        Tool("git_diff", "uncommitted changes", {"staged": False, "file_path": ""}, git_diff, cues=_CHANGES),
        Tool("git_status", "the branch and its state", {}, git_status, cues="git|branch|uncommitted"),
        Tool("git_changed_files", "names of changed files", changed_files_parameters, git_changed_files),
        Tool("git_log", "recent commits", {"count": 10, "file_path": ""}, git_log, cues="git|commit|histor|recent|who"),
    ]


def _git(root: Path, *arguments: str) -> bytes:
    return git(root, "--literal-pathspecs", *arguments, timeout=SECONDS)


def _status(jail: Jail) -> list[tuple[str, str]]:
    """`git status` would run the filters that the repository's config names, so each is switched off."""
    prefix = line_of(_git(jail.root, "rev-parse", "--show-prefix"))
    filters = records(try_git(jail.root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b"")
    if any("=" in key for key in filters):
        raise SynapsesError("git's config has a filter that cannot be switched off")
    unfiltered = [word for key in filters for word in ("-c", f"{key}=")]
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    rows = records(_git(jail.root, *unfiltered, "status", *options, "--", "."))
    changed = [(row[:2], row[3:].removeprefix(prefix)) for row in rows]
    return [(state, path) for state, path in changed if not jail.why_closed(path)]


def _described(state: str) -> str:
    if state == "??":
        return "untracked"
    if "U" in state or state in ("AA", "DD"):
        return "in conflict"
    words = (f"{_STATES.get(state[0])} and staged", _STATES.get(state[1], ""))
    return ", ".join(word for word, letter in zip(words, state, strict=True) if letter != " ")


def _diff(change: FileChange) -> Iterator[str]:
    """Lines of the new text have their numbers, so that they can be cited."""
    yield markdown.file_heading(change.path)
    if "\0" in change.old_text or "\0" in change.new_text:
        yield "(not shown: it is not text)\n"
        return
    old, new = split_lines(change.old_text), split_lines(change.new_text)
    number = 0
    for line in list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]:
        if hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
            yield "...\n"
        else:
            yield f"{'' if line[0] == '-' else number}\t{line[:400]}\n"
            number += line[0] != "-"
