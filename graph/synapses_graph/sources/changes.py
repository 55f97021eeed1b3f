"""How two states of a repository differ: the working tree, the staged files or any commits."""

import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Final

from msgspec import Struct

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import git, git_on_staged, records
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


class Sides(Struct, frozen=True):
    old: str  # A commit, or the empty tree.
    new: str  # A commit, `working` or `staged`.


def sides_of(root: Path, diff: str) -> Sides:
    """`diff` is `working`, `staged`, a revision to compare the working tree with, or `A..B` or `A...B`."""
    if git(root, "rev-parse", "--git-dir") is None:
        raise SynapsesError(f"there is no diff, as {root} is not in a git repository")
    diff = _OTHER_NAMES.get(diff.strip(), diff.strip())
    if ".." in diff:
        return Sides(*_range(root, diff))
    return Sides(_head(root), diff) if diff in (WORKING, STAGED) else Sides(_commit(root, diff), WORKING)


def merged_commits(root: Path, sides: Sides) -> list[str]:
    """During a merge, what the other branch brings is no more new than what was here."""
    merging = git(root, "rev-parse", "--verify", "--quiet", "MERGE_HEAD") if sides.new in (WORKING, STAGED) else None
    return [merging.decode().strip()] if merging and sides.old == _head(root) else []


def renames_in(root: Path, sides: Sides) -> dict[str, str]:
    """Return the new path of each file that git knows to have moved."""
    is_a_range = sides.new not in (WORKING, STAGED)
    comparing = ["diff-tree", "-r", sides.old, sides.new] if is_a_range else ["diff-index", "--cached", sides.old]
    output = git_on_staged(root, *comparing, "-z", "--name-status", "--relative", "-M", "--diff-filter=R", "--")
    fields = records(output or b"")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def changes_in(root: Path, diff: str, wanted: PathTest, current_text: CurrentText) -> list[FileChange]:
    """The comparison is ours and not `git diff`'s, so that the numbers are those of the indexed text in any encoding.

    Only plumbing is run: `git diff` would run any filter that the repository's config names.
    """
    sides = sides_of(root, diff)
    old = sides.old
    if sides.new == WORKING:
        untracked = git(root, "ls-files", "-z", "--others", "--exclude-standard")
        paths = _paths(wanted, git(root, "diff-index", *_LISTING, old, "--"), untracked)
        after = {path: current_text(path) for path in paths}
    elif sides.new == STAGED:
        paths = _paths(wanted, git_on_staged(root, "diff-index", "--cached", *_LISTING, old, "--"))
        after = _texts(root, None, paths)
    else:
        paths = _paths(wanted, git(root, "diff-tree", "-r", *_LISTING, old, sides.new))
        after = _texts(root, sides.new, paths)
    before = _texts(root, old, paths)
    pairs = ((path, before.get(path, ""), after.get(path, "")) for path in paths)
    changes = [compare(path, was, now) for path, was, now in pairs if was is not None and now is not None]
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


def compare(path: str, old_text: str, new_text: str) -> FileChange:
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
