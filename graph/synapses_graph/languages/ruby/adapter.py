"""Ruby. Each class and module is a package for its constants, because any file can reopen it.

An instance method is looked up as `name`, and a class method as `name()`.
"""

from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import extension_key, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.outlined.uses import optional_capture
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_CONSTANT_NAME_NODE_TYPES = ("constant", "scope_resolution")


def _make_method_key(name: str, *, is_class_method: bool) -> str:
    return f"{name}()" if is_class_method else name


class RubyExtractor(OutlinedExtractor):
    uses_end_keyword = True
    name_node_types = frozenset({"identifier", "constant"})
    member_nodes: ClassVar = {"scope_resolution": ("scope", "name")}

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._namespaces: dict[Scope, str] = {}
        self._method_keys: dict[Scope, str] = {}
        self._class_block_ids: set[int] = set()
        self._singleton_classes: list[Node] = []
        self._module_function_scopes: set[Scope] = set()  # These modules have called `module_function`.

    def on_import(self, node: Node, captures: Captures) -> None:
        is_relative = captures["keyword"][0].text == b"require_relative"
        module = self.import_module(node, ("./" if is_relative else "") + text_of(captures["path"][0]))
        self.drafts[0].wildcards.append(self.lazy_value(lambda: module))

    def on_namespace(self, node: Node, captures: Captures) -> None:
        full_name = captures["name"][0]
        self.claim_all(full_name)
        *outer, name = text_of(full_name).split("::")
        enclosing = [] if outer[:1] == [""] else self._enclosing_namespaces()[:1]
        package = ".".join(filter(None, [*enclosing, *outer]))
        draft = self.define_symbol(SymbolKind(node.type), node, child(full_name, "name") or full_name)
        prefix = draft.definition.qualified_name.removesuffix(draft.definition.name)
        draft.definition.qualified_name = prefix + ".".join(filter(None, [*outer, name]))
        draft.declaration.is_instantiable = True
        self._publish_constant(draft, package)
        self.publish_package_path(own_package := f"{package}.{name}".lstrip("."))
        if self._may_reopen(node, name, package):
            draft.declaration.is_partial = True
            self.enter(ScopeKind.BLOCK, node, draft)
            draft = self.define_extension(name, "", partial(self.table.member, self.package_expr(package), name))
        self.enter_type_body(draft, node)
        self._namespaces[self.scope] = own_package
        self.isolated_scopes.add(self.scope)

    def _may_reopen(self, node: Node, name: str, package: str) -> bool:
        """A class is not reopened in the file that is named after it. Scripts and tests have their own classes."""
        stem = self.path.rpartition("/")[2].partition(".")[0]
        if child(node, "superclass") or stem.replace("_", "").lower() == name.lower():
            return False
        is_shared = not self.drafts[0].definition.is_test and (bool(package) or node.type == "module")
        return is_shared or bool(children_of_type(self.body(node), "class", "module"))

    def after_first_pass(self) -> None:
        """Unpublish empty extensions. Most reopenings only nest a class, and would fill the list of ancestors."""
        for _, draft in self.type_definitions:
            if draft.declaration.is_extension and not draft.bases and not (draft.scope and draft.scope.bindings):
                name = self.draft_at(draft.declaration.parent).definition.name
                self.published[extension_key(name)].remove(self.table.symbol(draft.ordinal))
        for key in [key for key, rows in self.published.items() if not rows]:
            del self.published[key]

    def on_class_factory_call(self, node: Node, captures: Captures) -> None:
        """Define the class of `Point = Struct.new(:x) do ... end`. Its block sees the locals around it."""
        factory, call = text_of(captures["factory"][0]).lstrip(":"), child(node, "right")
        kind = SymbolKind.MODULE if factory == "Module" else SymbolKind.CLASS
        draft = self.define_symbol(kind, node, captures["name"][0])
        self.set_header_end(draft, node, child(call, "arguments") or captures["keyword"][0])
        draft.declaration.is_instantiable = True
        self._publish_constant(draft, next(iter(self._enclosing_namespaces()), ""))
        if factory == "Class" and (base := child(call, "arguments", 0)):
            draft.bases.append(self.lazy_value(partial(self.lower, base)))
        self.type_definitions.append((node, draft))
        self.receivers[draft.ordinal] = self.lazy_value(partial(self.table.symbol, draft.ordinal))
        self._class_block_ids.add((block := child(call, "block") or node).id)
        self.enter(ScopeKind.CLASS, block, draft)

    def on_scope(self, node: Node, captures: Captures) -> None:
        if node.id not in self._class_block_ids:
            super().on_scope(node, captures)

    def on_constant(self, node: Node, captures: Captures) -> None:
        if captures["name"][0].id in self.claimed:
            return
        draft, value = self.define_symbol(SymbolKind.VARIABLE, node, captures["name"][0]), captures["value"][0]
        self._publish_constant(draft, next(iter(self._enclosing_namespaces()), ""))
        if value.type in _CONSTANT_NAME_NODE_TYPES:
            draft.values.append(self.lazy_value(partial(self.lower, value), is_declared=True))

    def _publish_constant(self, draft: DefinitionDraft, package: str) -> None:
        self.published[package_key(package, draft.definition.name)].append(self.table.symbol(draft.ordinal))

    def _enclosing_namespaces(self) -> list[str]:
        return [self._namespaces[scope] for scope in self.scopes() if scope in self._namespaces]

    def type_expr(self, node: Node | None) -> int:
        return self.lower(node)

    def on_base(self, node: Node, captures: Captures) -> None:
        """In `class Error < Error`, the base is not the class that is being defined."""
        owner, outer = self.enclosing_type_draft(node), [*self._enclosing_namespaces(), ""][1:]
        if text_of(node) == owner.definition.name:
            self.claimed.add(node.id)
            self.set_node_value(node, partial(self.lookup_among, list(map(self.package_expr, outer)), text_of(node)))
        super().on_base(node, captures)

    def on_singleton_class(self, node: Node, _: Captures) -> None:
        self._singleton_classes.append(node)

    def on_module_functions(self, _node: Node, _: Captures) -> None:
        self._module_function_scopes.add(self.scope)

    def _is_in_singleton(self, node: Node) -> bool:
        return any(outer.start_byte < node.start_byte < outer.end_byte for outer in self._singleton_classes)

    def on_method(self, node: Node, captures: Captures) -> None:
        name, receiver, scope = captures["name"][0], optional_capture(captures, "receiver"), self.scope
        key = _make_method_key(text_of(name), is_class_method=receiver is not None or self._is_in_singleton(node))
        draft = self.define_function(node, name, key)
        if scope in self._module_function_scopes and not key.endswith("()"):
            self.bind_name(f"{key}()", partial(self.table.symbol, draft.ordinal), scope=scope)
        self._method_keys[self.scope] = key
        self.isolated_scopes.add(self.scope)

    def on_attr_accessor(self, node: Node, captures: Captures) -> None:
        symbol = captures["name"][0]
        draft = self.define_symbol(SymbolKind.VARIABLE, node, symbol, text_of(symbol)[1:])
        draft.end = node.start_byte  # The next name in the same call must not be nested in this one.
        self.declare(draft, _make_method_key(draft.definition.name, is_class_method=self._is_in_singleton(node)))

    def _enclosing_method_key(self) -> str | None:
        nearest = next((scope for scope in self.scopes() if scope in self.isolated_scopes), self.scope)
        return self._method_keys.get(nearest)

    def _key_of_call_on_self(self, name: str) -> str:
        """Return the key of a method that is called on `self`. In a class body, `self` is the class."""
        method = self._enclosing_method_key()
        is_class = bool(self._enclosing_namespaces()) if method is None else method.endswith("()")
        return _make_method_key(name, is_class_method=is_class)

    def on_super(self, node: Node, _: Captures) -> None:
        if key := self._enclosing_method_key():
            self.use(EdgeKind.CALLS, node, lambda: self.table.member(self.super_value(), key))

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        if name.type == "constant":
            super().add_reference(node, receiver, name)
        elif receiver is None and (local := self.find_local(name)):
            self.set_node_value(node, partial(self.local_value_expr, local))
        else:
            self.add_call(node, name, partial(self.lookup_callee, receiver, name), [])

    def lookup_callee(self, receiver: Node | None, name: Node) -> int:
        text, call = text_of(name), name.parent or name
        is_assigned = (call.parent or call).type == "assignment" and child(call.parent, "left") == call
        if receiver is None or receiver.type == "self":
            return self._self_method_expr(text, is_assigned=is_assigned)
        if receiver.type in _CONSTANT_NAME_NODE_TYPES:
            if text == "new":
                return self.with_fallback_call_name(text_of(child(receiver, "name") or receiver), self.lower(receiver))
            return self._method_expr(self.lower(receiver), text, "()", is_assigned=is_assigned)
        if child(receiver, "receiver") and text_of(receiver) == "self.class":
            return self.this_type() if text == "new" else self.table.member(self.this(), f"{text}()")
        return self._method_expr(self.lower(receiver), text, "", is_assigned=is_assigned)

    def _self_method_expr(self, name: str, *, is_assigned: bool) -> int:
        key = self._key_of_call_on_self(name)
        if key == "new()":
            return self.this_type()
        if is_assigned:
            return self._method_expr(self.this(), name, key.removeprefix(name), is_assigned=True)
        return self.lookup_among([self.this()], key, self.lookup(name))

    def _method_expr(self, receiver: int, name: str, suffix: str, *, is_assigned: bool) -> int:
        if is_assigned:
            return self.member_by_keys(receiver, f"{name}={suffix}", name + suffix)
        return self.table.member(receiver, name + suffix)

    def lookup_value(self, receiver: Node | None, name: Node) -> int:
        if receiver is not None:
            return self.table.member(self.lower(receiver), text_of(name))
        is_absolute = name.parent is not None and name.parent.type == "scope_resolution" and name.prev_sibling
        packages = [*([] if is_absolute else self._enclosing_namespaces()), ""]
        return self.lookup_among(list(map(self.package_expr, packages)), text_of(name))
