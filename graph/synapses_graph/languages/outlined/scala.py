"""Scala. Every term is looked up as `name()`, as a `val` can implement a `def`, and an object share a class's name."""

from functools import partial
from itertools import groupby
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.outlined.overloading import OverloadingLanguageExtractor
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import SymbolKind

_APPLY_METHOD_KEY = "apply()"


class ScalaExtractor(OverloadingLanguageExtractor):
    member_nodes: ClassVar = {"field_expression": ("value", "field")}
    callee_wrappers: ClassVar = {"generic_function": "function"}
    body_node_types = ("template_body",)
    constructor_names = ("this",)
    private_means_file_only = False

    def after_first_pass(self) -> None:
        """Add each case class's constructor to its companion object, as one more overload of `apply`."""
        case_classes = [draft for node, draft in self.type_definitions if children_of_type(node, "case")]
        cases = {draft.definition.qualified_name: draft.ordinal for draft in case_classes}
        for node, draft in self.type_definitions:
            constructor = self.primary_constructors.get(cases.get(draft.definition.qualified_name, 0))
            has_apply = draft.scope is not None and _APPLY_METHOD_KEY in draft.scope.bindings
            if constructor and node.type == "object_definition" and has_apply:
                self.bind_name(_APPLY_METHOD_KEY, partial(self.table.symbol, constructor.ordinal), scope=draft.scope)
        super().after_first_pass()

    def variable_key(self, name: str) -> str:
        return f"{name}()"

    def on_package(self, node: Node, captures: Captures) -> None:
        name, outer = captures["name"][0], self.packages.get(self.scope, "")
        self.claim_all(name)
        if body := self.body(node):
            self.enter(ScopeKind.BLOCK, body)
        self.enter_package(package := f"{outer}.{text_of(name)}".lstrip("."))
        self.scope.search_path.insert(0, self.scope.search_path.pop())  # A later `package` clause is the inner one.
        self.publish_package_path(package)

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        for is_comma, tokens in groupby(node.children[1:], lambda token: token.type == ","):
            clause = [token for token in tokens if token.is_named and not token.is_extra]
            if is_comma or len(clause) < 2:
                continue
            *qualifiers, last = clause
            path = [text_of(qualifier) for qualifier in qualifiers if qualifier.text != b"_root_"]
            for selector in subnodes(last) if last.type == "namespace_selectors" else [last]:
                name, alias = text_of(child(selector, "name") or selector), child(selector, "alias")
                name = "*" if selector.type == "namespace_wildcard" else name
                self._import_selector(node, qualifiers[0], [*path, name], text_of(alias) if alias else "")

    def _import_selector(self, node: Node, first: Node, path: list[str], alias: str) -> None:
        """An import path begins at an object or variable in scope, or else in one of the enclosing packages."""
        if path[0][:1].isupper() or self.find_local(first):
            self.bind_import(node, partial(self.lookup_value, None, first), path[1:] or path, alias)
        else:
            enclosing = self.enclosing_packages()
            packages, names = list(map(self.package_expr, enclosing)), enclosing[0].split(".")
            packages += [self.package_expr(".".join(names[:count])) for count in range(len(names) - 1, 0, -1)]
            absolute = self.table.member(self.package_expr(""), path[0])
            root = self.table.first(absolute, self.lookup_among(packages, path[0]))
            self.bind_import(node, lambda: root, path[1:] or path, alias)

    def import_path_member(self, container: int, name: str) -> int:
        return self.member_by_keys(container, f"{name}()", name)

    def on_object(self, node: Node, captures: Captures) -> None:
        name = captures["name"][0]
        self.define_and_enter_type(SymbolKind.CLASS, node, name, f"{text_of(name)}()")

    def on_constructor_delegation(self, call: Node, captures: Captures) -> None:
        self.add_call(call, self.claim(captures["keyword"][0]), self.this_type, self.arguments(call))

    def describe_parameter(self, node: Node, captures: Captures) -> DeclaredParameter | None:
        """Only the first parameter list chooses an overload, and not if it is implicit."""
        group = node.parent
        if group is None or group.parent is None or group.parent.type == "extension_definition":
            return None
        is_first = children_of_type(group.parent, group.type)[0] == group
        is_implicit = children_of_type(group, "implicit", "using")
        return super().describe_parameter(node, captures) if is_first and not is_implicit else None

    def arguments(self, call: Node) -> list[Node]:
        node = child(call, "arguments") or child(call, "right")
        if node is None:
            return []
        return subnodes(node) if node.type in ("arguments", "tuple_expression") else [node]

    def lookup_value(self, receiver: Node | None, name: Node) -> int:
        return super().lookup_callee(receiver, name)

    def lookup_callee(self, receiver: Node | None, name: Node) -> int:
        term, text = self.lookup_value(receiver, name), text_of(name)
        if not text[:1].isupper() or self.table.is_unknown(term):
            return term
        # `Foo(1)` calls the `apply` of the object `Foo`, or else constructs the class `Foo`.
        constructed = self.table.first(self.lookup_by_keys(receiver, name, text), term)
        return self.with_fallback_call_name(text, self.lookup_among([term], _APPLY_METHOD_KEY, constructed))

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        """A bare name may call a method. If it turns out to be a variable, the linker makes the edge a reference."""
        if text_of(name)[:1].isupper() or (receiver is None and self.find_local(name)):
            super().add_reference(node, receiver, name)
        else:
            term = partial(self.lookup_value, receiver, name)
            self.set_node_value(node, lambda: self.table.first(self.invoked(term(), []), term()))
            self.add_call(node, name, term, [])
