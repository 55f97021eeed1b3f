"""Find the repositories inside a checkout, and the commit that each is at in a revision of the outer one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final

from msgspec import Struct

from synapses_graph.sources import git
from synapses_graph.sources.discovery import is_virtualenv_or_worktree

WORKING: Final = "working"
STAGED: Final = "staged"


class NestedCheckout(Struct, frozen=True):
    prefix: str  # This is the repository's folder. It ends in `/`, unless it is the root.
    revisions: tuple[str, ...]  # Each is a commit, the empty tree, `working` or `staged`, in the order asked for.
    problem: str = ""  # This says why the repository cannot be read at those revisions.
    ls_files_output: list[str] | None = None  # This output of `git_ls_files_status` saves a diff from asking git again.


def nested_repositories(root: Path, *revisions: str, prefix: str = "") -> Iterator[NestedCheckout]:
    """Yield the repository, then its submodules and the clones inside it, at any depth."""
    folder = root / prefix
    status = git.git_ls_files_status(folder)
    yield NestedCheckout(prefix, revisions, ls_files_output=status)
    for path, staged_commit in _inner_repositories(folder, status).items():
        uncommitted = {WORKING: WORKING, STAGED: staged_commit}
        recorded = [uncommitted[r] if r in uncommitted else git.rev_parse(folder, f"{r}:./{path}") for r in revisions]
        inner = f"{prefix}{path}/"
        if not git.is_repository(root / inner):
            if len(set(recorded) - {WORKING}) > 1:
                yield NestedCheckout(inner, (), "the submodule is not checked out")
            continue
        try:
            # The outer repository records no commit for a clone, so the clone's own HEAD is used.
            default = git.empty_tree_id(root / inner) if staged_commit else head_or_empty_tree(root / inner)
            commits = [commit or default for commit in recorded]
            if all(c in (WORKING, default) or git.try_git(root / inner, "cat-file", "-e", c) == b"" for c in commits):
                yield from nested_repositories(root, *commits, prefix=inner)
            else:
                yield NestedCheckout(inner, (), "the submodule lacks the commit that is recorded for it")
        except git.GitError as error:
            yield NestedCheckout(inner, (), f"git cannot read it: {error.reason}")


def head_or_empty_tree(folder: Path) -> str:
    return git.rev_parse(folder, "HEAD") or git.empty_tree_id(folder)


def _inner_repositories(folder: Path, status: list[str]) -> dict[str, str]:
    """Map the path of each submodule to its staged commit, and the path of each inner clone to the empty string."""
    commits = {}
    for record in status:
        if record.startswith("?") and record.endswith("/"):
            commits[record[2:-1]] = ""
        elif record[0] != "?" and record.startswith(git.SUBMODULE_MODE, 2):
            commits[record.partition("\t")[2]] = record.split()[2]
    real = (path for path in commits if not (folder / path).is_symlink())
    return {path: commits[path] for path in real if not is_virtualenv_or_worktree(f"{folder / path}/")}
