"""Define the fields of object types and of constructors, and find the keys, patterns and strings that name a field."""

import re
from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, Scope, ScopeKind
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.narrowing import TypeScriptNarrowing
from synapses_graph.languages.typescript.values import unquote
from synapses_graph.model import EdgeKind, SymbolKind

# An object type within only these is a part of the alias or field that is being declared.
_PART_OF_A_TYPE = frozenset(
    {"union_type", "intersection_type", "parenthesized_type", "array_type", "readonly_type"}
    | {"generic_type", "type_arguments", "type_annotation", "index_signature", "object_type"}
)
_DECLARES_A_TYPE = frozenset({"type_alias_declaration", "property_signature", "public_field_definition"})
_PICKS_KEYS = re.compile("Pick|Omit|Optional|Require|Partial|Except")  # Projects define their own, such as `PartialBy`.
_LITERAL_RESULT = re.compile(rb"(?:=> \(|return |\? )\{")
_MAX_KEYS = 200  # A larger literal is a table of data.

_Place = tuple[Node, Scope, int]  # The fields are a node, its scope and the ordinal of the symbol around it.
_MemberUse = tuple[int, str, LazyExpr, Scope, int]  # These are a line, a name, what has it, a scope and an ordinal.


class TypeScriptFields(TypeScriptNarrowing):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._literals: list[_Place] = []
        self._member_uses: list[_MemberUse] = []
        self._untyped_literals: dict[str, list[tuple[Scope, int]]] = {}  # Each variable's scope and declarator.
        self._followed_names: set[bytes] = set()  # These variables hold a literal, or are named after a field.
        self._shorthand_uses: list[_Place] = []

    # These handlers define fields.

    def on_object(self, node: Node, captures: Captures) -> None:
        if node.type == "object":
            self._literals.append((node, self.scope, self.owner.ordinal))
        elif self._is_part_of_declaration(node):
            self.open_fields(node, self.owner)
            return
        super().on_object(node, captures)

    def _is_part_of_declaration(self, node: Node) -> bool:
        if self.owner.definition.kind not in (SymbolKind.TYPE, SymbolKind.VARIABLE):
            return False
        parent = node.parent
        while parent is not None and parent.type in _PART_OF_A_TYPE:
            parent = parent.parent
        if parent is None or parent.type not in _DECLARES_A_TYPE:
            return False
        return self.name_node(parent).start_byte == self.name_start_bytes.get(self.owner.ordinal)

    def open_fields(self, node: Node, owner: DefinitionDraft) -> DefinitionDraft:
        """Make the properties of an object or an object type symbols, which are named as members of `owner`."""
        draft = self.drafts_by_node[node.id] = self.define_hidden(SymbolKind.CLASS, "")
        draft.definition.qualified_name, draft.definition.parent = owner.definition.qualified_name, owner.ordinal
        self.add_properties(draft, node)
        self.open_type(draft, node)
        self.objects_with_fields.add(node.id)
        return draft

    def on_field_of_type(self, node: Node, captures: Captures) -> None:
        if node.parent is not None and node.parent.id in self.objects_with_fields:
            self.on_field(node, captures)

    def on_field(self, node: Node, captures: Captures) -> None:
        if node.type != "pair":
            self._use_inherited_field(self.name_node(node), self.scope, len(self.drafts))
        super().on_field(node, captures)

    def _use_inherited_field(self, name: Node, scope: Scope, ordinal: int) -> None:
        """A field that implements or redeclares another has to keep its name."""
        for base in self.draft_at(scope.owner).bases if scope.kind is ScopeKind.CLASS else ():
            instance = partial(lambda binding: self.table.instance(self.bound_expr(binding)), base)
            self._member_uses.append((name.start_point[0] + 1, unquote(name), instance, scope, ordinal))

    def on_parameter_property(self, node: Node, _: Captures) -> None:
        name, inner = child(node, "pattern"), self.scope
        if name is None or name.type != "identifier" or not self.owner.definition.is_constructor:
            return
        is_defined = self.name_start_bytes.get(len(self.drafts) - 1) == name.start_byte  # Each modifier is a match.
        if inner.parent is not None and inner.parent.kind is ScopeKind.CLASS and not is_defined:
            value = self.lazy_value(self.typed_or(child(node, "type"), child(node, "value")), is_declared=True)
            self.scope = inner.parent
            self._use_inherited_field(name, self.scope, len(self.drafts))
            draft = self.define_symbol(SymbolKind.VARIABLE, node, name)
            self._open_drafts.pop()  # The parameter's type and decorators are still uses of the constructor.
            draft.values.append(value)
            self.declare(draft)

    def on_enum(self, node: Node, captures: Captures) -> None:
        super().on_enum(node, captures)
        inner = self.scope
        self.scope = inner.parent or inner
        for member in subnodes(self.body(node))[:_MAX_KEYS]:
            name = child(member, "name") or member
            self.declare(self.define_symbol(SymbolKind.VARIABLE, member, name, unquote(name)))
            self._open_drafts.pop()

    # These handlers find the uses of fields.

    def on_jsx_element(self, tag: Node, captures: Captures) -> None:
        super().on_jsx_element(tag, captures)
        if tag.named_child_count > 1:
            self._literals.append((tag, self.scope, self.owner.ordinal))

    def on_variable(self, node: Node, captures: Captures) -> None:
        scope, value = self.scope, strip_casts(child(node, "value"))
        if value is not None and self._makes_literal(value) and not self._has_declared_type(node):
            self._untyped_literals.setdefault(text_of(self.name_node(node)), []).append((scope, node.id))
            self._followed_names.add(self.name_node(node).text or b"")
        super().on_variable(node, captures)

    def _makes_literal(self, value: Node) -> bool:
        if value.type in ("call_expression", "ternary_expression"):
            return bool(_LITERAL_RESULT.search(self.source, value.start_byte, value.end_byte))
        return value.type in ("object", "array")

    def on_reference_value(self, node: Node, captures: Captures) -> None:
        is_claimed = node.id in self.claimed
        if self._followed_names and self.source[node.start_byte : node.end_byte] in self._followed_names:
            if node.type != "type_identifier":
                self._shorthand_uses.append((node, self.scope, self.owner.ordinal))
            for declarator in () if is_claimed else self.untyped_variables(node):
                self.literal_uses.setdefault(declarator, []).append((node, self.scope))
        if not is_claimed:
            super().on_reference_value(node, captures)

    def untyped_variables(self, name: Node | None) -> list[int]:
        declarators = self._untyped_literals.get(unquote(name), ())
        scope = self.find_binding_scope(unquote(name)) if declarators else None
        return [declarator for outer, declarator in declarators if outer is scope]

    def bind_pattern(
        self, pattern: Node, make: LazyExpr, start: int = -1, scope: Scope | None = None, is_declared: bool = True
    ) -> None:
        super().bind_pattern(pattern, make, start, scope, is_declared)
        if pattern.type != "identifier":
            self.use_pattern(pattern, make)

    def use_pattern(self, pattern: Node, make: LazyExpr) -> None:
        keys: list[tuple[Node, LazyExpr]] = []
        self.destructure(pattern, make, keys=keys)
        for key, container in keys:
            self.use_member(key, container)
        self._followed_names.update(key.text or b"" for key, _ in keys if key.type.startswith("shorthand"))

    def use_member(self, name: Node, container: LazyExpr) -> None:
        """Record that a name or a string stands for a member of a value."""
        self.use_member_at(name.start_point[0] + 1, unquote(name), container)

    def use_member_at(self, line: int, name: str, container: LazyExpr) -> None:
        self._member_uses.append((line, name, container, self.scope, self.owner.ordinal))

    def on_key_in_brackets(self, key: Node, captures: Captures) -> None:
        self.use_member(key, partial(self.lower, captures["subject"][0]))

    def on_key_of_type(self, key: Node, captures: Captures) -> None:
        self._use_type_keys(key, captures["subject"][0])

    def on_picked_keys(self, keys: Node, captures: Captures) -> None:
        if _PICKS_KEYS.search(self.source_text(captures["generic"][0])):
            self._use_type_keys(keys, captures["subject"][0])

    def _use_type_keys(self, keys: Node, subject: Node) -> None:
        pending = [keys]
        for node in pending:
            if node.type == "string":
                self.use_member(node, partial(self.instance, subject))
            elif node.type in ("union_type", "literal_type"):
                pending += node.named_children

    def after_first_pass(self) -> None:
        super().after_first_pass()
        for node, scope, owner in self._literals:
            self.scope = scope
            if node.type == "object":
                expected = self.expected_value(node) if 0 < node.named_child_count <= _MAX_KEYS else UNKNOWN
            else:
                expected = self.props_of(node)
            if not self.table.is_unknown(expected):
                self._add_key_sites(_keys_of(node), self.keys_container(node, expected), owner)
        for line, name, container, scope, owner in self._member_uses:
            self.scope = scope
            if row := self.table.add_if_known(Op.VALUE_OF, container()):
                self._sites.append((EdgeKind.REFERENCES, owner, line, self.table.member(row, name)))
        for node, scope, owner in self._shorthand_uses:
            self.scope = scope
            self._add_shorthand_site(node, owner)
        self.scope = self.file_scope

    def _add_key_sites(self, keys: Iterable[Node], container: int, owner: int) -> None:
        if row := self.table.value_of(container) if not self.table.is_unknown(container) else UNKNOWN:
            for key in keys:
                member = self.table.member(row, self.source_text(key).strip("'\"`"))
                self._sites.append((EdgeKind.REFERENCES, owner, key.start_point[0] + 1, member))

    def _add_shorthand_site(self, node: Node, owner: int) -> None:
        """After `const { email } = user`, each `email` reads that field under the field's own name."""
        name = self.source_text(node)
        bindings = scope.bindings[name] if (scope := self.find_binding_scope(name)) else []
        if bindings and bindings[0].is_local and bindings[0].start < 0:
            op, member, _, operands = self.table.rows[self.bound_expr(bindings[0])]
            if op == Op.MEMBER and member == name:
                self._add_key_sites((node,), operands[0], owner)


def _keys_of(node: Node) -> list[Node]:
    """Return the keys of an object literal, or the names of a tag's attributes."""
    keys = []
    for part in node.named_children:
        kind = part.type
        if kind == "shorthand_property_identifier":
            keys.append(part)
        elif kind in ("pair", "jsx_attribute", "method_definition"):
            key = part.child_by_field_name("name") if kind == "method_definition" else part.child(0)
            if key is not None and key.type != "computed_property_name":
                keys.append(key)
    return keys
