"""Scala. Every term is looked up as `name()`: a `val` can stand for a `def`, and an object can have a class's name."""

from functools import partial
from itertools import groupby
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import Parameter
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.outlined.compiled import CompiledExtractor
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import Kind

_APPLY = "apply()"


class ScalaExtractor(CompiledExtractor):
    member_nodes: ClassVar = {"field_expression": ("value", "field")}
    callee_wrappers: ClassVar = {"generic_function": "function"}
    body_nodes = ("template_body",)
    constructor_names = ("this",)
    has_file_privacy = False

    def finish(self) -> None:
        """A case class's constructor is one more `apply` of its companion."""
        cases = {d.definition.qualified_name: d.ordinal for node, d in self.types if children_of_type(node, "case")}
        for node, draft in self.types:
            constructor = self.primary_constructors.get(cases.get(draft.definition.qualified_name, 0))
            if constructor and node.type == "object_definition" and draft.scope and _APPLY in draft.scope.bindings:
                self.bind_name(_APPLY, partial(self.table.symbol, constructor.ordinal), scope=draft.scope)
        super().finish()

    def variable_key(self, name: str) -> str:
        return f"{name}()"

    def on_package(self, node: Node, captures: Captures) -> None:
        name, outer = captures["name"][0], self.areas.get(self.scope, "")
        self.claim_all(name)
        if body := self.body(node):
            self.enter(ScopeKind.BLOCK, body)
        self.enter_area(package := f"{outer}.{text_of(name)}".lstrip("."))
        self.scope.places.insert(0, self.scope.places.pop())  # It is inside the packages of the clauses before it.
        self.announce_area(package)

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        for is_comma, tokens in groupby(node.children[1:], lambda token: token.type == ","):
            clause = [token for token in tokens if token.is_named and not token.is_extra]
            if is_comma or len(clause) < 2:
                continue
            *holders, last = clause
            path = [text_of(holder) for holder in holders if holder.text != b"_root_"]
            for selector in parts(last) if last.type == "namespace_selectors" else [last]:
                name, alias = text_of(child(selector, "name") or selector), child(selector, "alias")
                name = "*" if selector.type == "namespace_wildcard" else name
                self._import(node, holders[0], [*path, name], text_of(alias) if alias else "")

    def _import(self, node: Node, first: Node, path: list[str], alias: str) -> None:
        """A path begins at an object or a variable in scope, or else in one of the packages around it."""
        if path[0][:1].isupper() or self.local(first):
            self.import_name(node, partial(self.valued, None, first), path[1:] or path, alias)
        else:
            around = self.areas_around()
            packages, names = list(map(self.area, around)), around[0].split(".")
            packages += [self.area(".".join(names[:count])) for count in range(len(names) - 1, 0, -1)]
            absolute = self.table.member(self.area(""), path[0])
            root = self.table.first(absolute, self.among(packages, path[0]))
            self.import_name(node, lambda: root, path[1:] or path, alias)

    def step(self, holder: int, name: str) -> int:
        return self.select(holder, f"{name}()", name)

    def on_object(self, node: Node, captures: Captures) -> None:
        draft = self.define_symbol(Kind.CLASS, node, captures["name"][0])
        self.declare(draft, f"{draft.definition.name}()")
        self.open_members(draft, node)

    def on_delegation(self, call: Node, captures: Captures) -> None:
        self.claimed.add(captures["keyword"][0].id)
        self.add_call(call, captures["keyword"][0], self.this_type, self.arguments(call))

    def described(self, node: Node, captures: Captures) -> Parameter | None:
        """Only the first list counts, and not if the compiler fills it."""
        listed = node.parent
        if listed is None or listed.parent is None or listed.parent.type == "extension_definition":
            return None
        is_first = children_of_type(listed.parent, listed.type)[0] == listed
        return (
            super().described(node, captures)
            if is_first and not children_of_type(listed, "implicit", "using")
            else None
        )

    def arguments(self, call: Node) -> list[Node]:
        given = child(call, "arguments") or child(call, "right")
        if given is None:
            return []
        return parts(given) if given.type in ("arguments", "tuple_expression") else [given]

    def valued(self, receiver: Node | None, name: Node) -> int:
        return super().called(receiver, name)

    def called(self, receiver: Node | None, name: Node) -> int:
        term, text = self.valued(receiver, name), text_of(name)
        if not text[:1].isupper() or self.table.is_unknown(term):
            return term
        # `Foo(1)` is the `apply` of the object, or else it makes an instance of the class.
        made = self.table.first(self.find(receiver, name, text), term)
        return self.named_as(text, self.among([term], _APPLY, made))

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        """A method is called without parentheses too. If the name is a variable's, the linker makes it a reference."""
        if text_of(name)[:1].isupper() or (receiver is None and self.local(name)):
            super().add_reference(node, receiver, name)
        else:
            term = partial(self.valued, receiver, name)
            self.means(node, lambda: self.table.first(self.invoked(term(), []), term()))
            self.add_call(node, name, term, [])
