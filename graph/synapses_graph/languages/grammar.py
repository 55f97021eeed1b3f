"""Load a language's query, find the adapter's methods for their matches, and read syntax nodes."""

import inspect
from collections.abc import Callable, Container
from functools import cache
from pathlib import Path
from typing import Any

import tree_sitter
from tree_sitter import Node

from synapses_graph.languages.parsing import load_grammar, parse

Captures = dict[str, list[Node]]
ChildSelector = str | int  # It selects a child by field name, or by position among the named children.
# These are a capture's name, the same name as it is written in a method's, and the adapter's method.
CaptureHandler = tuple[str, str, Callable[[Any, Node, Captures], None]]
_BLANKING_TABLE = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Grammar:
    def __init__(self, adapter: type, loader: str, queries: tuple[str, ...]) -> None:
        """`queries` names the query files, which are in the adapter's folder."""
        self._adapter_class = adapter
        self._loader = loader
        folder = Path(inspect.getfile(adapter)).parent
        source = "\n".join((folder / name).read_text(encoding="utf-8") for name in queries)
        self._query = tree_sitter.Query(load_grammar(loader), source)
        self.has_embedded_code = "@embedded" in source
        self.handler_by_pattern: dict[int, CaptureHandler] = {}
        self.lowerer_by_node_type: dict[str, Callable[[Any, Node], int]] = {
            name.removeprefix("lower_"): getattr(adapter, name) for name in dir(adapter) if name.startswith("lower_")
        }

    def parse(self, source: bytes, ranges: list[tree_sitter.Range] | None = None) -> tree_sitter.Tree:
        return parse(self._loader, source, ranges)

    def matches(self, root: Node, max_depth: int) -> list[tuple[int, Captures]]:
        cursor = tree_sitter.QueryCursor(self._query)
        cursor.set_max_start_depth(max_depth)
        return cursor.matches(root)

    def find_handler(self, pattern: int, captures: Captures) -> CaptureHandler:
        for capture in captures:
            suffix = capture.replace(".", "_")
            if method := getattr(self._adapter_class, "on_" + suffix, None):
                self.handler_by_pattern[pattern] = capture, suffix, method
                return capture, suffix, method
        raise LookupError(f"{self._adapter_class.__name__} has no handler for any of {sorted(captures)}")


grammar_for = cache(Grammar)


def blank_out(text: bytes | bytearray) -> bytes:
    return bytes(text).translate(_BLANKING_TABLE)


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")  # Passing `errors` by keyword is a third slower.


def subnodes(node: Node | None) -> list[Node]:
    """Return the named children, without comments."""
    children = [] if node is None else node.named_children
    for subnode in children:
        if subnode.is_extra:
            return [subnode for subnode in children if not subnode.is_extra]
    return children


def child(node: Node | None, *path: ChildSelector) -> Node | None:
    for selector in path:
        if node is None:
            break
        if isinstance(selector, str):
            node = node.child_by_field_name(selector)
        else:
            children = subnodes(node)
            node = children[selector] if -len(children) <= selector < len(children) else None
    return node


def nth_parent(node: Node | None, levels: int) -> Node | None:
    return nth_parent(node.parent, levels - 1) if node and levels else node


def unwrap(node: Node | None, wrapper_types: Container[str], inner: ChildSelector) -> Node | None:
    """Return the expression inside any number of wrappers, such as parentheses or casts."""
    while node is not None and node.type in wrapper_types:
        node = child(node, inner)
    return node


def children_of_type(node: Node | None, *types: str) -> list[Node]:
    return [subnode for subnode in (node.children if node else ()) if subnode.type in types]
