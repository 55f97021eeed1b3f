"""Which lines of the working tree differ from the last commit."""

import difflib
from collections.abc import Callable
from pathlib import Path

from synapses_graph.sources.git import git, records
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.snapshot import Limits
from synapses_graph.sources.text import decode


def changed_lines(root: Path, current_lines: Callable[[str], list[str] | None]) -> dict[str, list[int]]:
    """Return the added and edited lines of each file. A deletion counts for the line above it.

    The comparison is ours and not `git diff`'s, so that the numbers are those of the indexed text in any encoding.
    """
    # Plumbing that compares stamps only: `git diff` would run any filter that the repository's config names.
    touched = git(root, "diff-index", "-z", "--name-only", "--relative", "HEAD", "--")
    if touched is None:
        return {}
    untracked = git(root, "ls-files", "-z", "--others", "--exclude-standard") or b""
    after = {path: lines for path in sorted(records(touched + untracked)) if (lines := current_lines(path))}
    head = GitTree(root, "HEAD", after.__contains__, Limits())
    committed = list(head.scan().files)
    before = dict(zip(committed, head.read(committed), strict=True))
    changes = {}
    for path, lines in after.items():
        old = before.get(path)
        if numbers := _differing(decode(old).split("\n") if isinstance(old, bytes) else [], lines):
            changes[path] = numbers
    return changes


def _differing(before: list[str], after: list[str]) -> list[int]:
    if before == after:
        return []
    numbers: list[int] = []
    for action, _, _, start, end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if action == "delete":
            numbers.append(max(start, 1))
        elif action != "equal":
            numbers.extend(number + 1 for number in range(start, end) if after[number].strip())
    return numbers
