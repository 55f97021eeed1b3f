"""How two states of a repository differ: the working tree, the staged files or any commits."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import SUBMODULE_MODE, git, in_repository, line_of, records, rev_parse, try_git
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import Limits
from synapses_graph.sources.submodules import STAGED, WORKING, Checkout, checkouts, head_of, list_file_status
from synapses_graph.sources.text import decode
from synapses_graph.sources.working_tree import unmasked_text

_OTHER_NAMES = {"": WORKING, "HEAD": WORKING, "cached": STAGED, "--staged": STAGED, "--cached": STAGED}
# Asked whether a submodule is dirty, git would run `git status` in it, and so its filters.
_COMPARING = ("-z", "--raw", "--relative", "--no-renames", "--ignore-submodules=dirty")

# Of the working tree's file. One that is gone has the empty text, and one that cannot be read has none.
CurrentText = Callable[[str], str | None]


class FileChange(Struct):
    """Blank lines do not count."""

    path: str
    old_text: str
    new_text: str
    added: list[int] = []  # Lines of the new text.
    removed: dict[int, int] = {}  # Each line of the old text, with the line of the new one where it was.


class Comparison(Struct):
    changes: list[FileChange] = []
    unread: dict[str, str] = {}  # The files and submodules that may differ and could not be compared, with the reason.


class Sides(Struct, frozen=True):
    old: str  # A commit, or the empty tree.
    new: str  # A commit, `working` or `staged`.


def sides_of(root: Path, diff: str) -> Sides:
    """`diff` is `working`, `staged`, a revision to compare the working tree with, or `A..B` or `A...B`."""
    if not in_repository(root):
        raise SynapsesError(f"there is no diff, as {root} is not in a git repository")
    diff = _OTHER_NAMES.get(diff.strip(), diff.strip())
    if ".." in diff:
        return Sides(*_range(root, diff))
    return Sides(head_of(root), diff) if diff in (WORKING, STAGED) else Sides(_commit(root, diff), WORKING)


def merged_commits(root: Path, sides: Sides) -> list[str]:
    """During a merge, what the other branch brings is no more new than what was here."""
    merging = rev_parse(root, "MERGE_HEAD") if sides.new in (WORKING, STAGED) else ""
    return [merging] if merging and sides.old == head_of(root) else []


def renames_in(root: Path, sides: Sides) -> dict[str, str]:
    """Return the new path of each file that git knows to have moved, in submodules too."""
    return {
        checkout.prefix + old: checkout.prefix + new
        for checkout in checkouts(root, sides.old, sides.new)
        if not checkout.problem
        for old, new in _renames(root / checkout.prefix, Sides(*checkout.revisions)).items()
    }


def _renames(root: Path, sides: Sides) -> dict[str, str]:
    is_a_range = sides.new not in (WORKING, STAGED)
    comparing = ["diff-tree", "-r", sides.old, sides.new] if is_a_range else ["diff-index", "--cached", sides.old]
    options = ("-z", "--name-status", "--relative", "-M", "--diff-filter=R", "--")
    fields = records(git(root, *comparing, *options, staged=True))
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def changes_in(root: Path, diff: str, wanted: PathTest, current_text: CurrentText) -> Comparison:
    """The comparison is ours and not `git diff`'s, so that the numbers are those of the indexed text in any encoding.

    Only plumbing is run: `git diff` would run any filter that the repository's config names.
    """
    sides, found = sides_of(root, diff), Comparison()
    for checkout in checkouts(root, sides.old, sides.new):
        if checkout.problem:
            found.unread[checkout.prefix] = checkout.problem
        else:
            _compare_checkout(root, checkout, wanted, current_text, found)
    unread = {path: reason for path, reason in sorted(found.unread.items()) if wanted(path)}
    return Comparison(sorted(found.changes, key=lambda change: change.path), unread)


def _compare_checkout(
    root: Path, checkout: Checkout, wanted: PathTest, current_text: CurrentText, found: Comparison
) -> None:
    from synapses_graph.sources.redaction import mask_secrets  # Its patterns are slow to compile.

    (old, new), prefix = checkout.revisions, checkout.prefix
    files, lost_submodules = differing_paths(root / prefix, old, new, status=checkout.status)
    paths = sorted(filter(wanted, (prefix + path for path in files)))
    found.unread |= {f"{prefix}{path}/": "the submodule was removed or moved" for path in lost_submodules}
    before = _texts(root, prefix, old, paths, found.unread)
    after = {p: current_text(p) for p in paths} if new == WORKING else _texts(root, prefix, new, paths, found.unread)
    for path in paths:
        was, now = before.get(path, ""), after.get(path, "")
        if was is None or now is None:
            if not os.path.islink(root / path):
                found.unread.setdefault(path, "it is not indexed")
            continue
        # An edit to a secret is an edit too, so lines are compared before they are masked.
        change = compare(path, was, unmasked_text(root, path, now) if new == WORKING else now)
        if change.added or change.removed:
            change.old_text = mask_secrets(path, was)
            change.new_text = now if new == WORKING else mask_secrets(path, now)
            found.changes.append(change)


def differing_paths(folder: Path, old: str, new: str, *, status: list[str] | None = None) -> tuple[set[str], list[str]]:
    """Return the files of one repository that may differ, and the submodules that only the old side has."""
    if new == WORKING:
        comparing = ["diff-files"] if old == STAGED else ["diff-index", old]
    else:
        comparing = ["diff-index", "--cached", old] if new == STAGED else ["diff-tree", "-r", old, new]
    fields = records(git(folder, *comparing, *_COMPARING, "--", staged=True))
    modes = {path: entry[1:].split()[:2] for entry, path in zip(fields[::2], fields[1::2], strict=True)}
    files = {path for path, pair in modes.items() if SUBMODULE_MODE not in pair}
    if new == WORKING:
        listed = list_file_status(folder) if status is None else status
        # git's comparison passes over the files that it was told to assume unchanged, or to skip.
        unwatched = [entry.partition("\t")[2] for entry in listed if entry[0] in "hsS"]
        unwatched += [entry[2:] for entry in listed if entry[0] == "?" and not entry.endswith("/")]
        files.update(path for path in unwatched if os.path.isfile(folder / path) or os.path.islink(folder / path))
    return files, [path for path, (was, now) in modes.items() if was == SUBMODULE_MODE != now]


def _commit(root: Path, revision: str) -> str:
    is_plain = revision.isprintable() and not revision.startswith("-")
    found = rev_parse(root, f"{revision}^{{commit}}") if is_plain else ""
    if not found:
        raise SynapsesError(
            f"git knows no revision {quoted(revision)}: a diff is `working`, `staged`, a revision, or a range A..B"
        )
    return found


def _range(root: Path, written: str) -> tuple[str, str]:
    first, dots, last = written.partition("..." if "..." in written else "..")
    old, new = _commit(root, first or "HEAD"), _commit(root, last or "HEAD")
    base = try_git(root, "merge-base", old, new) if dots == "..." else old.encode()
    if not base:
        raise SynapsesError(f"the two sides of {quoted(written)} have no commit in common")
    return line_of(base), new


def _texts(root: Path, prefix: str, revision: str, paths: list[str], unread: dict[str, str]) -> dict[str, str | None]:
    """A file that is there but cannot be indexed, as a link cannot, has None, and its reason is added to `unread`."""
    if not paths:
        return {}
    tree = GitTree(root, None if revision == STAGED else revision, frozenset(paths).__contains__, Limits(), prefix)
    listing = tree.scan()
    found = zip(listing.files, tree.read(list(listing.files)), strict=True)
    unread |= listing.skipped
    texts = {path: decode(data) if isinstance(data, bytes) else None for path, data in found}
    return texts | dict.fromkeys(listing.skipped)


def compare(path: str, old_text: str, new_text: str) -> FileChange:
    change, before, after = FileChange(path, old_text, new_text), old_text.split("\n"), new_text.split("\n")
    old_start = start = 0
    for old_end, end, size in _common_lines(before, after):
        change.added += [number + 1 for number in range(start, end) if after[number].strip()]
        place = start + 1 if end > start else start
        change.removed |= {number + 1: place for number in range(old_start, old_end) if before[number].strip()}
        old_start, start = old_end + size, end + size
    return change


def kept_lines(old_text: str, new_text: str) -> dict[int, int]:
    """Return where each line of the old text that is still there has gone."""
    blocks = _common_lines(old_text.split("\n"), new_text.split("\n"))
    return {old + step: new + step for old, new, size in blocks for step in range(1, size + 1)}


def _common_lines(before: list[str], after: list[str]) -> list[tuple[int, int, int]]:
    """Return where each run of kept lines starts on each side, and its length. An empty one at the end comes last.

    difflib takes minutes on a long file in which every other line has changed.
    """
    from rapidfuzz.distance import Indel

    return [(block.a, block.b, block.size) for block in Indel.opcodes(before, after).as_matching_blocks()]
