"""How two states of a repository differ: the working tree, the staged files or any commits."""

import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Final

from msgspec import Struct

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import git, records
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import Limits
from synapses_graph.sources.text import decode

WORKING: Final = "working"
STAGED: Final = "staged"
_OTHER_NAMES = {"": WORKING, "HEAD": WORKING, "cached": STAGED, "--staged": STAGED, "--cached": STAGED}
_LISTING = ("-z", "--name-only", "--relative", "--no-renames")

CurrentText = Callable[[str], str | None]  # Of the working tree's file. One that is gone has the empty text.


class FileChange(Struct):
    """Blank lines do not count."""

    path: str
    old_text: str
    new_text: str
    added: list[int] = []  # Lines of the new text.
    removed: dict[int, int] = {}  # Each line of the old text, with the line of the new one where it was.


def changes_in(root: Path, diff: str, wanted: PathTest, current_text: CurrentText) -> list[FileChange]:
    """`diff` is `working`, `staged`, a revision to compare the working tree with, or `A..B` or `A...B`.

    The comparison is ours and not `git diff`'s, so that the numbers are those of the indexed text in any encoding.
    Only plumbing is run: `git diff` would run any filter that the repository's config names.
    """
    if git(root, "rev-parse", "--git-dir") is None:
        raise SynapsesError(f"there is no diff, as {root} is not in a git repository")
    diff = _OTHER_NAMES.get(diff.strip(), diff.strip())
    if ".." in diff:
        old, new = _range(root, diff)
        paths = _paths(wanted, git(root, "diff-tree", "-r", *_LISTING, old, new))
        after = _texts(root, new, paths)
    elif diff == STAGED:
        old = _head(root)
        paths = _paths(wanted, git(root, "diff-index", "--cached", *_LISTING, old, "--"))
        after = _texts(root, None, paths)
    else:
        old = _head(root) if diff == WORKING else _commit(root, diff)
        untracked = git(root, "ls-files", "-z", "--others", "--exclude-standard")
        paths = _paths(wanted, git(root, "diff-index", *_LISTING, old, "--"), untracked)
        after = {path: current_text(path) for path in paths}
    before = _texts(root, old, paths)
    pairs = ((path, before.get(path, ""), after.get(path, "")) for path in paths)
    changes = [_compare(path, was, now) for path, was, now in pairs if was is not None and now is not None]
    return [change for change in changes if change.added or change.removed]


def ends_elsewhere(diff: str) -> bool:
    """Whether its new side is something other than the working tree."""
    return ".." in diff or _OTHER_NAMES.get(diff.strip(), diff.strip()) == STAGED


def _head(root: Path) -> str:
    """Before the first commit, everything is new."""
    found = git(root, "rev-parse", "--verify", "--quiet", "HEAD") or git(root, "hash-object", "-t", "tree", "--stdin")
    return (found or b"").decode().strip()


def _commit(root: Path, revision: str) -> str:
    is_plain = revision.isprintable() and not revision.startswith("-")
    found = git(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") if is_plain else None
    if not found:
        raise SynapsesError(
            f"git knows no revision {quoted(revision)}: a diff is `working`, `staged`, a revision, or a range A..B"
        )
    return found.decode().strip()


def _range(root: Path, written: str) -> tuple[str, str]:
    first, dots, last = written.partition("..." if "..." in written else "..")
    old, new = _commit(root, first or "HEAD"), _commit(root, last or "HEAD")
    base = git(root, "merge-base", old, new) if dots == "..." else old.encode()
    if not base:
        raise SynapsesError(f"the two sides of {quoted(written)} have no commit in common")
    return base.decode().strip(), new


def _paths(wanted: PathTest, *listings: bytes | None) -> list[str]:
    return sorted({path for listing in listings for path in records(listing or b"") if wanted(path)})


def _texts(root: Path, revision: str | None, paths: list[str]) -> dict[str, str | None]:
    """A file that is there but cannot be indexed, as a link cannot, has None."""
    tree = GitTree(root, revision, frozenset(paths).__contains__, Limits())
    listing = tree.scan()
    found = zip(listing.files, tree.read(list(listing.files)), strict=True)
    return {path: decode(data) if isinstance(data, bytes) else None for path, data in found} | dict.fromkeys(
        listing.skipped
    )


def _compare(path: str, old_text: str, new_text: str) -> FileChange:
    change, before, after = FileChange(path, old_text, new_text), old_text.split("\n"), new_text.split("\n")
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes() if before != after else []
    for action, old_start, old_end, start, end in opcodes:
        if action != "equal":
            change.added += [number + 1 for number in range(start, end) if after[number].strip()]
            place = start + (action == "replace")
            change.removed |= {number + 1: place for number in range(old_start, old_end) if before[number].strip()}
    return change


def kept_lines(old_text: str, new_text: str) -> dict[int, int]:
    """Return where each line of the old text that is still there has gone."""
    blocks = difflib.SequenceMatcher(None, old_text.split("\n"), new_text.split("\n")).get_matching_blocks()
    return {old + step: new + step for old, new, size in blocks for step in range(1, size + 1)}
