"""PHP. The namespace and its `use` clauses determine every full name. A property is looked up as `$name`."""

import re
from functools import partial
from typing import ClassVar

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.scopes import NameBinding
from synapses_graph.model import EdgeKind, SymbolKind

_CLASS_NAME = re.compile(r"\??([\w\\]+)(?:\|null)?")
_INCLUDE = re.compile(r"""\w+[\s(]*(?:(?:__DIR__|dirname\(\s*__FILE__\s*\))\s*\.\s*['"]/|['"])([^'"$]+)['"][\s)]*""")


class _PhpNamespace(Struct):
    start_byte: int
    segments: list[str]
    imports: dict[str, list[str]] = {}


class PhpExtractor(OutlinedExtractor):
    name_node_types = frozenset({"name", "qualified_name", "variable_name"})
    member_nodes: ClassVar = {
        "member_access_expression": ("object", "name"),
        "nullsafe_member_access_expression": ("object", "name"),
        "scoped_property_access_expression": ("scope", "name"),
        "class_constant_access_expression": (0, -1),
    }
    binds_through_packages = True

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.packages[self.scope] = ""
        self._namespaces = [_PhpNamespace(0, [])]
        self._superclasses: dict[int, NameBinding] = {}

    def on_namespace(self, node: Node, _: Captures) -> None:
        name = child(node, "name")
        self._namespaces.append(_PhpNamespace(node.start_byte, text_of(name).split("\\") if name else []))
        self.packages[self.scope] = ".".join(self._namespaces[-1].segments)
        if name:
            self.claim_all(name)

    def on_import(self, clause: Node, _: Captures) -> None:
        group = clause.parent if clause.parent and clause.parent.type == "namespace_use_group" else None
        statement = group.parent if group else None
        names = [*children_of_type(statement, "namespace_name"), child(clause, 0) or clause]
        self.claim_all(statement or clause)
        path = "\\".join(map(text_of, names)).lstrip("\\").split("\\")
        alias, is_function = child(clause, "alias"), any(children_of_type(n, "function") for n in (clause, statement))
        key = (text_of(alias) if alias else path[-1]) + ("()" if is_function else "")
        self._namespaces[-1].imports[key] = path
        self.add_import(clause, self.declaring_file_expr(self.package_expr(".".join(path[:-1])), path[-1]))

    def on_include(self, node: Node, _: Captures) -> None:
        if included := _INCLUDE.fullmatch(text_of(node)):
            self.import_module(node, included[1])

    def on_superclass(self, node: Node, captures: Captures) -> None:
        self.on_base(node, captures)
        self.claim_all(node)
        owner = self.enclosing_type_draft(node)
        self._superclasses[owner.ordinal] = owner.bases[-1]

    def on_class_name(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self.set_node_value(node, partial(self.type_expr, node))
        if node.text not in (b"self", b"static", b"parent"):
            self.use(EdgeKind.REFERENCES, node)

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        self.claim_all(name)
        super().add_reference(node, receiver, name)

    def on_reference_value(self, node: Node, captures: Captures) -> None:
        if node.id in self.claimed:
            self.claim_all(node)  # The parts of `$name` and of `A\B` are names too.
        else:
            super().on_reference_value(node, captures)

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        draft = super().define_symbol(kind, node, name, text)
        if (attributes := child(node, "attributes")) and kind is not SymbolKind.VARIABLE:
            body = self.body(node)
            header = self.source[attributes.end_byte : body.start_byte if body else node.end_byte]
            draft.definition.signature = one_line(header.decode(errors="ignore"), MAX_SIGNATURE_CHARS).rstrip(";")
        return draft

    def on_definition_function(self, node: Node, captures: Captures) -> None:
        super().on_definition_function(node, captures)
        self.isolated_scopes.add(self.scope)

    def type_expr(self, node: Node | None) -> int:
        match = _CLASS_NAME.fullmatch(text_of(node)) if node else None
        if node is None or match is None:
            return UNKNOWN
        if match[1] == "parent":
            owner = self.enclosing_type()
            return self.bound_expr(self._superclasses[owner]) if owner in self._superclasses else UNKNOWN
        return self.this_type() if match[1] in ("self", "static") else self._lookup_qualified(match[1], node)

    def lookup_callee(self, receiver: Node | None, name: Node) -> int:
        if receiver is None:
            return self._lookup_qualified(f"{text_of(name)}()", name, may_be_global=True)
        return self.table.member(self.lower(receiver), f"{text_of(name)}()")

    def lookup_value(self, receiver: Node | None, name: Node) -> int:
        text = text_of(name)
        if receiver is not None:
            is_property = name.parent is not None and name.parent.type.endswith("member_access_expression")
            return self.table.member(self.lower(receiver), f"${text}" if is_property else text)
        if name.type != "variable_name":
            return self._lookup_qualified(text, name, may_be_global=True)
        local = self.find_local(name)
        return self.local_value_expr(local) if local else UNKNOWN

    def _lookup_qualified(self, text: str, node: Node, *, may_be_global: bool = False) -> int:
        namespace = next(n for n in reversed(self._namespaces) if n.start_byte <= node.start_byte)
        first, *rest = text.split("\\")
        start = {"": [], "namespace": namespace.segments}.get(first, namespace.imports.get(first))
        is_relative = start is None or not (start or rest)
        *package, name = [*namespace.segments, first, *rest] if is_relative else [*(start or ()), *rest]
        key = f"{name}()" if text.endswith("()") and not name.endswith("()") else name
        packages = [self.package_expr(".".join(package)), self.package_expr("")]
        return self.lookup_among(packages if may_be_global and start is None and not rest else packages[:1], key)
