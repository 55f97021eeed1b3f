"""Find what an item's attributes name. A path is a use as it stands, and a string only if a framework says so."""

import re
from functools import partial, reduce

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.rust import ATTRIBUTE_STRING
from synapses_graph.languages.rust.implicit_calls import PLACEHOLDER, RustImplicitCalls
from synapses_graph.languages.rust.tokens import Tokens, is_value, split_at_commas, string_content
from synapses_graph.model import EdgeKind

_NAMES_NOTHING = re.compile(
    rb"#\[(?:cfg|derive|doc|allow|warn|deny|forbid|expect|repr|inline|deprecated|must_use|path|unsafe|link\w*|\w*stable"
    rb"|cfg_attr\(docsrs|macro_use|should_panic|target_feature)\b|#\[[\w:]+\]"
).match
_LISTS_OF_FUNCTIONS = frozenset({b"custom", b"paths", b"case", b"values", b"test_case"})
_PATH = re.compile(r"(?:\w+::)*[A-Za-z_]\w*").fullmatch
_TAKES_FIXTURES = re.compile(rb"#\[(?:rstest::)?(?:rstest|fixture)\b").match
_MAX_NESTING = 4


def _names_an_item(tokens: Tokens, start: int, end: int) -> bool:
    """A lower-case word on its own is an option, such as `skip` or `long`, unless it is given as a value."""
    if not is_value(tokens, start, end):
        return False
    if tokens[start - 1].type == "=" or text_of(tokens[start])[:1].isupper() or tokens[start + 1].type in (".", "::"):
        return True
    key = (tokens[start].parent or tokens[start]).prev_sibling
    return key is not None and key.text in _LISTS_OF_FUNCTIONS


class RustAttributes(RustImplicitCalls):
    def record_attributes(self, item: Node, field_prefix: str = ".") -> None:
        """Call this in the item's own scope. The fields that a message may name start with `field_prefix`."""
        for node in self.comments.attributes(item):
            if _TAKES_FIXTURES(self.source, node.start_byte):
                self._use_fixtures(item, node)
            name, tree = child(node, 0, 0), child(node, 0, "arguments")
            if name is None or tree is None or _NAMES_NOTHING(self.source, node.start_byte):
                continue
            self.use_chains(tree, _names_an_item)
            self._record_strings(text_of(name).rpartition(":")[2], tree, field_prefix)

    def _record_strings(self, keys: str, tree: Node, field_prefix: str) -> None:
        for first, *rest in split_at_commas(tree):
            if not rest and keys in ("error", "display"):  # The message of a derived `Display` has the item's fields.
                for name in filter(None, (found[1] for found in PLACEHOLDER.finditer(string_content(first)))):
                    self.use(EdgeKind.REFERENCES, first, partial(self._own_field, field_prefix + name))
            elif len(rest) == 1 and rest[0].type == "token_tree" and keys.count(".") < _MAX_NESTING:
                inner = text_of(first) if keys == "cfg_attr" else f"{keys}.{text_of(first)}"
                self._record_strings(inner, rest[0], field_prefix)
            elif len(rest) == 2 and _PATH(path := string_content(rest[1])):
                text, subjects = f"{keys}.{text_of(first)}={path}", (partial(self.path_expr, path), self.this)
                self.add_written_name(rest[1], text, ATTRIBUTE_STRING, *subjects)

    def _own_field(self, key: str) -> int:
        return self.table.member(self.this(), key)

    def path_expr(self, path: str) -> int:
        first, *rest = path.split("::")
        if not rest:
            return self.lookup(first)
        start = self.enclosing_module_expr() if first == "self" else self.path_start_expr(first)
        return reduce(self.table.member, rest, self.lower_crate() if first == "crate" else start)

    def _use_fixtures(self, function: Node, attribute: Node) -> None:
        """rstest calls the function that a parameter is named after, unless an attribute gives it a value."""
        outer, marks = self.scope.parent or self.scope, dict[str, Node | None]()
        has_old_cases = b"case" in (attribute.text or b"")
        for node in subnodes(child(function, "parameters")):
            if node.type == "attribute_item":
                marks[text_of(child(node, 0, 0) or node)] = tree = child(node, 0, "arguments")
                if tree is not None:
                    self.use_chains(tree, _names_an_item)
                continue
            name, renamed = child(node, "pattern"), marks.get("from")
            is_fixture = marks.keys() <= {"from", "with", "future"}
            if name is not None and is_fixture and not has_old_cases:
                path = text_of(renamed)[1:-1] if renamed else text_of(name).removeprefix("_")
                self.use(EdgeKind.CALLS, renamed or name, partial(self.within, outer, partial(self.path_expr, path)))
            marks = {}
