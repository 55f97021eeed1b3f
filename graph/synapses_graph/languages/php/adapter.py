"""Extract facts from PHP. The adapter is built in layers, from `names` to `testing`, and this adds the last."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, text_of
from synapses_graph.languages.php.declarations import parameter_name
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.new_syntax import rewritten
from synapses_graph.languages.php.testing import PhpTests
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.model import SymbolKind


class PhpExtractor(PhpTests):
    def without_new_syntax(self, source: bytes) -> bytes:
        return rewritten(source)

    def on_properties(self, node: Node, _: Captures) -> None:
        docblock, declared = self.docblock(node), child(node, "type")
        for element in children_of_type(node, "property_element"):
            name = self.name_node(element)
            make = partial(
                self.documented_or_declared, docblock.type_of("var", text_of(name)), declared, node.start_byte
            )
            draft = self._define_property(node, name, make)
            if default := child(element, "default_value"):
                draft.values.append(self.lazy_value(partial(self.lower, default)))
        self.use_documented_types(docblock, node.start_byte)

    def on_promoted_property(self, node: Node, _: Captures) -> None:
        name, function = parameter_name(node), self.scope
        owner = next((scope for scope in self.scopes() if scope.kind is ScopeKind.CLASS), None)
        if name is not None and owner is not None and (bindings := function.bindings.get(text_of(name))):
            self.scope = owner
            draft = self._define_property(node, name, partial(self.bound_expr, bindings[0]))
            self.adopt_decorator_uses(draft, node.start_byte)

    def _define_property(self, node: Node, name: Node, declared: LazyExpr) -> DefinitionDraft:
        """A property has its declared type, or else the type of what the class assigns to it."""
        draft = self.define_symbol(SymbolKind.VARIABLE, node, name, text_of(name).removeprefix("$"))
        self.declare(draft, text_of(name))
        draft.wrap = partial(self._property_value, self.lazy_value(declared))
        if self.scope.kind is ScopeKind.CLASS:
            self.draft_at(self.scope.owner).member_variables[text_of(name)] = draft
        return draft

    def _property_value(self, declared: NameBinding, assigned: int) -> int:
        return self.bound_expr(declared) or assigned

    def on_hook(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.FUNCTION, node)
        if child(node, "parameters"):
            self.bind_signature(node, [], None)
        else:
            declared = partial(self.instance, child(nth_parent(node, 2), "type"))
            self.scope.bind("$value", self.lazy_value(declared, is_declared=True))

    def on_constants(self, node: Node, _: Captures) -> None:
        for element in children_of_type(node, "const_element"):
            name, value = child(element, 0) or element, child(element, 1)
            draft = self.define_symbol(SymbolKind.VARIABLE, node, name)
            draft.values.append(self.lazy_value(partial(self.lower, value), is_declared=True))
            (self.declare if self.scope.kind is ScopeKind.CLASS else self.declare_in_namespace)(draft, text_of(name))

    def on_enum_case(self, node: Node, _: Captures) -> None:
        self.define_field(node, self.name_node(node), lambda: self.table.instance(self.this_type()))

    def on_define(self, call: Node, _: Captures) -> None:
        """`define('NAME', ...)` makes a global constant, whatever the namespace."""
        arguments = self.arguments(call)
        if len(arguments) > 1 and (name := string_value(arguments[0])) and name.isidentifier():
            draft = self.define_symbol(SymbolKind.VARIABLE, call, arguments[0], name)
            draft.values.append(self.lazy_value(partial(self.lower, arguments[1]), is_declared=True))
            namespace, self.packages[self.file_scope] = self.packages[self.file_scope], ""
            self.declare_in_namespace(draft, name)
            self.packages[self.file_scope] = namespace
