"""Follow `global $db` and `$GLOBALS['db']` to the nearest file that assigns an object to that variable."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.facts import Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.uses import PhpUses
from synapses_graph.languages.php.values import is_class_literal
from synapses_graph.languages.scopes import NameBinding, Scope
from synapses_graph.model import SymbolKind

_GLOBALS = "<globals>"  # The variables are published in this package.


class PhpGlobals(PhpUses):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._declared_globals: set[tuple[Scope, str]] = set()
        self._has_superglobal = b"$GLOBALS[" in self.source

    def on_global(self, node: Node, _: Captures) -> None:
        for variable in children_of_type(node, "variable_name"):
            name = text_of(variable)
            self._declared_globals.add((self.scope, name))
            documented = self.docblock(node).type_of("var", name)
            make = self._documented(documented, node.start_byte) or partial(self._global_value, name)
            self.scope.bind(name, NameBinding(self.scope, node.end_byte, make, variable, is_declared=True))

    def on_assignment(self, node: Node, captures: Captures) -> None:
        super().on_assignment(node, captures)
        if not (self.scope is self.file_scope or self._declared_globals or self._has_superglobal):
            return
        left, right = child(node, "left"), child(node, "right")
        if left is None or right is None or self.language.is_template or not self._names_its_class(right):
            return
        is_global = self.scope is self.file_scope or (self.scope, text_of(left)) in self._declared_globals
        if name := text_of(left) if is_global and left.type == "variable_name" else self._superglobal_key(left):
            variable = self.define_hidden(SymbolKind.VARIABLE, name)
            variable.values.append(self.lazy_value(partial(self.lower, right)))
            self.published[package_key(_GLOBALS, name)].append(self.table.symbol(variable.ordinal))

    def _names_its_class(self, value: Node) -> bool:
        """Only one assignment is followed, so it should be one that gives an object."""
        if value.type in ("object_creation_expression", "scoped_call_expression"):
            return True
        return value.type == "member_call_expression" and any(map(is_class_literal, self.arguments(value)[:1]))

    def _superglobal_key(self, node: Node) -> str:
        is_superglobal = node.type == "subscript_expression" and node.children[0].text == b"$GLOBALS"
        key = string_value(child(node, 1)) if is_superglobal else None
        return f"${key}" if key else ""

    def _global_value(self, name: str) -> int:
        variable = self.table.member(self.table.add(Op.PACKAGE, _GLOBALS), name)
        return self.table.inferred(variable)

    def lower_subscript_expression(self, node: Node) -> int:
        name = self._superglobal_key(node) if self._has_superglobal else ""
        return self._global_value(name) if name else super().lower_subscript_expression(node)
