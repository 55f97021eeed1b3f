"""Scopes in which a variable lasts from its declaration to the end of its block, and a definition throughout."""

from collections.abc import Iterator
from functools import reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import Extractor
from synapses_graph.languages.facts import SHARED_IMPORTS, Op, area_key
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, Binding, Lazy, Scope, ScopeKind
from synapses_graph.model import Kind


class BlockNames(Extractor):
    # Whether a bare name can mean a member of the class around it.
    has_implicit_receiver: ClassVar[bool] = False
    # Whether a definition in a namespace is sought among all files' even from its own, as overloads must be.
    binds_through_areas: ClassVar[bool] = False
    # Whether a definition inside a function can be named above the place where it stands.
    hoists_local_definitions: ClassVar[bool] = True

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.is_library = path == language.library
        self.areas: dict[Scope, str] = {}
        self.claimed: set[int] = set()  # Nodes that a handler has dealt with, and that are not uses of their own.
        self.starts: dict[int, int] = {}  # By a definition's ordinal, the byte at which its name stands.
        self._places: dict[Scope, int] = {}

    def on_ignored(self, node: Node, _: Captures) -> None:
        self.claimed.add(node.id)

    def scopes(self) -> Iterator[Scope]:
        """Yield the scope at hand, and those around it."""
        scope: Scope | None = self.scope
        while scope is not None:
            yield scope
            scope = scope.parent

    def enter(self, kind: ScopeKind, node: Node, draft: Draft | None = None) -> Scope:
        self.scope = self.open_scope(kind, node, draft)
        return self.scope

    def enter_initializer(self, node: Node) -> None:
        """Give a field's initializer a scope, so that a variable which it declares is not taken for a member."""
        if self.scope.kind is ScopeKind.CLASS:
            while node.parent is not None and node.parent.start_byte > self.scope.start:
                node = node.parent
            self.enter(ScopeKind.BLOCK, node)

    def is_in_function(self) -> bool:
        for scope in self.scopes():
            if scope.kind is not ScopeKind.BLOCK:
                return scope.kind is ScopeKind.FUNCTION
        return False

    def bind_local(
        self, name: Node, make: Lazy, start: int = -1, scope: Scope | None = None, until: int = END_OF_FILE
    ) -> None:
        """The value's own names are looked up in the scope at hand, even if the name is bound in another."""
        self.claimed.add(name.id)
        (scope or self.scope).bind(text_of(name), Binding(self.scope, start, make, until=until))

    def bind_name(
        self, name: str, make: Lazy, *, is_type: bool = True, scope: Scope | None = None, start: int = -1
    ) -> None:
        """Bind a name to a definition or an import, by default throughout the scope."""
        binding = Binding(self.scope, start, make)
        binding.is_local, binding.is_type = False, is_type
        (scope or self.scope).bind(name, binding)

    def declare(self, draft: Draft, key: str = "") -> None:
        """Make a definition known in the scope at hand, and to other files if that scope is an area."""
        declaration, row = draft.declaration, self.table.symbol(draft.ordinal)
        key = declaration.name = key or declaration.name
        area = self.areas.get(self.scope)
        if area is not None:
            self.published[area_key(area, key)].append(row)
        if area is None or self.is_library or not self.binds_through_areas:
            is_value = declaration.kind in (Kind.FUNCTION, Kind.METHOD, Kind.VARIABLE)
            start = (
                self.starts.get(draft.ordinal, -1)
                if not self.hoists_local_definitions and self.is_in_function()
                else -1
            )
            self.bind_name(key, lambda: row, is_type=not is_value, start=start)

    def enter_area(self, area: str) -> None:
        """Make the scope at hand a part of a package or namespace."""
        self.areas[self.scope] = area
        self.published[area_key(area)] = [self.table.symbol(0)]
        self.add_place(lambda: self.table.add(Op.AREA, area))

    def areas_around(self) -> list[str]:
        """Return the innermost first."""
        return [self.areas[scope] for scope in self.scopes() if scope in self.areas]

    def announce_area(self, area: str) -> None:
        """Let `a.b.c` be reached a name at a time."""
        names = area.split(".") if area else []
        for depth, name in enumerate(names):
            self.provides.append((f"{self.language.family}:{area_key('.'.join(names[:depth]), name)}", ""))

    def in_areas_around(self, path: list[str]) -> int:
        """Look a qualified name up without regard to any import."""
        first, *rest = [name.strip() for name in path if name.strip()] or [""]
        areas = tuple(self.table.add(Op.AREA, area) for area in self.areas_around())
        start = self.table.add(Op.LOOKUP, first, 1, (self.table.add(Op.PLACES, "", 0, areas),))
        return reduce(self.table.member, rest, start)

    def share_import(self, alias: str, make: Lazy, area: str = "") -> None:
        """Publish an import that holds in other files too, within one of their namespaces."""
        shared = self.define_hidden(Kind.VARIABLE, alias)
        shared.values.append(self.deferred(make, is_declared=True))
        self.published[SHARED_IMPORTS + area].append(self.table.symbol(shared.ordinal))

    def add_place(self, make: Lazy) -> None:
        self.scope.places.append(self.deferred(make))

    def lookup(self, name: str, position: int = END_OF_FILE, *, types_only: bool = False) -> int:
        places, bound = [], None
        for scope in self.scopes():
            if name in scope.bindings and scope.kind is not ScopeKind.CLASS:
                bound = self.bound(scope, name, position, types_only=types_only)
                if bound is not None:
                    break
            if scope.places:
                places.append(self._places_of(scope))
            if scope.kind is ScopeKind.MODULE:
                break
        if not places:
            return self.table.add(Op.NAME, name) if bound is None else bound
        where = places[0] if len(places) == 1 else self.table.add(Op.PLACES, "", 0, tuple(places))
        return self.table.add(Op.LOOKUP, name, int(types_only), (where,) if bound is None else (where, bound))

    def bound(self, scope: Scope, name: str, position: int, *, types_only: bool = False) -> int | None:
        visible = [b for b in scope.bindings[name] if b.start <= position <= b.until and (b.is_type or not types_only)]
        if not visible:
            return None
        if visible[-1].is_local:
            return self.table.read(self.row_of(visible[-1]))
        return self.table.all_of(self.row_of(binding) for binding in visible if not binding.is_local)

    def _places_of(self, scope: Scope) -> int:
        if scope in self._places:
            return self._places[scope]
        rows = tuple(map(self.row_of, scope.places))
        row = self.table.add(Op.PLACES, "", 0, tuple(filter(None, rows)))
        if all(rows):  # A place that is being worked out is unknown, for now.
            self._places[scope] = row
        return row

    def is_local(self, name: str, position: int) -> bool:
        for scope in self.scopes():
            if bindings := scope.bindings.get(name):
                return all(b.is_local for b in bindings) and any(b.start <= position <= b.until for b in bindings)
        return False

    def members_of(self, draft: Draft) -> dict[str, int] | None:
        scope = draft.scope
        if scope is None or scope.kind is ScopeKind.FUNCTION or (scope in self.areas and not self.is_library):
            return None
        return {name: self.bound(scope, name, END_OF_FILE) or UNKNOWN for name in scope.bindings}

    def lower_identifier(self, node: Node) -> int:
        return self.lookup(text_of(node), node.start_byte)

    def lower_type_identifier(self, node: Node) -> int:
        return self.lookup(text_of(node), node.start_byte, types_only=True)
