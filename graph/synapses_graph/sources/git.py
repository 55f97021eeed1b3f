"""Run git on the given folder, whichever repository the environment points to.

Invariant: a repository that git refuses or cannot read is an error. If it were treated as a plain folder, it would lose
its ignore rules and get a second, empty state database.
"""

import os
import subprocess
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.text import one_line

SYMLINK_MODE, SUBMODULE_MODE = "120000", "160000"
# Git exports these to its hooks. If they were inherited, they would point git at another checkout.
_REPOSITORY_ENV_VARS = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}
)
_MAX_ERROR_CHARS = 600


class GitError(SynapsesError):
    def __init__(self, folder: Path, reason: str, exit_code: int | None = None) -> None:
        super().__init__(f"git failed in {folder}: {reason}")
        self.reason = reason
        self.exit_code = exit_code


def git(folder: Path, *arguments: str, stdin: bytes = b"", staged: bool = False, timeout: float | None = None) -> bytes:
    """Return git's output, or raise GitError. With `staged`, a call from a commit hook sees what is being committed."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_ENV_VARS}
    # Keep a partial clone from fetching missing objects. The second variable is for a git too old to know the first.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    if staged and (index_file := _commit_hook_index_file(folder)):
        environment["GIT_INDEX_FILE"] = str(index_file)
    # A repository's config can name a file monitor program for git to run, so that feature is turned off.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        # git always gets its own stdin, as an inherited one would be the MCP client's pipe.
        result = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True, timeout=timeout)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError) and error.filename == "git"
        raise GitError(folder, "git is not on PATH" if is_missing else str(error.strerror)) from None
    except subprocess.TimeoutExpired:
        raise GitError(folder, f"it took over {timeout:g} s") from None
    if result.returncode:
        reason = one_line(os.fsdecode(result.stderr).removeprefix("fatal: "), _MAX_ERROR_CHARS)
        raise GitError(folder, reason or f"exit code {result.returncode}", result.returncode)
    return result.stdout


def try_git(folder: Path, *arguments: str, stdin: bytes = b"", staged: bool = False) -> bytes | None:
    """Run a git command whose failure means "no". Return None if it fails, or if the folder is in no repository."""
    if not in_repository(folder):
        return None
    try:
        return git(folder, *arguments, stdin=stdin, staged=staged)
    except GitError as error:
        if error.exit_code != 1:  # Exit code 128 means both "no such object" and "unusable repository".
            git(folder, "rev-parse", "--git-dir")
        return None


def rev_parse(folder: Path, name: str) -> str:
    """Return the id of the object that git knows by this name, or the empty string if there is none."""
    return decode_line(try_git(folder, "rev-parse", "--verify", "--quiet", name) or b"")


def empty_tree_id(folder: Path) -> str:
    return decode_line(git(folder, "hash-object", "-t", "tree", "--stdin"))


def run_for_records(folder: Path, *arguments: str) -> list[str]:
    """Run a git command that has `-z`, and split its output. In a commit hook, it sees what is being committed."""
    return split_records(git(folder, *arguments, staged=True))


def git_ls_files_status(folder: Path) -> list[str]:
    """Return `TAG MODE BLOB STAGE\\tPATH` for each tracked file, and `? PATH` for each untracked one."""
    return run_for_records(folder, "ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard")


def in_repository(folder: Path) -> bool:
    """Return whether git would find a repository in this folder or above it. Git may still refuse to use it."""
    ceilings = set(map(Path, os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)))
    stops_at_mounts = "GIT_DISCOVERY_ACROSS_FILESYSTEM" not in os.environ
    for ancestor in (folder, *folder.parents):
        if is_repository(ancestor):
            return True
        if ancestor.parent in ceilings or (stops_at_mounts and os.path.ismount(ancestor)):
            break
    return False


def is_repository(folder: Path) -> bool:
    """Return whether the folder is the top of a checkout. Some tools leave an empty `.git`, which does not count."""
    marker = folder / ".git"
    try:
        return marker.is_file() or bool(os.listdir(marker))
    except OSError:
        return os.path.isdir(marker)


def _commit_hook_index_file(folder: Path) -> Path | None:
    """Return the temporary index that `git commit --all` names to its hooks, if it belongs to this repository."""
    variable = os.environ.get("GIT_INDEX_FILE")
    if not variable:
        return None
    file, git_dir = Path(variable).resolve(), decode_line(git(folder, "rev-parse", "--absolute-git-dir"))
    return file if file.parent == Path(git_dir).resolve() else None


def is_shallow(folder: Path) -> bool:
    return try_git(folder, "rev-parse", "--is-shallow-repository") == b"true\n"


def split_records(output: bytes) -> list[str]:
    """Split the NUL-terminated output of a git command that was run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def decode_line(output: bytes) -> str:
    return os.fsdecode(output).rstrip("\r\n")


def git_common_dir(folder: Path) -> Path | None:
    """Return the git directory that all worktrees of this repository share, or None outside a repository."""
    if not in_repository(folder):
        return None
    return (folder / decode_line(git(folder, "rev-parse", "--git-common-dir"))).resolve()


def same_folder_in_worktrees(folder: Path) -> list[Path]:
    """Return where a folder is, or would be, in each of its repository's other worktrees."""
    if not in_repository(folder):
        return []
    prefix = decode_line(git(folder, "rev-parse", "--show-prefix"))
    lines = os.fsdecode(git(folder, "worktree", "list", "--porcelain")).split("\n")
    tops = [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]
    return [top / prefix for top in tops if top / prefix != folder]
