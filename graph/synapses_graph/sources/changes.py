"""Compute the diff between two states of a repository: the working tree, the staged files or any commits."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources import git, submodules
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.notebooks import is_notebook, without_markers
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.submodules import STAGED, WORKING, NestedCheckout
from synapses_graph.sources.text import decode_source
from synapses_graph.sources.working_tree import unmasked_text

_DIFF_SIDE_ALIASES = {"": WORKING, "HEAD": WORKING, "cached": STAGED, "--staged": STAGED, "--cached": STAGED}
# To tell whether a submodule is dirty, git would run `git status` in it, and with that the submodule's filters.
_RAW_DIFF_OPTIONS = ("-z", "--raw", "--relative", "--no-renames", "--ignore-submodules=dirty")

# This returns the text of a file in the working tree: the empty string if it is gone, and None if it is unreadable.
WorkingTextReader = Callable[[str], str | None]


class FileChange(Struct):
    """The lines that were added to one file and removed from it. Blank lines are left out."""

    path: str
    old_text: str
    new_text: str
    added_lines: list[int] = []  # These are line numbers in the new text.
    removed_lines: dict[int, int] = {}  # This maps each old line number to where it would be in the new text.


class DiffResult(Struct):
    changes: list[FileChange] = []
    unread: dict[str, str] = {}  # This maps each file or submodule that could not be compared to the reason.


class DiffSides(Struct, frozen=True):
    old: str  # This is a commit or the empty tree.
    new: str  # This is a commit, `working` or `staged`.


def resolve_diff_sides(root: Path, diff: str) -> DiffSides:
    """Resolve `diff`, which is `working`, `staged`, a revision to compare the working tree with, `A..B` or `A...B`."""
    if not git.in_repository(root):
        raise SynapsesError(f"there is no diff, as {root} is not in a git repository")
    diff = _DIFF_SIDE_ALIASES.get(diff.strip(), diff.strip())
    if diff in (WORKING, STAGED):
        return DiffSides(submodules.head_or_empty_tree(root), diff)
    if ".." not in diff:
        return DiffSides(_resolve_commit(root, diff), WORKING)
    first, dots, last = diff.partition("..." if "..." in diff else "..")
    old, new = _resolve_commit(root, first or "HEAD"), _resolve_commit(root, last or "HEAD")
    base = git.try_git(root, "merge-base", old, new) if dots == "..." else old.encode()
    if not base:
        raise SynapsesError(f"the two sides of {quoted(diff)} have no commit in common")
    return DiffSides(git.decode_line(base), new)


def pending_merge_heads(root: Path, sides: DiffSides) -> list[str]:
    """Return the other parent of an unfinished merge. What that commit brings does not count as new."""
    merge_head = git.rev_parse(root, "MERGE_HEAD") if sides.new in (WORKING, STAGED) else ""
    return [merge_head] if merge_head and sides.old == submodules.head_or_empty_tree(root) else []


def renames_in(root: Path, sides: DiffSides) -> dict[str, str]:
    """Return the new path of each file that git knows to have moved, in submodules too."""
    renames, options = dict[str, str](), ("-z", "--name-status", "--relative", "-M", "--diff-filter=R", "--")
    for checkout in submodules.nested_repositories(root, sides.old, sides.new):
        if not checkout.problem:
            (old, new), prefix = checkout.revisions, checkout.prefix
            command = ["diff-index", "--cached", old] if new in (WORKING, STAGED) else ["diff-tree", "-r", old, new]
            paths = [prefix + field for field in git.run_for_records(root / prefix, *command, *options)]
            renames.update(zip(paths[1::3], paths[2::3], strict=True))  # Each rename begins with its status.
    return renames


def compute_diff(root: Path, diff: str, is_wanted: PathPredicate, current_text: WorkingTextReader) -> DiffResult:
    """Compare the texts without `git diff`, so that line numbers match the indexed text in any encoding.

    Only git's plumbing commands are run, as `git diff` would run any filter that the repository's config names.
    """
    sides, result = resolve_diff_sides(root, diff), DiffResult()
    for checkout in submodules.nested_repositories(root, sides.old, sides.new):
        if checkout.problem:
            result.unread[checkout.prefix] = checkout.problem
        else:
            _diff_checkout(root, checkout, is_wanted, current_text, result)
    unread = {path: reason for path, reason in sorted(result.unread.items()) if is_wanted(path)}
    return DiffResult(sorted(result.changes, key=lambda change: change.path), unread)


def _diff_checkout(
    root: Path, checkout: NestedCheckout, is_wanted: PathPredicate, current_text: WorkingTextReader, diff: DiffResult
) -> None:
    from synapses_graph.sources.redaction import mask_secrets  # Importing it compiles many patterns.

    (old, new), prefix = checkout.revisions, checkout.prefix
    files, lost_submodules = differing_paths(root / prefix, old, new, status=checkout.ls_files_output)
    paths = sorted(filter(is_wanted, (prefix + path for path in files)))
    diff.unread |= {f"{prefix}{path}/": "the submodule was removed or moved" for path in lost_submodules}
    before = _read_texts(root, prefix, old, paths, diff)
    after = {p: current_text(p) for p in paths} if new == WORKING else _read_texts(root, prefix, new, paths, diff)
    for path in paths:
        old_text, new_text = before.get(path, ""), after.get(path, "")
        if old_text is None or new_text is None:
            if not os.path.islink(root / path):
                diff.unread.setdefault(path, "it is not indexed")
            continue
        # An edit to a secret is an edit too, so lines are compared before they are masked.
        change = compare_texts(path, old_text, unmasked_text(root, path, new_text) if new == WORKING else new_text)
        if change.added_lines or change.removed_lines:
            change.old_text = mask_secrets(path, old_text)
            change.new_text = new_text if new == WORKING else mask_secrets(path, new_text)
            diff.changes.append(change)


def differing_paths(folder: Path, old: str, new: str, *, status: list[str] | None = None) -> tuple[set[str], list[str]]:
    """Return the files of one repository that may differ, and the submodules that only the old side has."""
    if new == WORKING:
        command = ["diff-files"] if old == STAGED else ["diff-index", old]
    else:
        command = ["diff-index", "--cached", old] if new == STAGED else ["diff-tree", "-r", old, new]
    fields = git.run_for_records(folder, *command, *_RAW_DIFF_OPTIONS, "--")
    modes = {path: entry[1:].split()[:2] for entry, path in zip(fields[::2], fields[1::2], strict=True)}
    files = {path for path, pair in modes.items() if git.SUBMODULE_MODE not in pair}
    if new == WORKING:
        entries = git.git_ls_files_status(folder) if status is None else status
        # git's diff leaves out untracked files, and those marked assume-unchanged or skip-worktree.
        unchecked = [entry.partition("\t")[2] for entry in entries if entry[0] in "hsS"]
        unchecked += [entry[2:] for entry in entries if entry[0] == "?" and not entry.endswith("/")]
        files.update(path for path in unchecked if os.path.isfile(folder / path) or os.path.islink(folder / path))
    return files, [path for path, (before, after) in modes.items() if before == git.SUBMODULE_MODE != after]


def _resolve_commit(root: Path, revision: str) -> str:
    is_safe = revision.isprintable() and not revision.startswith("-")
    commit = git.rev_parse(root, f"{revision}^{{commit}}") if is_safe else ""
    if not commit:
        usage = "a diff is `working`, `staged`, a revision, or a range A..B"
        raise SynapsesError(f"git knows no revision {quoted(revision)}: {usage}")
    return commit


def _read_texts(root: Path, prefix: str, revision: str, paths: list[str], diff: DiffResult) -> dict[str, str | None]:
    """Return each file's text. One that cannot be indexed, such as a link, gets None and an entry in `diff.unread`."""
    if not paths:
        return {}
    tree = GitTree(root, None if revision == STAGED else revision, frozenset(paths).__contains__, FileLimits(), prefix)
    listing = tree.scan()
    contents = zip(listing.files, tree.read(list(listing.files)), strict=True)
    diff.unread |= listing.skipped
    texts = {path: decode_source(path, data) if isinstance(data, bytes) else None for path, data in contents}
    return texts | dict.fromkeys(listing.skipped)


def compare_texts(path: str, old_text: str, new_text: str) -> FileChange:
    change, before, after = FileChange(path, old_text, new_text), old_text.split("\n"), new_text.split("\n")
    if is_notebook(path):
        before, after = without_markers(before), without_markers(after)
    old_start = start = 0
    for old_end, end, size in _matching_blocks(before, after):
        change.added_lines += [number + 1 for number in range(start, end) if after[number].strip()]
        new_line = start + 1 if end > start else start
        change.removed_lines |= {number + 1: new_line for number in range(old_start, old_end) if before[number].strip()}
        old_start, start = old_end + size, end + size
    return change


def map_unchanged_lines(old_text: str, new_text: str) -> dict[int, int]:
    """Map the number of each unchanged line in the old text to its number in the new text."""
    blocks = _matching_blocks(old_text.split("\n"), new_text.split("\n"))
    return {old + step: new + step for old, new, size in blocks for step in range(1, size + 1)}


def _matching_blocks(before: list[str], after: list[str]) -> list[tuple[int, int, int]]:
    """Return the old start, the new start and the length of each run of equal lines. The last run is an empty one.

    difflib is not used, as it takes minutes on a long file in which every other line has changed.
    """
    from rapidfuzz.distance import Indel

    return [(block.a, block.b, block.size) for block in Indel.opcodes(before, after).as_matching_blocks()]
