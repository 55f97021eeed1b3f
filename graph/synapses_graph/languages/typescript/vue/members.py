"""Define a component's props, events and data, which are written as keys, strings or the fields of a type."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import child, children_of_type, subnodes
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.languages.typescript.angular import TypeScriptAngular
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote
from synapses_graph.languages.typescript.vue.names import EVENTS, INSTANCE, PROPS, camel_case
from synapses_graph.model import SymbolKind

_MAX_KEYS = 500


class Component(Struct, eq=False):
    """The hidden classes of a component. Each group of members, such as its methods, is a base of one of them."""

    instance: DefinitionDraft
    props: DefinitionDraft
    events: DefinitionDraft


class VueMembers(TypeScriptAngular):
    def define_component(self, name: str = "") -> Component:
        component = Component(*(self.define_hidden(SymbolKind.CLASS, title) for title in (name, "", "")))
        self.set_member(component.instance, PROPS, partial(self.instance_of, component.props))
        self.set_member(component.instance, EVENTS, partial(self.instance_of, component.events))
        self.add_base(component.instance, partial(self.instance_of, component.props))
        return component

    def instance_of(self, draft: DefinitionDraft) -> int:
        return self.table.instance(self.table.symbol(draft.ordinal))

    def set_member(self, draft: DefinitionDraft, name: str, make: LazyExpr) -> None:
        draft.fields[name] = [self.lazy_value(make, is_declared=True)]

    def add_base(self, draft: DefinitionDraft, value: LazyExpr, *, is_own: bool = True) -> None:
        """Give a class the members of a value. What a component declares itself hides what it mixes in."""
        base = self.lazy_value(lambda: self.table.type_of(value()))
        draft.bases.insert(0 if is_own else len(draft.bases), base)

    def mix_in(self, component: Component, mixin: LazyExpr) -> None:
        instance = partial(self.mixin_instance, mixin)
        self.add_base(component.instance, instance, is_own=False)
        self.add_base(component.props, lambda: self.table.member(instance(), PROPS), is_own=False)
        self.add_base(component.events, lambda: self.table.member(instance(), EVENTS), is_own=False)

    def mixin_instance(self, mixin: LazyExpr) -> int:
        """A mixin is an object of options, or a class."""
        return self.table.first(self.table.member(row := mixin(), INSTANCE), self.table.instance(row))

    def define_group(self, name: str) -> DefinitionDraft:
        """Define the hidden class of a group of members, whose names it qualifies."""
        group = self.define_hidden(SymbolKind.CLASS, name)
        if self.owner.definition.kind is SymbolKind.VARIABLE:
            group.definition.parent = self.owner.ordinal
        return group

    def open_group(self, node: Node, name: str) -> DefinitionDraft:
        """Make the members of an object or an object type symbols."""
        group = self.drafts_by_node[node.id] = self.define_group(name)
        self.open_type(group, node)
        self.add_properties(group, node)
        self.objects_with_fields.add(node.id)
        return group

    def define_keys(self, node: Node, value_of: Callable[[Node], int], *, skips_aliases: bool = False) -> None:
        """Define the keys of an open group, apart from its functions. An alias is a key for another symbol."""
        fields = []
        for part in children_of_type(node, "pair", "shorthand_property_identifier")[:_MAX_KEYS]:
            key, value = child(part, "key") or part, child(part, "value") or part
            is_alias = skips_aliases and (value is part or value.type == "identifier")
            if key.type != "computed_property_name" and value.type not in FUNCTION_NODE_TYPES and not is_alias:
                fields.append(self._define_member(part, key, partial(value_of, value)))
                self.claimed.discard(part.id)  # A shorthand key is also a use of a variable.
        self._open_drafts += reversed(fields)  # Each is open until it ends, so the first has to be on top.

    def define_strings(self, strings: list[Node], name: str) -> DefinitionDraft:
        """Define a group that only lists its members' names, as `props: ["title"]` does."""
        outer, group = self.scope, self.define_group(name)
        self.enter_synthetic_scope(ScopeKind.CLASS, group)
        for string in strings[:_MAX_KEYS]:
            if string.type == "string" and unquote(string):
                self._define_member(string, string, None)
        self.scope = outer
        return group

    def _define_member(self, node: Node, name: Node, make: LazyExpr | None) -> DefinitionDraft:
        member = self.define_symbol(SymbolKind.VARIABLE, node, name, unquote(name))
        self._open_drafts.pop()
        member.values += [self.lazy_value(make, is_declared=True)] if make else []
        self.declare(member, camel_case(unquote(name)))
        return member

    def prop_value(self, declaration: Node) -> int:
        """Return the value of a prop that is declared as `User`, `Object as PropType<User>` or `{ type: ... }`."""
        if declaration.type == "object":
            declaration = option(declaration, "type") or declaration
        if declaration.type != "as_expression":
            return self.instance(declaration)
        is_factory = (child(declaration, 1) or declaration).type in ("function_type", "constructor_type")
        return self.instance(child(declaration, 1, -1) if is_factory else child(declaration, 1))


def key_of(part: Node) -> str:
    return unquote(child(part, "key") or child(part, "name") or part)


def option(options: Node | None, key: str) -> Node | None:
    """Return the value of a key in an object literal."""
    return next((child(part, "value") or part for part in subnodes(options) if key_of(part) == key), None)


def returned_value(function: Node | None) -> Node | None:
    body = child(function, "body")
    if body is not None and body.type == "statement_block":
        body = child(next(iter(children_of_type(body, "return_statement")), None), 0)
    return body


def literal_in(node: Node | None, *types: str) -> Node | None:
    inner = strip_casts(node)
    return inner if inner is not None and inner.type in types else None


def is_default_export(value: Node) -> bool:
    """Such a value has no name, so its file stands for it."""
    return value.parent is not None and value.parent.type == "export_statement"
