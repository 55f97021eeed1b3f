"""The repositories inside a checkout, and the commit that each is at in a revision of the outer one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final

from msgspec import Struct

from synapses_graph.sources.discovery import is_foreign
from synapses_graph.sources.git import (
    SUBMODULE_MODE,
    GitError,
    git,
    is_repository,
    line_of,
    records,
    rev_parse,
    try_git,
)

WORKING: Final = "working"
STAGED: Final = "staged"


class Checkout(Struct, frozen=True):
    prefix: str  # Its folder, ending in `/` unless it is the root.
    revisions: tuple[str, ...]  # One for each that was asked about: a commit, the empty tree, `working` or `staged`.
    problem: str = ""  # Why it cannot be read at those.
    status: list[str] | None = None  # What `list_file_status` gave for it, so that a diff need not ask git again.


def checkouts(root: Path, *revisions: str, prefix: str = "") -> Iterator[Checkout]:
    """Yield the repository, then its submodules and the clones inside it, at any depth."""
    folder = root / prefix
    status = list_file_status(folder)
    yield Checkout(prefix, revisions, status=status)
    for path, staged_commit in _inner_repositories(folder, status).items():
        uncommitted = {WORKING: WORKING, STAGED: staged_commit}
        recorded = [uncommitted[r] if r in uncommitted else rev_parse(folder, f"{r}:./{path}") for r in revisions]
        inner = f"{prefix}{path}/"
        if not is_repository(root / inner):
            if len(set(recorded) - {WORKING}) > 1:
                yield Checkout(inner, (), "the submodule is not checked out")
            continue
        try:
            # No revision of the outer repository knows a clone, so the clone's own last commit stands in.
            default = empty_tree(root / inner) if staged_commit else head_of(root / inner)
            commits = [commit or default for commit in recorded]
            if all(c in (WORKING, default) or try_git(root / inner, "cat-file", "-e", c) == b"" for c in commits):
                yield from checkouts(root, *commits, prefix=inner)
            else:
                yield Checkout(inner, (), "the submodule lacks the commit that is recorded for it")
        except GitError as error:
            yield Checkout(inner, (), f"git cannot read it: {error.complaint}")


def head_of(folder: Path) -> str:
    """Before the first commit, everything is new."""
    return rev_parse(folder, "HEAD") or empty_tree(folder)


def empty_tree(folder: Path) -> str:
    return line_of(git(folder, "hash-object", "-t", "tree", "--stdin"))


def list_file_status(folder: Path) -> list[str]:
    """Return `TAG MODE BLOB STAGE\\tPATH` for each tracked file, and `? PATH` for each untracked one."""
    return records(git(folder, "ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard", staged=True))


def _inner_repositories(folder: Path, status: list[str]) -> dict[str, str]:
    """Return the path of each submodule with its staged commit, and of each clone with none."""
    found = {}
    for record in status:
        if record.startswith("?") and record.endswith("/"):
            found[record[2:-1]] = ""
        elif record[0] != "?" and record.startswith(SUBMODULE_MODE, 2):
            found[record.partition("\t")[2]] = record.split()[2]
    return {p: commit for p, commit in found.items() if not ((folder / p).is_symlink() or is_foreign(f"{folder / p}/"))}
