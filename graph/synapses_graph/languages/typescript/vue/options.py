"""Read an object of options, of a component, a mixin or a store, as the class that `this` is an instance of."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of, unwrap
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, Scope, ScopeKind
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote
from synapses_graph.languages.typescript.vue.members import (
    Component,
    VueMembers,
    is_default_export,
    key_of,
    literal_in,
    option,
    returned_value,
)
from synapses_graph.languages.typescript.vue.names import INSTANCE, registered

# A script without one of these words is read as if Vue did not exist.
_SIGNS = b"Vue vue defineComponent defineStore defineNuxt methods: computed: .component( (el".split()
_STORE_PATH = re.compile(r"(?:^|/)(?:stores?|vuex)[/.]")
_DIRECTIVE_HOOK = re.compile(rb"(?:bind|inserted|created|beforeMount|mounted)(?:: (?:function)?)? ?\(el\b")
_DATA_OPTION = re.compile(rb"\bdata(?:: (?:function ?)?)? ?\(\)")
_HOLDS_PLAIN_OPTIONS = ("export_statement", "variable_declarator", "assignment_expression", "return_statement")
# A store's options have other names than a component's.
_ROLE_BY_OPTION = {"state": "data", "asyncData": "data", "getters": "computed", "actions": "methods"}
_KIND_BY_REGISTRY = {"components": "component", "directives": "directive", "filters": "filter"}
_ROLES_WITH_THIS = ("options", "computed", "methods", "watch", "nested")
_MAX_DECLARATION_CHARS = 160


class VueOptions(VueMembers):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        is_mixin = "mixin" in path.lower() and _DATA_OPTION.search(self.source)
        self.may_use_vue = bool(is_mixin or _STORE_PATH.search(path)) or any(map(self.source.__contains__, _SIGNS))
        self.roles: dict[int, tuple[str, Component]] = {}  # It says what the literal with this node id declares.
        self.setup_starts: set[int] = set()  # The variables of the blocks that start at these bytes are symbols.
        self.components: list[tuple[Node, Component]] = []
        self._role_by_group: dict[int, tuple[str, Component]] = {}

    def expect_options(self, node: Node, component: Component | None = None) -> Component:
        component = component or self.define_component()
        self.roles[node.id] = ("options", component)
        self.components.append((node, component))
        return component

    def declare_group(self, role: str, value: Node | None, component: Component, make: LazyExpr | None = None) -> None:
        """Give a component the members of a value. A literal's members are defined when it is reached."""
        target = {"props": component.props, "emits": component.events}.get(role, component.instance)
        if (array := literal_in(value, "array")) is not None:
            make = partial(self.instance_of, self.define_strings(subnodes(array), role))
        elif (literal := literal_in(value, "object", "object_type")) is not None:
            self.roles[literal.id] = (role, component)
        self.add_base(target, make or partial(self.lower, value))

    def on_object(self, node: Node, captures: Captures) -> None:
        if self.may_use_vue and node.id not in self.roles and self._is_plain_options(node):
            self.expect_options(node)
        if node.id not in self.roles:
            super().on_object(node, captures)
            if self.may_use_vue and node.id in self.drafts_by_node and _is_directive(node):
                self.drafts_by_node[node.id].fields[INSTANCE] = [self.lazy_value(lambda: UNKNOWN)]
                self.drafts_by_node[node.id].declaration.stands_for_file = is_default_export(node)
            return
        role, component = self.roles[node.id]
        group = self.open_group(node, "" if role == "data" else self._object_name(node) or role.replace("options", ""))
        self._role_by_group[group.ordinal] = (role, component)
        if role == "options":
            self.set_member(group, INSTANCE, partial(self.instance_of, component.instance))
            self._read_options(node, component)
        elif role == "watch":
            for part in subnodes(node):
                self._use_path(child(part, "key") or child(part, "name") or part, component)
                watcher = child(part, "value")
                if handler := literal_in(option(literal_in(watcher, "object"), "handler") or watcher, "string"):
                    self._use_path(handler, component)
        elif role != "nested":
            values: dict[str, Callable[[Node], int]] = {"props": self.prop_value, "computed": self._computed_value}
            self.define_keys(node, values.get(role, self.lower), skips_aliases=role == "methods")
        for pair in children_of_type(node, "pair") if role in ("computed", "watch") else ():
            if (inner := literal_in(child(pair, "value"), "object")) is not None:
                self.roles[inner.id] = ("nested", component)

    def _is_plain_options(self, node: Node) -> bool:
        """A mixin is a plain object, which only its keys give away."""
        if node.type != "object" or node.parent is None or node.parent.type not in _HOLDS_PLAIN_OPTIONS:
            return False
        for part in node.named_children:
            if self.source.startswith((b"methods:", b"computed:"), part.start_byte):
                if children_of_type(child(part, "value"), "method_definition", "pair", "spread_element"):
                    return True
            elif _DATA_OPTION.match(self.source, part.start_byte):
                return literal_in(returned_value(child(part, "value") or part), "object") is not None
        return False

    def _read_options(self, options: Node, component: Component) -> None:
        for part in subnodes(options):
            key, value = key_of(part), child(part, "value") or part
            role = _ROLE_BY_OPTION.get(key, key)
            if role in ("props", "emits", "computed", "methods"):
                self.declare_group(role, value, component)
            elif role == "data":
                self._declare_data(value, component)
            elif role == "inject":
                self.declare_group("inject", value, component)
            elif role == "watch":
                self.roles[value.id] = (role, component)
            elif role in ("mixins", "extends"):
                for mixin in subnodes(value)[::-1] if value.type == "array" else [value]:
                    self.mix_in(component, partial(self.lower, mixin))
            elif role in _KIND_BY_REGISTRY:
                for entry in subnodes(literal_in(value, "object")):
                    make = partial(self.registered_value, child(entry, "value") or entry)
                    self.set_member(component.instance, registered(_KIND_BY_REGISTRY[role], key_of(entry)), make)

    def _declare_data(self, function: Node, component: Component) -> None:
        result = function if function.type == "object" else returned_value(function)
        literal = unwrap(result, ("parenthesized_expression",), 0)
        if literal is not None and literal.type == "object" and not child(function, "return_type"):
            self.declare_group("data", literal, component, lambda: self.lower(literal))
        else:  # A declared type has the fields, and the literal's keys are uses of them.
            declared = literal_in(child(function, "return_type", 0), "object_type")
            self.declare_group("data", declared, component, partial(self.result_of, function))

    def result_of(self, function: Node) -> int:
        return self.awaited_expr(self.table.add_if_known(Op.CALL, self.lower(function)))

    def _computed_value(self, value: Node) -> int:
        return self.table.call_method(self.lower(value), "get") if value.type == "object" else UNKNOWN

    def registered_value(self, value: Node) -> int:
        """A component that is loaded lazily is a function that imports it, or has one as its `loader`."""
        loader = option(literal_in(value, "object"), "loader") or value
        imported = strip_casts(returned_value(loader)) if loader.type in FUNCTION_NODE_TYPES else None
        module = self.imported_module_expr(imported) if imported else UNKNOWN
        return self.table.member(module, "default") if module else self.lower(value)

    def imported_module_expr(self, node: Node) -> int:
        raise NotImplementedError

    def lower_method_definition(self, node: Node) -> int:
        scope = self.scopes_by_node.get(node.id)
        return self.table.symbol(scope.owner) if scope else UNKNOWN

    def _use_path(self, key: Node, component: Component) -> None:
        """A watcher is named after what it watches, such as `user` or `user.name`, and may name its method."""
        line, name = key.start_point[0] + 1, unquote(key).partition(".")[0]
        self.use_member_at(line, name, partial(self.instance_of, component.instance))

    def finish_function(self, draft: DefinitionDraft, node: Node, owner: DefinitionDraft | None = None) -> None:
        if owner is not None and owner.ordinal in self._role_by_group:
            role, component = self._role_by_group[owner.ordinal]
            owner = component.instance if role in _ROLES_WITH_THIS else owner
            first = next((parameter for parameter in draft.parameters[:1] if not parameter.is_declared), None)
            if role == "computed":
                draft.declaration.is_property = True
            elif role == "options" and draft.definition.name == "setup":
                self.add_base(component.instance, partial(self.result_of, node))
                self.setup_starts.add((self.body(node) or node).start_byte)
            if first is not None and (role == "computed" or draft.definition.name == "setup"):
                first.make_expr = partial(
                    self.instance_of, component.instance if role == "computed" else component.props
                )
        super().finish_function(draft, node, owner)

    def _is_module_level(self, scope: Scope) -> bool:
        return (scope.start in self.setup_starts and scope.kind is ScopeKind.BLOCK) or super()._is_module_level(scope)

    def bind_pattern(
        self, pattern: Node, make: LazyExpr, start: int = -1, scope: Scope | None = None, is_declared: bool = True
    ) -> None:
        """A template can read what `setup` destructures, so each of those names is a symbol."""
        if scope is self.scope and pattern.type != "identifier" and self._is_seen_by_templates(pattern):
            self.define_pattern(pattern, make)
        else:
            super().bind_pattern(pattern, make, start, scope, is_declared)

    def _is_seen_by_templates(self, pattern: Node) -> bool:
        if self.scope.start in self.setup_starts:
            return True
        is_exported = self.scope is self.file_scope and self.source.endswith(b"export const ", 0, pattern.start_byte)
        return is_exported and (b"svelte" in self.source or b"vue" in self.source)

    def define_pattern(self, pattern: Node, make: LazyExpr) -> None:
        source = child(pattern.parent, "value") or child(pattern.parent, "right") or pattern
        value = " ".join(text_of(source).partition("\n")[0][:_MAX_DECLARATION_CHARS].split())
        for name, part in self.destructure(pattern, make):
            value_of_part = partial(self._or_default, partial(self.destructured_value, source, part), name)
            variable = self.define_field(name, name, value_of_part)
            variable.definition.signature = f"{{ {text_of(name)} }} = {value}"
            self._open_drafts.pop()
        self.use_pattern(pattern, make)

    def _or_default(self, make: LazyExpr, name: Node) -> int:
        default = child(name.parent, "right") if child(name.parent, "left") == name else None
        return self.table.first(make(), self.lower(default)) if default else make()

    def destructured_value(self, source: Node, make: LazyExpr) -> int:
        return make()

    def component_at(self, node: Node) -> Component | None:
        around = (c for options, c in self.components[::-1] if options.start_byte <= node.start_byte < options.end_byte)
        return next(around, None)


def _is_directive(node: Node) -> bool:
    return node.type == "object" and any(_DIRECTIVE_HOOK.match(part.text or b"") for part in node.named_children)
