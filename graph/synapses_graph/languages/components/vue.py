"""Read a Vue component: the macros of `<script setup>`, and the names that its template can see."""

import re
from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.components.adapter import ComponentExtractor
from synapses_graph.languages.components.translation import Attribute, Mark, MarkKind
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.languages.typescript.stubs import stub_type
from synapses_graph.languages.typescript.values import unquote
from synapses_graph.languages.typescript.vue import names
from synapses_graph.languages.typescript.vue.members import is_default_export, literal_in, option
from synapses_graph.model import EdgeKind, SymbolKind

_EVENTS_TYPE = re.compile(rb"defineEmits<(\w+)>")
_BEFORE_CAPITAL = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_SLOTS = "$slots"
_REFS = "$refs"
_EMPTY_REF = re.compile(r"(?:ref|shallowRef)\((?:null)?\)")
_NUXT_MODULES = ("#imports", "#components")  # They have what Nuxt would import automatically.


class VueExtractor(ComponentExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.may_use_vue = True
        self.lookup_entries.append((names.COMPONENT_FILES_KEY, path))
        self._has_setup = any("setup" in script.attributes for script in self.translation.scripts)
        self._template_scopes: set[Scope] = set()
        self._slots = self.define_hidden(SymbolKind.CLASS, "")  # Each member is a function of one slot's props.
        self.set_member(self.component.instance, _SLOTS, partial(self.instance_of, self._slots))
        self._refs = self.define_hidden(SymbolKind.CLASS, "")
        self.set_member(self.component.instance, _REFS, partial(self.instance_of, self._refs))
        self._tags_by_ref: dict[str, list[NameBinding]] = {}
        self._refs_taken_by_name: set[str] = set()  # The names of their variables do not matter.
        self._outlet: DefinitionDraft | None = None
        self._slot_types_end = 0
        self._events_type = found[1].decode() if (found := _EVENTS_TYPE.search(self.source)) else None

    def after_first_pass(self) -> None:
        if (exported := self._export_bindings.get("default")) is not None:
            self.mix_in(self.component, partial(self.bound_expr, exported))
        for options, component in self.components:
            if is_default_export(options) or is_default_export(nth_parent(options, 2) or options):
                self.set_member(component.instance, _REFS, partial(self.instance_of, self._refs))
        super().after_first_pass()

    def on_export(self, node: Node, captures: Captures) -> None:
        super().on_export(node, captures)
        if (options := literal_in(child(node, "value"), "object")) is not None:
            self.expect_options(options)

    def _imported_member_expr(self, module: int, name: str) -> int:
        specifier = self.table.rows[module][1]
        if specifier not in _NUXT_MODULES:
            return super()._imported_member_expr(module, name)
        return self.table.add(Op.NAME, name if specifier == "#imports" else names.registered("component", name))

    # These read the macros.

    def read_vue_call(self, call: Node, callee: str) -> None:
        first, component = child(call, "arguments", 0), self.component
        if callee in ("defineProps", "defineEmits"):
            self._declare_from_macro(call, "props" if callee == "defineProps" else "emits")
        elif callee == "withDefaults":
            props = self.call_results[call.id] = partial(self.instance_of, component.props)
            for part in children_of_type(child(call, "arguments", 1), "pair", "method_definition"):
                self.use_member(child(part, "key") or self.name_node(part), props)
        elif callee == "defineModel":
            self._declare_model(call)
        elif callee == "defineSlots":
            self._slot_types_end = call.end_byte
            self.add_base(self._slots, partial(self.instance, child(call, "type_arguments", 0)))
        elif callee == "defineExpose":
            self.add_base(component.instance, partial(self.lower, first), is_own=False)
        elif callee == "useTemplateRef":
            self._refs_taken_by_name.add(unquote(first))
            if not child(call, "type_arguments"):
                self.call_results[call.id] = lambda: self._ref_to(self._component_of_ref(unquote(first)))
        elif callee == "defineOptions" and first is not None:
            self.expect_options(first, component)
        else:
            super().read_vue_call(call, callee)

    def _declare_from_macro(self, call: Node, role: str) -> None:
        if (declared := child(call, "type_arguments", 0)) is None:
            self.declare_group(role, child(call, "arguments", 0), self.component)
        for part in self.parts_of_type(declared):
            self.declare_group(role, part, self.component, partial(self.instance, part))
        if role == "props":
            self.call_results[call.id] = partial(self.instance_of, self.component.props)

    def _declare_model(self, call: Node) -> None:
        """The variable that holds a model is the declaration of its prop and of its event."""
        first, options = child(call, "arguments", 0), child(call, "arguments", -1)
        name = names.camel_case(unquote(first)) if first is not None and first.type == "string" else "modelValue"
        if self.owner.definition.kind is not SymbolKind.VARIABLE:
            self.define_symbol(SymbolKind.VARIABLE, call, call, name)
        variable = partial(self.table.symbol, self.owner.ordinal)
        self.set_member(self.component.props, name, variable)
        self.set_member(self.component.events, f"update:{name}", variable)
        if not child(call, "type_arguments") and options is not None and option(options, "type"):
            self.call_results[call.id] = lambda: self._ref_to(self.prop_value(options))

    def _ref_to(self, value: int) -> int:
        return self.table.instance(stub_type(self.table, "vue", "Ref", self.table.type_of(value)))

    def on_object(self, node: Node, captures: Captures) -> None:
        """In `defineSlots<{ row(props: { item: Item }): any }>()`, each field of the parameter is a symbol."""
        parameter = nth_parent(node, 2) if node.start_byte < self._slot_types_end else None
        if parameter is not None and parameter.type == "required_parameter":
            self.open_group(node, "slots")
        else:
            super().on_object(node, captures)

    def on_type_signature(self, node: Node, captures: Captures) -> None:
        """A type declares an event as `(event: "save", id: number): void`."""
        is_inline = node.parent is not None and self.roles.get(node.parent.id, ("",))[0] == "emits"
        if is_inline or self.owner.definition.name == self._events_type:
            types = self.parts_of_type(child(node, "parameters", 0, "type", 0))
            group = self.define_strings([child(part, 0) or part for part in types], "")
            self.add_base(self.component.events, partial(self.instance_of, group))
        super().on_type_signature(node, captures)

    # These give the template's names their meaning.

    def read_mark(self, mark: Mark, node: Node, value: Node | None) -> None:
        if mark.kind is MarkKind.TEMPLATE:
            scope = self.enter(ScopeKind.FUNCTION, child(node, "body") or node)
            self._template_scopes.add(scope)
            scope.parent = scope.parent if self._has_setup else None  # Only `<script setup>` shows its own names.
        elif mark.kind is MarkKind.DIRECTIVE:
            binding = f"v{names.pascal_case(mark.name)}"
            directive = partial(self._registered, "directive", mark.name, binding)
            self.use(EdgeKind.REFERENCES, node, directive)
            # An object that has no name of its own is reached through its class.
            self.use(
                EdgeKind.REFERENCES, node, lambda: self.table.add_if_known(Op.EITHER, self.table.type_of(directive()))
            )
        elif mark.kind is MarkKind.REF:
            self._read_ref(mark, node)
        elif mark.kind is MarkKind.TEXT:
            self._read_filters(child(value, 0))
        elif mark.kind is MarkKind.SLOT and mark.tag is not None and mark.tag in self.tags:
            self.block_values[self.scope] = self.lazy_value(
                partial(self._props_of_slot, self.tags[mark.tag], mark.name)
            )
        elif mark.kind is MarkKind.OUTLET:
            self._read_outlet(mark.name)
        elif mark.kind is MarkKind.SLOT_PROP:
            self._read_slot_prop(names.camel_case(mark.name), value)
        else:
            super().read_mark(mark, node, value)

    def _read_ref(self, mark: Mark, node: Node) -> None:
        """`ref="form"` fills `$refs.form`, and the variable of that name in `<script setup>`."""
        if mark.tag is not None and mark.tag in self.tags:
            self._tags_by_ref.setdefault(mark.name, []).append(self.tags[mark.tag])
            self.set_member(self._refs, mark.name, partial(self._component_of_ref, mark.name))
        if self._has_setup:
            self.use(EdgeKind.REFERENCES, node, partial(self._setup_variable, mark.name))

    def _setup_variable(self, name: str) -> int:
        draft = None if name in self._refs_taken_by_name else self.drafts_by_name.get((self.file_scope, name))
        is_variable = draft is not None and draft.definition.kind is SymbolKind.VARIABLE
        return self.table.symbol(draft.ordinal) if draft and is_variable else UNKNOWN

    def _component_of_ref(self, name: str) -> int:
        tags = self._tags_by_ref.get(name, ())
        return self.table.either([self.mixin_instance(partial(self.bound_expr, tag)) for tag in tags])

    def variable_value(self, node: Node, value: Node | None) -> LazyExpr:
        """An empty ref without a type holds the component whose tag names it."""
        make, name = super().variable_value(node, value), unquote(child(node, "name"))
        may_be_filled = self._has_setup and self.scope is self.file_scope and not child(node, "type")
        if not may_be_filled or value is None or not _EMPTY_REF.fullmatch(self.source_text(value)):
            return make
        return lambda: self._ref_to(self._component_of_ref(name)) if name in self._tags_by_ref else make()

    def _props_of_slot(self, tag: NameBinding, name: str) -> int:
        slots = self.table.member(self.mixin_instance(partial(self.bound_expr, tag)), _SLOTS)
        return self.table.add_if_known(Op.PARAMETER, self.table.member(slots, name))

    def _read_outlet(self, name: str) -> None:
        """A slot whose props have no declared type passes what its outlet is given."""
        outlet = self._outlet = self.define_hidden(SymbolKind.CLASS, "")
        if name and b"defineSlots" not in self.source:
            self.set_member(self._slots, name, lambda: self.table.function(UNKNOWN, self.instance_of(outlet)))

    def _read_slot_prop(self, name: str, value: Node | None) -> None:
        if self._outlet is not None and name:
            self.set_member(self._outlet, name, lambda: self.table.inferred(self.lower(value)))

    def _read_filters(self, value: Node | None) -> None:
        while value is not None and unquote(child(value, "operator")) == "|" and not self._has_setup:
            applied, value = child(value, "right"), child(value, "left")
            name = child(applied, "function") or applied
            if name is not None and name.type == "identifier":
                self._row_by_node_id[name.id] = self._member_of_instance(names.registered("filter", text_of(name)))

    def component_named(self, tag: Mark) -> int:
        if "." in tag.name:
            namespace, _, name = tag.name.partition(".")
            return self.table.member(self.lookup(namespace), name)
        bindings = (tag.name, names.camel_case(tag.name), names.pascal_case(tag.name))
        return self._registered("component", tag.name, *bindings)

    def _registered(self, kind: str, name: str, *bindings: str) -> int:
        """A constant or an import comes before a variable that only differs from it in case."""
        bound = [binding for binding in bindings if self._has_setup and binding in self.file_scope.bindings]
        if bound:
            chosen = min(bound, key=lambda binding: (self.file_scope, binding) in self.drafts_by_name)
            return self.within(self.file_scope, partial(self.lookup, chosen))
        return self._member_of_instance(names.registered(kind, name))

    def _member_of_instance(self, name: str) -> int:
        """A name that the instance lacks may still be imported automatically."""
        path = self.table.add(Op.SEARCH_PATH, "", 0, (self.instance_of(self.component.instance),))
        return self.table.add(Op.LOOKUP, name, 0, (path,))

    def lookup(self, name: str, position: int = END_OF_FILE, *, types_only: bool = False) -> int:
        row = super().lookup(name, position, types_only=types_only)
        if self.table.rows[row][:2] != (Op.NAME, name) or self._template_scopes.isdisjoint(self.scopes()):
            return row
        return self.instance_of(self.component.instance) if name == "this" else self._member_of_instance(name)

    def receiver_expr(self, receiver: Node | None, access: Node) -> int:
        """A template has unwrapped a ref already, so its `value` is a field of what the ref holds."""
        row = super().receiver_expr(receiver, access)
        if self.source.endswith(b".value", 0, access.end_byte) and self.is_in_template(access.start_byte):
            self._sites.append((EdgeKind.REFERENCES, 0, access.end_point[0] + 1, row))
            return self.table.first(self.table.member(row, "_unref"), row)
        return row

    def spellings(self, attribute: Attribute) -> Iterable[str]:
        name = names.camel_case(attribute.name)
        return dict.fromkeys((name, _BEFORE_CAPITAL.sub("-", name).lower())) if attribute.is_event else (name,)
