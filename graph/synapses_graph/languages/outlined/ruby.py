"""Ruby. Each class and module is an area for its constants, since any file can reopen it.

An instance method is looked up as `name`, and a method of the class itself as `name()`.
"""

from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.facts import area_key, part_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.outlined.uses import captured
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.model import EdgeKind, Kind

_CONSTANTS = ("constant", "scope_resolution")


class RubyExtractor(OutlinedExtractor):
    closes_with_end = True
    name_nodes = frozenset({"identifier", "constant"})
    member_nodes: ClassVar = {"scope_resolution": ("scope", "name")}

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._namespaces: dict[Scope, str] = {}
        self._methods: dict[Scope, str] = {}  # With the key of each.
        self._class_blocks: set[int] = set()  # By node id.
        self._singletons: list[Node] = []
        self._module_functions: set[Scope] = set()  # Modules whose next methods are their own too.

    def on_import(self, node: Node, captures: Captures) -> None:
        is_relative = captures["keyword"][0].text == b"require_relative"
        module = self.import_module(node, "./" * is_relative + text_of(captures["path"][0]))
        self.drafts[0].wildcards.append(self.deferred(lambda: module))

    # Classes, modules and constants.

    def on_namespace(self, node: Node, captures: Captures) -> None:
        written = captures["name"][0]
        self.claim_all(written)
        *outer, name = text_of(written).split("::")
        around = [] if outer[:1] == [""] else self._nesting()[:1]
        area = ".".join(filter(None, [*around, *outer]))
        draft = self.define_symbol(Kind(node.type), node, child(written, "name") or written)
        holder = draft.definition.qualified_name.removesuffix(draft.definition.name)
        draft.definition.qualified_name = holder + ".".join(filter(None, [*outer, name]))
        draft.declaration.is_nominal = True
        self._publish(draft, area)
        self.announce_area(own_area := f"{area}.{name}".lstrip("."))
        if self._may_reopen(node, name, area):
            draft.declaration.is_partial = True
            self.enter(ScopeKind.BLOCK, node, draft)
            draft = self.define_part(name, "", partial(self.table.member, self.area(area), name))
        self.open_members(draft, node)
        self._namespaces[self.scope] = own_area
        self.walls.add(self.scope)

    def _may_reopen(self, node: Node, name: str, area: str) -> bool:
        """Scripts and tests each have their own classes, whatever the name. A class's own file is its home."""
        stem = self.path.rpartition("/")[2].partition(".")[0]
        if child(node, "superclass") or stem.replace("_", "").lower() == name.lower():
            return False
        is_shared = not self.drafts[0].definition.is_test and (bool(area) or node.type == "module")
        return is_shared or bool(children_of_type(self.body(node), "class", "module"))

    def finish(self) -> None:
        """Most reopenings only nest a class, and would fill the lineage with empty parts."""
        for _, draft in self.types:
            if draft.declaration.is_part and not draft.bases and not (draft.scope and draft.scope.bindings):
                name = self.draft(draft.declaration.parent).definition.name
                self.published[part_key(name)].remove(self.table.symbol(draft.ordinal))
        for key in [key for key, rows in self.published.items() if not rows]:
            del self.published[key]

    def on_made_class(self, node: Node, captures: Captures) -> None:
        """Define the class of `Point = Struct.new(:x) do ... end`. Its block sees the locals around it."""
        maker, call = text_of(captures["maker"][0]).lstrip(":"), child(node, "right")
        draft = self.define_symbol(Kind.MODULE if maker == "Module" else Kind.CLASS, node, captures["name"][0])
        self.end_header(draft, node, child(call, "arguments") or captures["keyword"][0])
        draft.declaration.is_nominal = True
        self._publish(draft, next(iter(self._nesting()), ""))
        if maker == "Class" and (base := child(call, "arguments", 0)):
            draft.bases.append(self.deferred(partial(self.lower, base)))
        self.types.append((node, draft))
        self.receivers[draft.ordinal] = self.deferred(partial(self.table.symbol, draft.ordinal))
        self._class_blocks.add((block := child(call, "block") or node).id)
        self.enter(ScopeKind.CLASS, block, draft)

    def on_scope(self, node: Node, captures: Captures) -> None:
        if node.id not in self._class_blocks:
            super().on_scope(node, captures)

    def on_constant(self, node: Node, captures: Captures) -> None:
        if captures["name"][0].id in self.claimed:
            return
        draft, value = self.define_symbol(Kind.VARIABLE, node, captures["name"][0]), captures["value"][0]
        self._publish(draft, next(iter(self._nesting()), ""))
        if value.type in _CONSTANTS:
            draft.values.append(self.deferred(partial(self.lower, value), is_declared=True))

    def _publish(self, draft: Draft, area: str) -> None:
        self.published[area_key(area, draft.definition.name)].append(self.table.symbol(draft.ordinal))

    def _nesting(self) -> list[str]:
        return [self._namespaces[scope] for scope in self.scopes() if scope in self._namespaces]

    def type_row(self, node: Node | None) -> int:
        return self.lower(node)

    def on_base(self, node: Node, captures: Captures) -> None:
        """In `class Error < Error`, the base is not the class that is being defined."""
        owner, nesting = self.type_around(node), [*self._nesting(), ""]
        if text_of(node) == owner.definition.name:
            self.claimed.add(node.id)
            self.means(node, partial(self.among, list(map(self.area, nesting[1:])), text_of(node)))
        super().on_base(node, captures)

    # Methods.

    def on_singleton(self, node: Node, _: Captures) -> None:
        self._singletons.append(node)

    def on_module_functions(self, _node: Node, _: Captures) -> None:
        self._module_functions.add(self.scope)

    def _is_in_singleton(self, node: Node) -> bool:
        return any(outer.start_byte < node.start_byte < outer.end_byte for outer in self._singletons)

    def on_method(self, node: Node, captures: Captures) -> None:
        name, receiver, scope = captures["name"][0], captured(captures, "receiver"), self.scope
        key = text_of(name) + "()" * (receiver is not None or self._is_in_singleton(node))
        draft = self.define_function(node, name, key)
        if scope in self._module_functions and not key.endswith("()"):
            self.bind_name(f"{key}()", partial(self.table.symbol, draft.ordinal), scope=scope)
        self._methods[self.scope] = key
        self.walls.add(self.scope)

    def on_accessor(self, node: Node, captures: Captures) -> None:
        symbol = captures["name"][0]
        draft = self.define_symbol(Kind.VARIABLE, node, symbol, text_of(symbol)[1:])
        draft.end = node.start_byte  # The next name of the same call is not inside it.
        self.declare(draft, draft.definition.name + "()" * self._is_in_singleton(node))

    def _method_key(self) -> str | None:
        """Return that of the method around the scope at hand."""
        return self._methods.get(next((scope for scope in self.scopes() if scope in self.walls), self.scope))

    def _own_key(self, name: str) -> str:
        """Return the key of a method of `self`, which in a class's body is the class."""
        method = self._method_key()
        return name + "()" * (bool(self._nesting()) if method is None else method.endswith("()"))

    # Uses.

    def on_super(self, node: Node, _: Captures) -> None:
        if key := self._method_key():
            self.use(EdgeKind.CALLS, node, lambda: self.table.member(self.above(), key))

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        if name.type == "constant":
            super().add_reference(node, receiver, name)
        elif receiver is None and (local := self.local(name)):
            self.means(node, partial(self.held_by, local))
        else:
            self.add_call(node, name, partial(self.called, receiver, name), [])

    def called(self, receiver: Node | None, name: Node) -> int:
        text, call = text_of(name), name.parent
        is_assigned = call and call.parent and call.parent.type == "assignment" and child(call.parent, "left") == call
        if receiver is None or receiver.type == "self":
            return self._called_on_self(text, is_assigned=bool(is_assigned))
        if receiver.type in _CONSTANTS:
            if text == "new":
                return self.named_as(text_of(child(receiver, "name") or receiver), self.lower(receiver))
            return self._method_of(self.lower(receiver), text, "()", is_assigned=bool(is_assigned))
        if child(receiver, "receiver") and text_of(receiver) == "self.class":
            return self.this_type() if text == "new" else self.table.member(self.this(), f"{text}()")
        return self._method_of(self.lower(receiver), text, "", is_assigned=bool(is_assigned))

    def _called_on_self(self, name: str, *, is_assigned: bool) -> int:
        key = self._own_key(name)
        if key == "new()":
            return self.this_type()
        if is_assigned:
            return self._method_of(self.this(), name, key.removeprefix(name), is_assigned=True)
        return self.among([self.this()], key, self.lookup(name))

    def _method_of(self, holder: int, name: str, suffix: str, *, is_assigned: bool) -> int:
        return (
            self.select(holder, f"{name}={suffix}", name + suffix)
            if is_assigned
            else self.table.member(holder, name + suffix)
        )

    def valued(self, receiver: Node | None, name: Node) -> int:
        if receiver is not None:
            return self.table.member(self.lower(receiver), text_of(name))
        is_absolute = name.parent is not None and name.parent.type == "scope_resolution" and name.prev_sibling
        return self.among([self.area(area) for area in [*([] if is_absolute else self._nesting()), ""]], text_of(name))
