"""Bind and look up names in block scopes. A variable lasts to the end of its block, and a definition throughout."""

from functools import reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import Extractor
from synapses_graph.languages.facts import SHARED_IMPORTS_PREFIX, Op, package_key
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.model import SymbolKind

# Reading an enum's member is slow enough to show in `lookup`.
_CLASS, _MODULE = ScopeKind.CLASS, ScopeKind.MODULE


class BlockNames(Extractor):
    # If this is true, a bare name can refer to a member of the enclosing class.
    has_implicit_receiver: ClassVar[bool] = False
    # If this is true, even a file's own definitions are looked up in their package, so that all overloads are found.
    binds_through_packages: ClassVar[bool] = False
    # If this is true, a definition inside a function can be used above the line that defines it.
    hoists_local_definitions: ClassVar[bool] = True

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.is_library_stub = path == language.library_stub
        self.packages: dict[Scope, str] = {}  # The definitions in each of these scopes are published in its package.
        self.claimed: set[int] = set()  # A handler has covered these node ids, so they are not separate uses.
        self.name_start_bytes: dict[int, int] = {}  # The key is a definition's ordinal.
        self._search_path_rows: dict[Scope, int] = {}

    def on_ignored(self, node: Node, _: Captures) -> None:
        self.claimed.add(node.id)

    def enter(self, kind: ScopeKind, node: Node, draft: DefinitionDraft | None = None) -> Scope:
        self.scope = self.open_scope(kind, node, draft)
        return self.scope

    def enter_initializer(self, node: Node) -> None:
        """Give a field's initializer its own scope, so that a variable declared in it is not taken for a member."""
        if self.scope.kind is ScopeKind.CLASS:
            while node.parent is not None and node.parent.start_byte > self.scope.start:
                node = node.parent
            self.enter(ScopeKind.BLOCK, node)

    def is_in_function(self) -> bool:
        return next(scope.kind for scope in self.scopes() if scope.kind is not ScopeKind.BLOCK) is ScopeKind.FUNCTION

    def bind_local(
        self, name: Node, make: LazyExpr, start: int = -1, scope: Scope | None = None, until: int = END_OF_FILE
    ) -> None:
        """Bind a local variable in `scope`. The names in its value are still looked up in the current scope."""
        self.claimed.add(name.id)
        (scope or self.scope).bind(text_of(name), NameBinding(self.scope, start, make, until=until))

    def bind_name(
        self, name: str, make: LazyExpr, *, is_type: bool = True, scope: Scope | None = None, start: int = -1
    ) -> None:
        """Bind a name to a definition or an import, by default throughout the scope."""
        (scope or self.scope).bind(name, NameBinding(self.scope, start, make, is_local=False, is_type=is_type))

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        """Bind a definition in the current scope, and publish it to other files if that scope is a package."""
        declaration, row = draft.declaration, self.table.symbol(draft.ordinal)
        key = declaration.name = key or declaration.name
        package = self.packages.get(self.scope)
        if package is not None:
            self.published[package_key(package, key)].append(row)
        if package is None or self.is_library_stub or not self.binds_through_packages:
            is_value = declaration.kind in (SymbolKind.FUNCTION, SymbolKind.METHOD, SymbolKind.VARIABLE)
            is_hoisted = self.hoists_local_definitions or not self.is_in_function()
            start = -1 if is_hoisted else self.name_start_bytes.get(draft.ordinal, -1)
            self.bind_name(key, lambda: row, is_type=not is_value, start=start)

    def enter_package(self, package: str) -> None:
        self.packages[self.scope] = package
        self.published[package_key(package)] = [self.table.symbol(0)]
        self.add_to_search_path(lambda: self.table.add(Op.PACKAGE, package))

    def enclosing_packages(self) -> list[str]:
        """Return the packages around the current scope, innermost first."""
        return [self.packages[scope] for scope in self.scopes() if scope in self.packages]

    def publish_package_path(self, package: str) -> None:
        """Publish each segment of a package name such as `a.b.c`, so that it can be resolved one segment at a time."""
        names = package.split(".") if package else []
        for depth, name in enumerate(names):
            self.lookup_entries.append((f"{self.language.family}:{package_key('.'.join(names[:depth]), name)}", ""))

    def lookup_in_packages(self, path: list[str]) -> int:
        """Look up a qualified name in the enclosing packages, ignoring imports."""
        first, *rest = [name.strip() for name in path if name.strip()] or [""]
        packages = tuple(self.table.add(Op.PACKAGE, package) for package in self.enclosing_packages())
        start = self.table.add(Op.LOOKUP, first, 1, (self.table.add(Op.SEARCH_PATH, "", 0, packages),))
        return reduce(self.table.member, rest, start)

    def publish_shared_import(self, alias: str, make: LazyExpr, package: str = "") -> None:
        shared = self.define_hidden(SymbolKind.VARIABLE, alias)
        shared.values.append(self.lazy_value(make, is_declared=True))
        self.published[SHARED_IMPORTS_PREFIX + package].append(self.table.symbol(shared.ordinal))

    def use_shared_imports(self, package: str) -> None:
        self.add_to_search_path(lambda: self.table.add(Op.PACKAGE, SHARED_IMPORTS_PREFIX + package))

    def add_to_search_path(self, make: LazyExpr) -> None:
        self.scope.search_path.append(self.lazy_value(make))

    def lookup(self, name: str, position: int = END_OF_FILE, *, types_only: bool = False) -> int:
        search_paths, bound = [], None
        scope: Scope | None = self.scope  # Nearly every name comes here, and `scopes` would double the loop's time.
        while scope is not None:
            if name in scope.bindings and scope.kind is not _CLASS:
                bound = self.bound_value(scope, name, position, types_only=types_only)
                if bound is not None:
                    break
            if scope.search_path:
                search_paths.append(self._search_path_rows.get(scope) or self._search_path_expr(scope))
            scope = None if scope.kind is _MODULE else scope.parent
        if not search_paths:
            return self.table.add(Op.NAME, name) if bound is None else bound
        path = search_paths[0] if len(search_paths) == 1 else self.table.add(Op.SEARCH_PATH, "", 0, tuple(search_paths))
        return self.table.add(Op.LOOKUP, name, int(types_only), (path,) if bound is None else (path, bound))

    def bound_value(self, scope: Scope, name: str, position: int, *, types_only: bool = False) -> int | None:
        bindings = scope.bindings[name]
        if len(bindings) == 1 and not types_only:  # This is by far the commonest, and is worth a faster way.
            only = bindings[0]
            if not only.start <= position <= only.until:
                return None
            row = self.bound_expr(only)
            return self.table.value_of(row) if only.is_local else UNKNOWN if self.table.is_unknown(row) else row
        visible = [b for b in bindings if b.start <= position <= b.until and (b.is_type or not types_only)]
        if not visible:
            return None
        if visible[-1].is_local:
            return self.table.value_of(self.bound_expr(visible[-1]))
        return self.table.overload_set(self.bound_expr(binding) for binding in visible if not binding.is_local)

    def _search_path_expr(self, scope: Scope) -> int:
        rows = tuple(map(self.bound_expr, scope.search_path))
        row = self.table.add(Op.SEARCH_PATH, "", 0, tuple(filter(None, rows)))
        if all(rows):  # An entry that is still being lowered is unknown, so do not cache the row yet.
            self._search_path_rows[scope] = row
        return row

    def is_local(self, name: str, position: int) -> bool:
        scope: Scope | None = self.scope
        while scope is not None and not scope.bindings.get(name):
            scope = scope.parent
        is_in_range = False
        for binding in scope.bindings[name] if scope else ():
            if not binding.is_local:
                return False
            is_in_range = is_in_range or binding.start <= position <= binding.until
        return is_in_range

    def members_of(self, draft: DefinitionDraft) -> dict[str, int] | None:
        scope = draft.scope
        is_package = scope in self.packages and not self.is_library_stub
        if scope is None or scope.kind is ScopeKind.FUNCTION or is_package:
            return None
        return {name: self.bound_value(scope, name, END_OF_FILE) or UNKNOWN for name in scope.bindings}

    def lower_identifier(self, node: Node) -> int:
        return self.lookup(text_of(node), node.start_byte)

    def lower_type_identifier(self, node: Node) -> int:
        return self.lookup(text_of(node), node.start_byte, types_only=True)
