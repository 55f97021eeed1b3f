"""Shapes of tree that no person writes, and that would take minutes to query."""

from collections.abc import Iterator

from tree_sitter import Node

# In 4,000 large files of real projects, the most were 225 levels, 130,000 children of one node and 6,200 loose tokens.
MAX_NESTING = 6_000
_MAX_CHILDREN = 200_000  # A list has two for each item, with its comma.
_MAX_LOOSE_TOKENS = 20_000
NESTING_READ_PAST_THE_LIMIT = 300  # Time grows with the square of the depth.


class NotSourceError(Exception):
    """The file is skipped, and the message says why."""


def refuse_data(root: Node) -> None:
    for _, node in _large_nodes(root, _MAX_LOOSE_TOKENS):
        if node.is_error and node.child_count > _MAX_LOOSE_TOKENS:
            raise NotSourceError(f"not source in its language: over {_MAX_LOOSE_TOKENS:,} tokens in a row do not parse")
        if node.child_count > _MAX_CHILDREN:
            raise NotSourceError(f"data: a list of more than {_MAX_CHILDREN // 2:,} items")


def why_too_deep(root: Node) -> str | None:
    for depth, node in _large_nodes(root, MAX_NESTING, less_depth=True):
        if depth > MAX_NESTING:
            return (
                f"nested over {MAX_NESTING:,} levels deep near line {node.start_point[0] + 1}; the depths are left out"
            )
    return None


def _large_nodes(root: Node, size: int, *, less_depth: bool = False) -> Iterator[tuple[int, Node]]:
    """Yield those with more descendants than `size`, or than what their depth leaves of it."""
    pending = [(0, root)]
    while pending:
        depth, node = pending.pop()
        if node.descendant_count > size - (depth if less_depth else 0) and depth <= MAX_NESTING + 1:
            yield depth, node
            pending += [(depth + 1, child) for child in node.children]
