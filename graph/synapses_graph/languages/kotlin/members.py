"""Define Kotlin's functions, constructors and properties. A function is looked up as `name()`, as in Java."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import (
    CONSTRUCTOR,
    DEFAULTS_KEY,
    EXTENSION_PROPERTY_PREFIX,
    FOREIGN_SPECIFIER,
    HAS_DEFAULT,
    IS_VARIADIC,
    MEMBER_SPECIFIER,
    MULTIPLATFORM_SPECIFIER,
    OVERRIDE_SPECIFIER,
    Op,
    package_key,
)
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes
from synapses_graph.languages.kotlin import platform_of
from synapses_graph.languages.kotlin.java_view import JavaView
from synapses_graph.languages.kotlin.names import Receiver
from synapses_graph.languages.kotlin.types import TYPE_NODES, extended_type, first_child, java_spelling, name_of
from synapses_graph.languages.scopes import NameBinding, Scope, ScopeKind
from synapses_graph.model import CLASS_KINDS, EdgeKind, SymbolKind

_CONTEXT_PARAMETERS = "@ontext"  # This is what `new_syntax` makes of `context(...)`.


class KotlinMembers(JavaView):
    def on_function(self, node: Node, _: Captures) -> None:
        name, modifiers, outer = self.name_node(node), self.modifiers(node), self.scope
        kind = SymbolKind.METHOD if outer.kind is ScopeKind.CLASS else SymbolKind.FUNCTION
        draft = self.define_symbol(kind, node, name, name_of(name))
        self.declare(draft, f"{name_of(name)}()")
        self._enter_callable(draft, node, modifiers)
        body = self.body(node)
        if declared := self.declared_result(node):
            self.expected_returns[self.scope] = self.lazy_value(declared, is_declared=True)
            draft.values.append(self.expected_returns[self.scope])
        elif body is not None and first_child(body, "="):
            draft.values.append(self.lazy_value(partial(self.lower, body), is_declared=True))
        self.scope = outer
        self.apply_modifiers(draft, name, modifiers)
        self.expose_function(draft, modifiers)

    def on_constructor(self, node: Node, _: Captures) -> None:
        keyword = first_child(node, "constructor") or node
        draft = self.define_symbol(SymbolKind.METHOD, node, keyword)
        draft.definition.is_constructor = True
        self.declare(draft, CONSTRUCTOR)
        self._enter_callable(draft, node, modifiers := self.modifiers(node))
        self.apply_modifiers(draft, keyword, modifiers)

    def _enter_callable(self, draft: DefinitionDraft, node: Node, modifiers: dict[str, Node]) -> None:
        is_member = self.scope.kind is ScopeKind.CLASS
        self.enter(ScopeKind.FUNCTION, node, draft)
        if is_member:
            self.member_scopes.add(self.scope)
        draft.declaration.type_parameters = self.bind_type_parameters(self.type_parameters(node))
        parameters = self.parameters(node)
        for parameter, value in zip(
            parameters, self.set_parameters(draft, parameters, extended_type(node)), strict=True
        ):
            if parameter.name is not None:
                self.bind_variable(parameter.name, partial(self.bound_expr, value), parameter.name.end_byte)
        self._bind_context_parameters(modifiers)

    def _bind_context_parameters(self, modifiers: dict[str, Node]) -> None:
        for argument in subnodes(child(modifiers.get(_CONTEXT_PARAMETERS), -1, -1)):
            if argument.named_child_count > 1 and (name := child(argument, 0)):
                self.bind_variable(name, partial(self.instance, child(argument, -1)))

    def set_parameters(
        self, draft: DefinitionDraft, parameters: list[DeclaredParameter], receiver: Node | None = None
    ) -> list[NameBinding]:
        """Record the parameters, with an extension's receiver as the first. Return the values of the others."""
        every = [self.make_parameter(None, receiver), *parameters] if receiver else parameters
        bound = [(p, self.lazy_value(p.typed_value or (lambda: UNKNOWN), is_declared=True)) for p in every]
        self.record_parameters(draft, bound)
        declaration = draft.declaration
        declaration.takes_receiver = receiver is not None
        declaration.parameter_names = tuple(map(_marked_name, every))
        if declaration.kind is SymbolKind.METHOD:  # Functions of a package may differ in type arguments alone.
            declaration.parameter_types = tuple(map(java_spelling, declaration.parameter_types))
        if receiver is not None:
            self.add_receiver(Receiver.INSTANCE, bound[0][1], draft.definition.name)
        return [value for _, value in bound[len(every) - len(parameters) :]]

    def apply_modifiers(self, draft: DefinitionDraft, name: Node, modifiers: dict[str, Node]) -> None:
        declaration, definition = draft.declaration, draft.definition
        declaration.has_internal_linkage = "private" in modifiers or (
            self.path.endswith(".kts") and not declaration.parent
        )
        if "@Deprecated" in modifiers and b"HIDDEN" in (modifiers["@Deprecated"].text or b""):
            declaration.specifiers += (FOREIGN_SPECIFIER,)
        if "external" in modifiers and self.is_library_stub:
            declaration.specifiers += (MEMBER_SPECIFIER,)
        if "override" in modifiers:
            declaration.specifiers += (OVERRIDE_SPECIFIER,)
        is_expected = "expect" in modifiers or draft.declaration.parent in self.expected_classes
        if not is_expected and "actual" not in modifiers:
            return
        # Java cannot say which platform it is for, and finds the JVM's declaration first.
        declaration.is_conditionally_compiled = platform_of(self.path) != "jvm"
        if definition.kind in CLASS_KINDS or definition.kind is SymbolKind.TYPE:
            declaration.specifiers += (MULTIPLATFORM_SPECIFIER,)
            declaration.full_names = (f"{self.packages[self.file_scope]}.{definition.qualified_name}",)
        package = f"expect {self.packages[self.file_scope]}"
        key = f"{definition.qualified_name}{draft.written_parameters or ''}"
        if is_expected:
            self.expected_classes.add(draft.ordinal)
            self.published[package_key(package, key)].append(self.table.symbol(draft.ordinal))
        else:
            declaration.literals = {DEFAULTS_KEY: package_key(package, key)}
            is_member = definition.kind in (SymbolKind.FUNCTION, SymbolKind.METHOD, SymbolKind.VARIABLE)
            expected = self.table.member(self.table.add(Op.PACKAGE, package), key)
            self.use(EdgeKind.OVERRIDES if is_member else EdgeKind.IMPLEMENTS, name, lambda: expected)

    def on_property(self, node: Node, _: Captures) -> None:
        variable = first_child(node, "variable_declaration", "multi_variable_declaration")
        name = first_child(variable, "identifier")
        if variable is None:
            return
        if name is None or self.scope.kind not in (ScopeKind.CLASS, ScopeKind.FILE):
            self.bind_pattern(variable, self.initial_value(node), node.end_byte)
            return
        outer, receiver, declared = self.scope, extended_type(node), first_child(variable, *TYPE_NODES)
        draft = self.define_symbol(SymbolKind.VARIABLE, node, name, name_of(name))
        self.declare(draft, EXTENSION_PROPERTY_PREFIX + name_of(name) if receiver else "")
        self.enter(ScopeKind.BLOCK, node, draft)
        draft.scope = None  # The names in its scope are not its members.
        draft.declaration.type_parameters = self.bind_type_parameters(self.type_parameters(node))
        self._bind_context_parameters(self.modifiers(node))
        if receiver is not None:
            self.set_parameters(draft, [], receiver)
            draft.declaration.is_callable = True  # Several extensions may share a name, as overloads do.
        initial, getter = self.initial_value(node), first_child(node, "getter")

        def inferred() -> int:
            return initial() or (self.expr_in_scope(getter, self.body(getter)) if getter else UNKNOWN)

        draft.values.append(
            self.lazy_value(partial(self.instance, declared) if declared else inferred, is_declared=True)
        )
        self.finish_property(draft, node, name, declared, outer)

    def finish_property(
        self, draft: DefinitionDraft, node: Node, name: Node, declared: Node | None, owner: Scope
    ) -> None:
        self.scope, modifiers = owner, self.modifiers(node)
        draft.declaration.is_property = True
        self.apply_modifiers(draft, name, modifiers)
        for accessor in children_of_type(node, "getter", "setter"):
            annotations = {key: value for key, value in self.modifiers(accessor).items() if key.startswith("@")}
            modifiers |= {f"@{accessor.type[:3]}:{key[1:]}": value for key, value in annotations.items()}
        type_text = java_spelling(self.spell_type(declared)) if declared else ""
        self.expose_property(draft, modifiers, type_text, first_child(node, "var") is not None)

    def on_accessor(self, node: Node, _: Captures) -> None:
        values = self.draft_at(self.scope.owner).values
        self.member_scopes.add(self.enter(ScopeKind.FUNCTION, node))
        if values:
            self.scope.bind("field", self.lazy_value(partial(self.bound_expr, values[0])))
            if first_child(first_child(node.parent, "variable_declaration"), *TYPE_NODES):
                self.expected_returns[self.scope] = values[0]
            if name := first_child(node, "identifier"):
                self.bind_variable(name, partial(self.bound_expr, values[0]))


def _marked_name(parameter: DeclaredParameter) -> str:
    mark = IS_VARIADIC if parameter.is_variadic else HAS_DEFAULT if parameter.is_optional else ""
    return (name_of(parameter.name) if parameter.name else "") + mark
