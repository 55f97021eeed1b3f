"""Read a Svelte component: its props and events, its reactive declarations, and the stores that `$name` reads."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.components.adapter import ComponentExtractor
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.values import unquote
from synapses_graph.languages.typescript.vue.members import key_of
from synapses_graph.model import EdgeKind, SymbolKind

_RUNES = frozenset({"$state", "$derived", "$props", "$effect", "$bindable", "$inspect", "$host"})
_ROUTE_COMPONENT = re.compile(r"(?:^|/)routes/(?P<folders>(?:[^/]+/)*)(?P<stem>\+page|\+layout)[^/]*$")
_MAX_LAYOUTS_ABOVE = 5


class SvelteExtractor(ComponentExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.may_use_vue = False
        self._route = _ROUTE_COMPONENT.search(path)
        self._dispatchers: set[str] = set()
        # `ComponentProps<typeof Card>` reads this member.
        self.set_member(self.component.instance, "props", partial(self.instance_of, self.component.props))

    def on_export(self, node: Node, captures: Captures) -> None:
        """What the instance's script exports is a prop, or a member of the component such as a method."""
        known = set(self._export_bindings)
        super().on_export(node, captures)
        attributes = self.script_attributes(node)
        if "module" not in attributes and attributes.get("context") != "module":
            self.component.props.fields |= {n: [b] for n, b in self._export_bindings.items() if n not in known}
            for name, binding in self._export_bindings.items():
                binding.is_declared = binding.is_declared or name not in known

    def on_variable(self, node: Node, captures: Captures) -> None:
        call, name = strip_casts(child(node, "value")), self.name_node(node)
        callee = unquote(child(call, "function")) if call is not None and call.type == "call_expression" else ""
        if callee == "createEventDispatcher":
            self._dispatchers.add(text_of(name))
        super().on_variable(node, captures)
        if callee == "$props":
            self._declare_props(node, name)
        elif callee == "createEventDispatcher":
            for part in self.parts_of_type(child(call, "type_arguments", 0)):
                self.declare_group("emits", part, self.component, partial(self.instance, part))

    def _declare_props(self, declarator: Node, pattern: Node) -> None:
        """A prop is declared by its type if there is one, and otherwise by the variable that takes it."""
        taken = self.define_hidden(SymbolKind.CLASS, "")
        for part in subnodes(pattern):
            for name, _ in self.destructure(part, lambda: UNKNOWN)[:1] if part.type != "rest_pattern" else ():
                key = key_of(child(part, "left") or part)
                self.set_member(taken, key, partial(self.lookup, text_of(name)))
                if key == "data" and self._route and (variable := self.find_definition(text_of(name))):
                    variable.values[0].make_expr = partial(self._page_data, variable.values[0].make_expr)
        self.add_base(self.component.props, partial(self.instance_of, taken), is_own=False)
        written = child(declarator, "type", 0) or child(child(declarator, "value"), 1)
        parts = self.parts_of_type(written) if written is None or written.type != "arguments" else []
        for part in parts:
            self.declare_group("props", part, self.component, partial(self.instance, part))
        if doc_type := self.read_doc_types(declarator).variable_type:
            self.add_base(self.component.props, partial(self.doc_instance_expr, doc_type))

    def variable_value(self, node: Node, value: Node | None) -> LazyExpr:
        make = super().variable_value(node, value)
        is_data = self._route and self.scope is self.file_scope and unquote(child(node, "name")) == "data"
        return partial(self._page_data, make) if is_data and value is None else make

    def _page_data(self, declared: LazyExpr | None) -> int:
        """SvelteKit generates the type of `data` from what the `load` functions of the page and its layouts return."""
        assert self._route is not None
        depth = min(self._route["folders"].count("/"), _MAX_LAYOUTS_ABOVE)
        stems = ["./+layout", *("../" * levels + "+layout" for levels in range(1, depth + 1))]
        data = self.define_hidden(SymbolKind.CLASS, "")
        for stem in ["./+page", *stems] if self._route["stem"] == "+page" else stems:
            for specifier in (f"{stem}.js", f"{stem}.server.js"):
                self.add_base(data, partial(self._loaded_by, specifier), is_own=False)
        return self.table.first(declared() if declared else UNKNOWN, self.instance_of(data))

    def _loaded_by(self, specifier: str) -> int:
        return self.awaited_expr(self.table.call_method(self.table.add(Op.MODULE, specifier), "load"))

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        if self._dispatchers and unquote(child(call, "function")) in self._dispatchers:
            self.use_event(child(call, "arguments", 0))

    def on_label(self, node: Node, captures: Captures) -> None:
        """`$: total = ...` declares `total`, unless the script does."""
        super().on_label(node, captures)
        assignment = strip_casts(child(node, "body", 0)) if node.children[0].text == b"$" else None
        if assignment is None or assignment.type != "assignment_expression" or self.scope is not self.file_scope:
            return
        target, value = child(assignment, "left") or assignment, partial(self.lower, child(assignment, "right"))
        names = [text_of(name) for name, _ in self.destructure(target, value)] if "member" not in target.type else []
        if names and not any(name in self.scope.bindings or name.startswith("$") for name in names):
            if target.type == "identifier":
                self.define_field(node, target, value)
            elif target.type.endswith("pattern"):
                self.define_pattern(target, value)

    def lookup(self, name: str, position: int = END_OF_FILE, *, types_only: bool = False) -> int:
        """A store is anything whose `subscribe` passes a value to its callback."""
        if not name.startswith("$") or not self._is_store(name):
            return super().lookup(name, position, types_only=types_only)
        subscribe = self.table.member(super().lookup(name[1:], position), "subscribe")
        return self.table.add_if_known(Op.PARAMETER, self.table.add_if_known(Op.PARAMETER, subscribe))

    def _is_store(self, name: str) -> bool:
        return name not in _RUNES and not self.find_binding_scope(name) and bool(self.find_binding_scope(name[1:]))

    def on_reference_value(self, node: Node, captures: Captures) -> None:
        super().on_reference_value(node, captures)
        if node.child_count == 0 and self.source.startswith(b"$", node.start_byte):
            self.use(EdgeKind.REFERENCES, node, partial(self._store_of, text_of(node)))

    def _store_of(self, name: str) -> int:
        return self.lookup(name[1:]) if self._is_store(name) else UNKNOWN
