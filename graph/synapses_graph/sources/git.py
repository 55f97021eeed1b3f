"""Run git on the folder we name, whatever the environment says.

Invariant: a repository that git refuses or cannot read is an error. Taken for a plain folder, it would lose its ignore
rules and get a second, empty state.
"""

import os
import subprocess
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.text import one_line

LINK_MODE, SUBMODULE_MODE = "120000", "160000"
# Hooks export these. Inherited, they would point git at another checkout.
_REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}
)
_MAX_COMPLAINT_CHARS = 600


class GitError(SynapsesError):
    def __init__(self, folder: Path, complaint: str, exit_code: int | None = None) -> None:
        super().__init__(f"git failed in {folder}: {complaint}")
        self.complaint = complaint
        self.exit_code = exit_code


def git(folder: Path, *arguments: str, stdin: bytes = b"", staged: bool = False, timeout: float | None = None) -> bytes:
    """Return git's output, or raise its complaint. With `staged`, a commit hook sees what is being committed."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # A partial clone would fetch what it lacks. The second is for a git too old to know the first.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    if staged and (index_file := _hooks_index_file(folder)):
        environment["GIT_INDEX_FILE"] = str(index_file)
    # A repository's own config can name a monitor program for git to run; we never ask for it.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        # Always given its own input: an inherited one would be the MCP client's pipe.
        done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True, timeout=timeout)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError) and error.filename == "git"
        raise GitError(folder, "git is not on PATH" if is_missing else str(error.strerror)) from None
    except subprocess.TimeoutExpired:
        raise GitError(folder, f"it took over {timeout:g} s") from None
    if done.returncode:
        complaint = one_line(os.fsdecode(done.stderr).removeprefix("fatal: "), _MAX_COMPLAINT_CHARS)
        raise GitError(folder, complaint or f"exit code {done.returncode}", done.returncode)
    return done.stdout


def try_git(folder: Path, *arguments: str, stdin: bytes = b"", staged: bool = False) -> bytes | None:
    """For a question that git answers by failing. Return None then, and also outside a repository."""
    if not in_repository(folder):
        return None
    try:
        return git(folder, *arguments, stdin=stdin, staged=staged)
    except GitError as error:
        if error.exit_code != 1:  # git uses one other code for "no such object" and for "no repository that I trust".
            git(folder, "rev-parse", "--git-dir")
        return None


def rev_parse(folder: Path, name: str) -> str:
    """Return the id of the object that git knows by this name, or the empty string if there is none."""
    return line_of(try_git(folder, "rev-parse", "--verify", "--quiet", name) or b"")


def in_repository(folder: Path) -> bool:
    """Whether git would look for a repository in this folder or above, and find one. It may still refuse it."""
    ceilings = set(map(Path, os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)))
    for above in (folder, *folder.parents):
        if is_repository(above):
            return True
        if above.parent in ceilings or (os.path.ismount(above) and "GIT_DISCOVERY_ACROSS_FILESYSTEM" not in os.environ):
            break
    return False


def is_repository(folder: Path) -> bool:
    """Whether the folder is the top of a checkout. An empty `.git` folder, which some tools leave, makes none."""
    marker = folder / ".git"
    try:
        return marker.is_file() or bool(os.listdir(marker))
    except OSError:
        return os.path.isdir(marker)


def _hooks_index_file(folder: Path) -> Path | None:
    """`git commit --all` stages in a file of its own, which it names to its hooks."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named:
        return None
    file, own_folder = Path(named).resolve(), line_of(git(folder, "rev-parse", "--absolute-git-dir"))
    return file if file.parent == Path(own_folder).resolve() else None


def is_shallow(folder: Path) -> bool:
    return try_git(folder, "rev-parse", "--is-shallow-repository") == b"true\n"


def why_unreadable(folder: Path) -> str:
    """Return the end of an error about objects that git could not read."""
    is_partial = try_git(folder, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$")
    return ": this is a partial clone, and Synapses does not fetch what it lacks" if is_partial else ""


def records(output: bytes) -> list[str]:
    """Split the output of a command run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def line_of(output: bytes) -> str:
    return os.fsdecode(output).rstrip("\r\n")


def common_directory(folder: Path) -> Path | None:
    """Return the git directory that all worktrees of this repository share, or None outside a repository."""
    if not in_repository(folder):
        return None
    return (folder / line_of(git(folder, "rev-parse", "--git-common-dir"))).resolve()


def same_folder_in_worktrees(folder: Path) -> list[Path]:
    """Return where a folder is, or would be, in each of its repository's other worktrees."""
    if not in_repository(folder):
        return []
    prefix = line_of(git(folder, "rev-parse", "--show-prefix"))
    lines = os.fsdecode(git(folder, "worktree", "list", "--porcelain")).split("\n")
    tops = [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]
    return [top / prefix for top in tops if top / prefix != folder]
