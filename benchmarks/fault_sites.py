"""List the places in a Python or JavaScript function where a small fault can be planted."""

from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_PAIRS = (("==", "!="), ("===", "!=="), ("<", ">="), (">", "<="), ("+", "-"), ("and", "or"), ("&&", "||"))
_SWAPS = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_FLIPS = {"True": "False", "False": "True", "true": "false", "false": "true"}
_FUNCTIONS = (
    "function_definition",
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
)
_OPERATIONS = ("comparison_operator", "binary_operator", "boolean_operator", "binary_expression")


class Site(NamedTuple):
    line: int
    column: int
    operator: str
    start: int
    end: int
    replacement: str

    def planted_in(self, source: bytes) -> bytes:
        return source[: self.start] + self.replacement.encode() + source[self.end :]


def find_sites(path: str, source: bytes) -> list[Site]:
    is_python = path.endswith(".py")
    parser = Parser(Language(tree_sitter_python.language() if is_python else tree_sitter_typescript.language_tsx()))
    sites, pending = [], [(parser.parse(source).root_node, False)]
    while pending:
        node, is_in_function = pending.pop()
        for operator, text in _faults(node, is_python) if is_in_function else ():
            line, column = node.start_point
            sites.append(Site(line + 1, column + 1, operator, node.start_byte, node.end_byte, text))
        body = node.child_by_field_name("body") if node.type in _FUNCTIONS else None
        pending += [(child, is_in_function or child == body) for child in node.children]
    return sorted(sites)


def _faults(node: Node, is_python: bool) -> Iterator[tuple[str, str]]:
    text, parent = (node.text or b"").decode(), node.parent
    if parent is None:
        return
    if node.type in _SWAPS and parent.type in _OPERATIONS:
        yield "swap_operator", _SWAPS[text]
    if node.type in ("true", "false"):
        yield "flip_boolean", _FLIPS[text]
    if node.type in ("integer", "number") and text.isdigit():
        yield "add_one", str(int(text) + 1)
    if parent.type == "if_statement" and node == parent.child_by_field_name("condition"):
        yield "negate_condition", f"not ({text})" if is_python else f"(!{text})"
    if parent.type == "return_statement" and node.is_named and text not in ("None", "null"):
        yield "return_nothing", "None" if is_python else "null"
    if node.type == "expression_statement" and node.children[0].type in ("call", "call_expression", "await_expression"):
        yield "drop_call", "pass" if is_python else ";"
