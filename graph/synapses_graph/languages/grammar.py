"""A language's parser, its query and the adapter's methods that they lead to, and ways to read a node."""

import inspect
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import tree_sitter
from tree_sitter import Node

Captures = dict[str, list[Node]]
Where = str | int  # A child, by its field or by its place among the named children.
Handler = tuple[str, Callable[[Any, Node, Captures], None]]  # With the capture that names it.
_NOT_A_NEWLINE = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


@cache
def load_language(loader: str) -> tree_sitter.Language:
    """`loader` is `package.function`."""
    package, _, function = loader.partition(".")
    return tree_sitter.Language(getattr(import_module(package), function)())


class Grammar:
    def __init__(self, adapter: type, loader: str, queries: tuple[str, ...]) -> None:
        """The queries are files beside the adapter."""
        self._adapter = adapter
        self._language = load_language(loader)
        folder = Path(inspect.getfile(adapter)).parent
        source = "\n".join((folder / name).read_text(encoding="utf-8") for name in queries)
        self._query = tree_sitter.Query(self._language, source)
        self.handlers: dict[int, Handler] = {}
        self.lowerers: dict[str, Callable[[Any, Node], int]] = {
            name.removeprefix("lower_"): getattr(adapter, name) for name in dir(adapter) if name.startswith("lower_")
        }

    def parse(self, source: bytes) -> tree_sitter.Tree:
        return tree_sitter.Parser(self._language).parse(source)

    def parse_range(self, source: bytes, span: tree_sitter.Range) -> tree_sitter.Tree:
        return tree_sitter.Parser(self._language, included_ranges=[span]).parse(source)

    def matches(self, root: Node, max_depth: int) -> list[tuple[int, Captures]]:
        cursor = tree_sitter.QueryCursor(self._query)
        cursor.set_max_start_depth(max_depth)
        return cursor.matches(root)

    def find_handler(self, pattern: int, captures: Captures) -> Handler:
        for capture in captures:
            if method := getattr(self._adapter, "on_" + capture.replace(".", "_"), None):
                self.handlers[pattern] = capture, method
                return capture, method
        raise LookupError(f"{self._adapter.__name__} has no handler for any of {sorted(captures)}")


grammar_for = cache(Grammar)


def blank(text: bytes | bytearray) -> bytes:
    return bytes(text).translate(_NOT_A_NEWLINE)


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")  # By keyword, it is a third slower.


def parts(node: Node | None) -> list[Node]:
    """Return the named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def child(node: Node | None, *path: Where) -> Node | None:
    for where in path:
        if node is None:
            break
        if isinstance(where, str):
            node = node.child_by_field_name(where)
        else:
            children = parts(node)
            node = children[where] if -len(children) <= where < len(children) else None
    return node


def children_of_type(node: Node | None, *types: str) -> list[Node]:
    return [part for part in (node.children if node else ()) if part.type in types]
