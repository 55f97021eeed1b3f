"""Read the calls that make a component or a store, that register something for all templates, or that emit an event."""

import re
from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding
from synapses_graph.languages.typescript.stubs import stub_type
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote
from synapses_graph.languages.typescript.vue import names
from synapses_graph.languages.typescript.vue.members import (
    Component,
    is_default_export,
    key_of,
    literal_in,
    option,
    returned_value,
)
from synapses_graph.languages.typescript.vue.settings import AutoImportSettings
from synapses_graph.languages.typescript.vue.vuex import VuexNames
from synapses_graph.model import SymbolKind

_MAKES_COMPONENT = ("defineComponent", "defineNuxtComponent", "defineCustomElement", "Vue.extend", "Vue", "createApp")
_MAPS_STORE = ("mapState", "mapWritableState", "mapGetters", "mapActions", "mapMutations")
_EMITS = re.compile(r"(?:\w+\.)?\$emit|(?:ctx\.|context\.)?emits?")
# The receiver is an application, or Vue itself before version 3.
_REGISTERS = re.compile(r"(?s)(?:_?Vue|(?:[\w$]+\.)?\w*[aA]pp\b.*?|\w+(?=\.component))\s*\.(component|directive|mixin)")
_GLOBAL_PROPERTIES = (b"Vue.prototype", b".globalProperties")
_MAKES_REFS = (b"storeToRefs(", b"toRefs(")
_MAX_CALLEE_BYTES = 1000


class VueCalls(VuexNames):
    _export_bindings: dict[str, NameBinding]

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.call_results: dict[int, LazyExpr] = {}  # No stub can say what the calls with these node ids return.
        self._settings = (
            AutoImportSettings(path, self.source) if AutoImportSettings.may_be_in(path, self.source) else None
        )
        self.may_use_vue = self.may_use_vue or self._settings is not None

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        callee = self.callee_node(call) if self.may_use_vue else None
        if callee is not None and callee.end_byte - callee.start_byte < _MAX_CALLEE_BYTES:
            self.read_vue_call(call, self.source_text(callee))

    def shape_of_call(self, call: Node) -> int:
        return self.call_results[call.id]() if call.id in self.call_results else super().shape_of_call(call)

    def read_vue_call(self, call: Node, callee: str) -> None:
        if self._settings is not None:
            self.lookup_entries += self._settings.entries_of_call(call, callee)
        if callee in _MAKES_COMPONENT:
            self._read_component(call, callee)
        elif callee == "defineStore":
            self._read_store(call)
        elif callee == "defineAsyncComponent" and (loader := child(call, "arguments", 0)):
            self.call_results[call.id] = partial(self.registered_value, loader)
        elif callee in _MAPS_STORE:
            self._read_mapped_store(call, callee)
        elif callee.endswith(("dispatch", "commit")):
            self.use_store_method(call, callee)
        elif callee == "defineNuxtPlugin":
            self._read_plugin(call)
        elif "emit" in callee and _EMITS.fullmatch(callee):
            self.use_event(child(call, "arguments", 0))
        elif callee == "Vue.filter":
            self._read_registration(call, "filter")
        elif callee.endswith(("component", "directive", "mixin")) and (found := _REGISTERS.fullmatch(callee)):
            self._read_registration(call, found[1])

    def _read_component(self, call: Node, callee: str) -> None:
        if (options := literal_in(child(call, "arguments", 0), "object")) is None:
            return
        instance = self.expect_options(options).instance
        if callee not in ("Vue", "createApp"):
            self.call_results[call.id] = partial(self.table.symbol, instance.ordinal)
            instance.declaration.stands_for_file = is_default_export(call)

    def _read_store(self, call: Node) -> None:
        """`defineStore` returns a function that returns the store."""
        arguments = self.arguments(call)[:2]
        if setup := next((node for node in arguments if node.type in FUNCTION_NODE_TYPES), None):
            self.setup_starts.add((self.body(setup) or setup).start_byte)
            self.call_results[call.id] = lambda: self.table.function(self.result_of(setup))
        elif options := next((node for node in arguments if node.type == "object"), None):
            store = self.define_hidden(SymbolKind.CLASS, "")
            self.expect_options(options, Component(store, store, store))
            self.call_results[call.id] = lambda: self.table.function(self.instance_of(store))

    def _read_mapped_store(self, call: Node, helper: str) -> None:
        """`mapActions(useCart, ["add"])` and `mapState(useCart, { n: "count" })` stand for the store's own members."""
        use_store, keys = child(call, "arguments", 0), child(call, "arguments", 1)
        if use_store is None or use_store.type != "identifier":
            self.call_results[call.id] = self.map_from_vuex(call, helper)
            return
        mapped, store = self.define_hidden(SymbolKind.CLASS, ""), partial(self.result_of, use_store)
        for part in subnodes(keys):
            if (key := child(part, "value") or part).type == "string":
                self.use_member(key, store)
                self.set_member(mapped, key_of(part), partial(self._property_or_item_expr, store, unquote(key)))
        self.call_results[call.id] = partial(self.instance_of, mapped)

    def destructured_value(self, source: Node, make: LazyExpr) -> int:
        if not self.source.startswith(_MAKES_REFS, source.start_byte):
            return make()
        value = self.table.first(self.table.member(row := make(), "_unref"), row)
        return self.table.instance(stub_type(self.table, "vue", "Ref", self.table.type_of(value)))

    def use_event(self, event: Node | None) -> None:
        if event is not None and event.type == "string" and (component := self.component_at(event)):
            for name in dict.fromkeys((unquote(event), names.camel_case(unquote(event)))):
                self.use_member_at(event.start_point[0] + 1, name, partial(self.instance_of, component.events))

    # These give every component of the application a member.

    def _read_registration(self, call: Node, kind: str) -> None:
        name, value = child(call, "arguments", 0), child(call, "arguments", -1)
        if name is None or value is None or (name == value) != (kind == "mixin"):
            return
        if kind in ("component", "mixin") and value.type == "object":
            self.expect_options(value)
        if kind == "mixin":
            self.publish_global(names.GLOBAL_MIXINS, partial(self.mixin_instance, partial(self.lower, value)))
        elif name.type == "string":
            if kind != "component" and value.type in FUNCTION_NODE_TYPES:
                self.define_function_value(value, name, call)
            self.publish_global(names.registered(kind, unquote(name)), partial(self.registered_value, value))
        elif kind == "component":
            self.lookup_entries.append((names.COMPUTED_REGISTRATIONS_KEY, self.path))

    def _read_plugin(self, call: Node) -> None:
        """What a plugin of Nuxt's returns under `provide` is a global property, with a dollar sign before its name."""
        plugin = child(call, "arguments", 0)
        setup = option(literal_in(plugin, "object"), "setup") or plugin
        provided = literal_in(option(literal_in(returned_value(setup), "object"), "provide"), "object")
        for part in children_of_type(provided, "pair", "method_definition", "shorthand_property_identifier"):
            self.publish_global(f"${key_of(part)}", partial(self._provided_value, setup, key_of(part)))

    def _provided_value(self, setup: Node | None, name: str) -> int:
        return self.table.member(self.table.member(self.result_of(setup), "provide"), name) if setup else UNKNOWN

    def on_written_member(self, target: Node, captures: Captures) -> None:
        super().on_written_member(target, captures)
        owner = child(target, "object") if self.may_use_vue else None
        if owner is not None and self.source.endswith(_GLOBAL_PROPERTIES, owner.start_byte, owner.end_byte):
            name = text_of(child(target, "property") or target)
            self.publish_global(name, partial(self.lower, child(target.parent, "right")))

    def _query_matches(self, root: Node) -> Iterable[tuple[int, Captures]]:
        self.lookup_entries += self._settings.entries_of_program(root) if self._settings else []
        return super()._query_matches(root)

    def _with_file_as_symbol(self, make: LazyExpr) -> int:
        if self.table.rows[row := make()][0] != Op.CALL and self.table.rows[row][0] != Op.INSTANCE:
            return row
        store = self.define_hidden(SymbolKind.VARIABLE, "")
        store.values.append(self.lazy_value(lambda: row, is_declared=True))
        store.declaration.stands_for_file = True
        return self.table.symbol(store.ordinal)

    def after_first_pass(self) -> None:
        super().after_first_pass()
        # A store of Svelte's that is exported by default has no name, so its file stands for it.
        if (default := self._export_bindings.get("default")) and default.make_expr and b"svelte/store" in self.source:
            default.make_expr = partial(self._with_file_as_symbol, default.make_expr)
        if not self.drafts[0].definition.is_test and not self.path.endswith((".vue", ".svelte")):
            stem = self.path.removesuffix("/index.ts").removesuffix("/index.js").rpartition("/")[2].partition(".")[0]
            exported = (names.camel_case(stem) if name == "default" else name for name in self._export_bindings)
            self.lookup_entries += [(names.export_key(name), self.path) for name in dict.fromkeys(exported)]
