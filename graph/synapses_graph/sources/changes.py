"""How the working tree differs from the last commit."""

import difflib
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from synapses_graph.sources.git import git, records
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.snapshot import Limits
from synapses_graph.sources.text import decode


class FileChange(Struct):
    """Blank lines do not count."""

    path: str
    old_text: str
    added: list[int] = []  # Lines of the new text.
    removed: dict[int, int] = {}  # Each line of the old text, with the line of the new one where it was.


def uncommitted_changes(root: Path, current_lines: Callable[[str], list[str] | None]) -> list[FileChange]:
    """`current_lines` gives None for a file that is of no interest, and no lines for one that is gone.

    The comparison is ours and not `git diff`'s, so that the numbers are those of the indexed text in any encoding.
    """
    # Plumbing that compares stamps only: `git diff` would run any filter that the repository's config names.
    touched = git(root, "diff-index", "-z", "--name-only", "--relative", "HEAD", "--")
    if touched is None:
        return []
    paths = sorted(set(records(touched + (git(root, "ls-files", "-z", "--others", "--exclude-standard") or b""))))
    after = {path: lines for path in paths if (lines := current_lines(path)) is not None}
    head = GitTree(root, "HEAD", after.__contains__, Limits())
    committed = list(head.scan().files)
    before = {
        path: decode(data)
        for path, data in zip(committed, head.read(committed), strict=True)
        if isinstance(data, bytes)
    }
    changes = [_compare(path, before.get(path, ""), lines) for path, lines in after.items()]
    return [change for change in changes if change.added or change.removed]


def _compare(path: str, old_text: str, after: list[str]) -> FileChange:
    change, before = FileChange(path, old_text), old_text.split("\n")
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes() if before != after else []
    for action, old_start, old_end, start, end in opcodes:
        if action != "equal":
            change.added += [number + 1 for number in range(start, end) if after[number].strip()]
            place = start + (action == "replace")
            change.removed |= {number + 1: place for number in range(old_start, old_end) if before[number].strip()}
    return change
