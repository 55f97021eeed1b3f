"""The explorer's tools that read git. A path is passed after `--` as a literal, so it is never an option or a glob."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from synapses_brain.explorer.jail import FileJail
from synapses_brain.explorer.tool import MAX_TOOL_SECONDS, ExplorerTool, ToolParameters, split_lines
from synapses_graph.context.render import markdown
from synapses_graph.errors import SynapsesError
from synapses_graph.search.lookup import is_under
from synapses_graph.sources.changes import FileChange, compute_diff
from synapses_graph.sources.git import decode_line, git, split_records, try_git
from synapses_graph.sources.redaction import mask_secrets
from synapses_graph.sources.submodules import STAGED, WORKING
from synapses_graph.text import one_line

_MAX_COMMITS = 50
_WORDS_BY_STATUS_CODE = {"M": "modified", "A": "added", "D": "deleted", "T": "changed in type"}
_GIT_LOG_KEYWORDS = "git|commit|histor|recent|who"
_GIT_DIFF_KEYWORDS = "git|diff|chang|staged|commit|review"


def git_tools(jail: FileJail) -> list[ExplorerTool]:
    def current_text(path: str) -> str | None:
        if not os.path.lexists(jail.root / path):
            return ""
        return jail.read_text(path)[1] if jail.is_readable(path) and jail.resolve(path) == path else None

    def git_diff(_max_bytes: int, staged: bool, file_path: str) -> str:
        under = jail.resolve(file_path)

        def is_wanted(path: str) -> bool:
            return is_under(path, under) and not jail.why_blocked(path)

        changes = compute_diff(jail.root, STAGED if staged else WORKING, is_wanted, current_text).changes
        return "".join(line for change in changes for line in _numbered_diff(change)) or "No change to show."

    def git_status(_max_bytes: int) -> str:
        branch = _run_git(jail.root, "branch", "--show-current").decode(errors="replace").strip() or "no branch"
        lines = [f"{_describe_git_status(state)}: {path}" for state, path in _uncommitted_files(jail)]
        return "\n".join([f"On {one_line(branch)}.", *(lines or ["Nothing has changed."])])

    def git_changed_files(_max_bytes: int, staged: bool, include_untracked: bool) -> str:
        def is_wanted(state: str) -> bool:
            return include_untracked if state == "??" else state[0] != " " or not staged

        paths = [f"./{path}" for state, path in _uncommitted_files(jail) if is_wanted(state)]
        return "\n".join(paths) or "No file has changed."

    def git_log(_max_bytes: int, count: int, file_path: str) -> str:
        path = jail.resolve(file_path) or "."
        _run_git(jail.root, "rev-parse", "--git-dir")  # This raises outside a repository.
        if try_git(jail.root, "rev-parse", "--verify", "HEAD") is None:
            return "There is no commit yet."
        options = (f"--max-count={min(max(count, 1), _MAX_COMMITS)}", "--no-show-signature", "--no-color", "-z")
        commits = split_records(_run_git(jail.root, "log", *options, "--format=%h %as %an: %s", "--", path))
        return mask_secrets("", "\n".join(map(one_line, commits))) or "No commit touches it."

    diff_parameters: ToolParameters = {"staged": False, "file_path": ""}
    changed_files_parameters = {"staged": False, "include_untracked": False}
    return [
        ExplorerTool("git_diff", "uncommitted changes", diff_parameters, git_diff, _GIT_DIFF_KEYWORDS),
        ExplorerTool("git_status", "the branch and its state", {}, git_status, "git|branch|uncommitted"),
        ExplorerTool("git_changed_files", "names of changed files", changed_files_parameters, git_changed_files),
        ExplorerTool("git_log", "recent commits", {"count": 10, "file_path": ""}, git_log, _GIT_LOG_KEYWORDS),
    ]


def _run_git(root: Path, *arguments: str) -> bytes:
    return git(root, "--literal-pathspecs", *arguments, timeout=MAX_TOOL_SECONDS)


def _uncommitted_files(jail: FileJail) -> list[tuple[str, str]]:
    """Return each changed file's status code and path. The repository's filters are disabled, or git would run them."""
    prefix = decode_line(_run_git(jail.root, "rev-parse", "--show-prefix"))
    filters = split_records(try_git(jail.root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b"")
    if any("=" in key for key in filters):
        raise SynapsesError("git's config has a filter that cannot be switched off")
    unfiltered = [word for key in filters for word in ("-c", f"{key}=")]
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    rows = split_records(_run_git(jail.root, *unfiltered, "status", *options, "--", "."))
    changed = [(row[:2], row[3:].removeprefix(prefix)) for row in rows]
    return [(state, path) for state, path in changed if not jail.why_blocked(path)]


def _describe_git_status(state: str) -> str:
    if state == "??":
        return "untracked"
    if "U" in state or state in ("AA", "DD"):
        return "in conflict"
    words = (f"{_WORDS_BY_STATUS_CODE.get(state[0])} and staged", _WORDS_BY_STATUS_CODE.get(state[1], ""))
    return ", ".join(word for word, letter in zip(words, state, strict=True) if letter != " ")


def _numbered_diff(change: FileChange) -> Iterator[str]:
    """Yield a unified diff in which the new text's lines are numbered, so that the model can cite them."""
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
