"""Detect syntax trees that are too deep or too wide to be hand-written, and would take minutes to query."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

# In 4,000 large files of real projects, the maxima were 225 levels, 130,000 children and 6,200 unparsed tokens.
MAX_TREE_DEPTH = 6_000
_MAX_SYNTAX_NODE_CHILDREN = 200_000  # A list has two children for each item, counting its comma.
_MAX_UNPARSED_RUN = 20_000
FALLBACK_QUERY_DEPTH = 300  # A tree over the limit is queried only this deep, as time is quadratic in depth.


class NotSourceError(Exception):
    """The file is skipped because it is not source code. The message gives the reason."""


def reject_if_too_wide(root: "Node") -> None:
    for _, node in _large_subtrees(root, _MAX_UNPARSED_RUN):
        if node.is_error and node.child_count > _MAX_UNPARSED_RUN:
            raise NotSourceError(f"not source in its language: over {_MAX_UNPARSED_RUN:,} tokens in a row do not parse")
        if node.child_count > _MAX_SYNTAX_NODE_CHILDREN:
            raise NotSourceError(f"data: a list of more than {_MAX_SYNTAX_NODE_CHILDREN // 2:,} items")


def why_too_deep(root: "Node") -> str | None:
    for depth, node in _large_subtrees(root, MAX_TREE_DEPTH, minus_depth=True):
        if depth > MAX_TREE_DEPTH:
            line = node.start_point[0] + 1
            return f"nested over {MAX_TREE_DEPTH:,} levels deep near line {line}; the depths are left out"
    return None


def _large_subtrees(root: "Node", size: int, *, minus_depth: bool = False) -> Iterator[tuple[int, "Node"]]:
    """Yield the depth and node wherever there are more descendants than `size`, or than `size` minus the depth."""
    pending = [(0, root)]
    while pending:
        depth, node = pending.pop()
        if node.descendant_count > size - (depth if minus_depth else 0) and depth <= MAX_TREE_DEPTH + 1:
            yield depth, node
            pending += [(depth + 1, child) for child in node.children]
