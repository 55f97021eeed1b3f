"""Run git on the folder we name, whatever the environment says."""

import os
import subprocess
from pathlib import Path

LINK_MODE, SUBMODULE_MODE = "120000", "160000"
# Hooks export these. Inherited, they would point git at another checkout.
_REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}
)


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", index_file: Path | None = None, timeout: float | None = None
) -> bytes | None:
    """Return git's output, or None if it failed or is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # A partial clone would fetch what it lacks. The second is for a git too old to know the first.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    if index_file:
        environment["GIT_INDEX_FILE"] = str(index_file)
    # A repository's own config can name a monitor program for git to run; we never ask for it.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        # Always given its own input: an inherited one would be the MCP client's pipe.
        done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def git_on_staged(folder: Path, *arguments: str) -> bytes | None:
    """For commands that only read. `git commit --all` stages in a file of its own, which it names to its hooks."""
    named = os.environ.get("GIT_INDEX_FILE")
    own_folder = git(folder, "rev-parse", "--absolute-git-dir") if named else None
    file = Path(named).resolve() if named and own_folder else None
    is_ours = file and own_folder and file.parent == Path(os.fsdecode(own_folder).rstrip("\r\n")).resolve()
    return git(folder, *arguments, index_file=file if is_ours else None)


def is_shallow(folder: Path) -> bool:
    return git(folder, "rev-parse", "--is-shallow-repository") == b"true\n"


def why_unreadable(folder: Path) -> str:
    """Return the end of an error about objects that git could not read."""
    is_partial = git(folder, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$")
    return ": this is a partial clone, and Synapses does not fetch what it lacks" if is_partial else ""


def records(output: bytes) -> list[str]:
    """Split the output of a command run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def common_directory(folder: Path) -> Path | None:
    """Return the git directory that all worktrees of this repository share."""
    output = git(folder, "rev-parse", "--git-common-dir")
    return (folder / os.fsdecode(output).rstrip("\r\n")).resolve() if output else None


def same_folder_in_worktrees(folder: Path) -> list[Path]:
    """Return where a folder is, or would be, in each of its repository's other worktrees."""
    inside, listed = git(folder, "rev-parse", "--show-prefix"), git(folder, "worktree", "list", "--porcelain")
    if inside is None or listed is None:
        return []
    lines, prefix = os.fsdecode(listed).split("\n"), os.fsdecode(inside).rstrip("\r\n")
    tops = [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]
    return [top / prefix for top in tops if top / prefix != folder]
