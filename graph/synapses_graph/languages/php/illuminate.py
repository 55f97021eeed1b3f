"""The types that Laravel's conventions give, where a stub cannot say them because they rest on a name or a string."""

import re
from functools import partial
from typing import Final

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.php.dql import DqlRecorder
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.values import is_class_literal
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.model import SymbolKind

# A class's `arguments` have the classes that these attributes name, and the class of each cast under `$field`.
CLASS_ATTRIBUTES: Final = ("UseEloquentBuilder", "UseFactory", "UseModel", "CollectedBy")
SCOPE: Final = "Scope"  # A method with the attribute of this name has it among its `literals`.
FACADE_ACCESSOR: Final = "getFacadeAccessor"
_SERVICES = "<container>"  # This package has a hidden variable for each name that the project binds.
_CURRENT_USER = "<user>"
_BUILDER = r"\Illuminate\Database\Eloquent\Builder"
# Code seldom writes the type arguments of these, so what it returns or is passed says more.
_is_generic = re.compile(
    r"Illuminate\\(?:Contracts\\)?(?:Database\\Eloquent\\(?:Relations\\\w+|Builder|Collection|Factories\\Factory)"
    r"|Support\\(?:Lazy)?Collection|Pagination\\\w+)$"
).match
_is_scope = re.compile(rb"(?:[^(]*#\[Scope\]|[\w\s]*function\s+scope[A-Z])").match
_is_container = re.compile(rb"(?:\bapp|\bapp\(\)|\bApp|[cC]ontainer|getInstance\(\))\s*(?:->|::)$").search
_is_guard = re.compile(
    rb"(?:\b[aA]uth|\bauth\([^()]*\)|\bguard\([^()]*\)|[rR]equest(?:\(\))?|\$this)\s*(?:\??->|::)$"
).search
_returns_relation = re.compile(
    rb"return\s+\$this\s*->(?:has(?:One|Many)|belongsTo|morph(?:One|Many|ToMany|edByMany))\w*\("
).search
_can_log_in = re.compile(rb"Illuminate\\(?:Foundation\\Auth\\User|(?:Contracts\\)?Auth\\Authenticatable)").search
_takes_relation = re.compile(rb"\w*[wW]here(?:Has|DoesntHave)|with(?:Count|Exists)?|load(?:Count|Missing)?").fullmatch
_BINDERS = (b"bind", b"bindIf", b"singleton", b"singletonIf", b"scoped", b"instance")
_RESOLVING_FUNCTIONS = (b"app", b"resolve", b"\\app")
_SPECIAL_CALLS = frozenset((*_RESOLVING_FUNCTIONS, b"make", b"makeWith", b"user"))


class IlluminateTypes(DqlRecorder):
    def _lacks_type_arguments(self, declared: Node | None) -> bool:
        if declared is None or self.is_library_stub or declared.type == "primitive_type":
            return False
        names = re.findall(r"[\w\\]+", text_of(declared))
        return any(_is_generic(self.full_name(name, declared.start_byte)) for name in names)

    def declared_result(self, function: Node) -> LazyExpr | None:
        if self._lacks_type_arguments(function.child_by_field_name("return_type")):
            documented = self.docblock(function).type_of("return")
            # A relation's second type argument is the model that declares it, which says nothing of its results.
            if documented is None or not documented.arguments or self._is_relation(function):
                return None if self.body(function) else super().declared_result(function)
        elif function.type == "method_declaration":
            if self.source_text(self.name_node(function)) == FACADE_ACCESSOR:
                return partial(self._resolved, child(function, "body", 0, 0))
            if not function.child_by_field_name("return_type") and self._is_relation(function):
                return None
        return super().declared_result(function)

    def _is_relation(self, function: Node) -> bool:
        return bool(_returns_relation(self.source, *function.byte_range))

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        parameters = super().parameters(function)
        if parameters and function.type in self.lambda_nodes:
            for parameter, node in zip(parameters, subnodes(child(function, "parameters")), strict=False):
                if self._lacks_type_arguments(node.child_by_field_name("type")):
                    parameter.typed_value = None
            if parameters[0].typed_value is None and (constrained := self._constrained_relation(function)):
                parameters[0].typed_value = partial(self._related_query, *constrained)
        elif parameters and _is_scope(self.source, function.start_byte):
            declared = child(function, "parameters", 0, "type")
            if self._lacks_type_arguments(declared) or (declared is None and self._may_be_model()):
                parameters[0].typed_value = partial(self._own_query, function.start_byte)
        return parameters

    def _may_be_model(self) -> bool:
        return b"Illuminate" in self.source or "/Models/" in self.path

    def _constrained_relation(self, closure: Node) -> tuple[Node, str] | None:
        """Return the query and the path in `$query->whereHas('path', closure)` or `->with(['path' => closure])`."""
        holder = closure.parent
        if holder is None or holder.type not in ("argument", "array_element_initializer"):
            return None
        call = nth_parent(holder, 2 if holder.type == "argument" else 4)
        name, query = child(call, "name"), child(call, 0)
        path = string_value(child(call, "arguments", 0, -1) if holder.type == "argument" else child(holder, 0))
        return (query, path) if name and query and path and _takes_relation(name.text or b"") else None

    def _related_query(self, query: Node, path: str) -> int:
        row = self.class_or_value(query)
        for name in path.partition(" ")[0].split("."):
            row = self.table.call_method(self.table.member(row, "$_model"), f"{name}()")
        return row

    def _own_query(self, position: int) -> int:
        return self.table.instance(
            self.table.add_if_known(Op.INDEX, self.class_named(_BUILDER, position), self.static_type())
        )

    def call(self, node: Node) -> int:
        name = self.callee_node(node)
        if name is None or (written := self.source[name.start_byte : name.end_byte]) not in _SPECIAL_CALLS:
            return super().call(node)
        receiver, first = (max(node.start_byte, name.start_byte - 60), name.start_byte), child(node, "arguments", 0, -1)
        if written == b"user":
            is_current = _is_guard(self.source, *receiver) and (
                b"$this" not in self.source[slice(*receiver)][-8:] or b"FormRequest" in self.source
            )
            special = self.table.inferred(self._bound_service(_CURRENT_USER)) if is_current else UNKNOWN
            return self.table.first(super().call(node), special) if special else super().call(node)
        is_function = node.type == "function_call_expression"
        if is_function != (written in _RESOLVING_FUNCTIONS) or not (
            is_function or _is_container(self.source, *receiver)
        ):
            return super().call(node)
        return self.table.first(self._resolved(first), super().call(node)) if first else super().call(node)

    def _resolved(self, key: Node | None) -> int:
        """Return what the container gives for a class or for a name."""
        if key is None or (name := string_value(key)) is None:
            return self.table.instance(self.lower(key))
        return self.table.instance(self.class_in_string(name, key)) if "\\" in name else self._bound_service(name)

    def _bound_service(self, name: str) -> int:
        return self.table.value_of(self._published((_SERVICES,), name, UNKNOWN))

    def _bind_service(self, name: str, make: LazyExpr) -> None:
        draft = self.define_hidden(SymbolKind.VARIABLE, name)
        draft.values.append(self.lazy_value(make, is_declared=True))
        self.published[package_key(_SERVICES, name)].append(self.table.symbol(draft.ordinal))

    def _made_by(self, maker: Node) -> int:
        if maker.type in self.lambda_nodes:
            return self.table.add_if_known(Op.CALL, self.lower(maker))
        return self._resolved(maker) if is_class_literal(maker) or string_value(maker) else self.lower(maker)

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        name = call.child_by_field_name("name")
        if name is not None and self.source[name.start_byte : name.end_byte] in (*_BINDERS, b"alias"):
            arguments = self.arguments(call)[:: -1 if name.text == b"alias" else 1]
            is_binding = len(arguments) == 2 and _is_container(self.source, call.start_byte, name.start_byte)
            if is_binding and (key := string_value(arguments[0])) and not self.owner.definition.is_test:
                self._bind_service(key, partial(self._made_by, arguments[1]))

    def on_properties(self, node: Node, captures: Captures) -> None:
        super().on_properties(node, captures)
        name, value = child(node, -1, "name"), child(node, -1, "default_value")
        if name is not None and name.text in (b"$singletons", b"$bindings") and b"ServiceProvider" in self.source:
            for key, service in _classes_by_key(value):
                self._bind_service(key, partial(self._resolved, service))
        elif name is not None and name.text == b"$casts":
            self._add_casts(value)

    def on_return(self, value: Node, captures: Captures) -> None:
        super().on_return(value, captures)
        if self.owner.definition.name == "casts":
            self._add_casts(value)

    def _add_casts(self, array: Node | None) -> None:
        for field, cast in _classes_by_key(array):
            self._add_argument(self.draft_at(self.enclosing_type()), f"${field}", cast)

    def _add_argument(self, draft: DefinitionDraft, key: str, value: Node | None) -> None:
        draft.arguments = (draft.arguments or {}) | {key: self.lazy_value(partial(self.lower, value))}

    def on_attribute_use(self, attribute: Node, captures: Captures) -> None:
        super().on_attribute_use(attribute, captures)
        name = text_of(child(attribute, 0) or attribute)
        if name in CLASS_ATTRIBUTES:
            self._add_argument(self.owner, name, child(attribute, "parameters", 0, -1))
        elif name == SCOPE:
            self.owner.declaration.literals = (self.owner.declaration.literals or {}) | {SCOPE: ""}

    def on_class(self, node: Node, captures: Captures) -> None:
        is_outermost = self.scope.kind is ScopeKind.FILE
        super().on_class(node, captures)
        user = self.owner
        is_candidate = user.definition.name == "User" and is_outermost and not user.definition.is_test
        if is_candidate and _can_log_in(self.source):
            self._bind_service(_CURRENT_USER, lambda: self.table.instance(self.table.symbol(user.ordinal)))


def _classes_by_key(array: Node | None) -> list[tuple[str, Node]]:
    entries = (subnodes(entry) for entry in children_of_type(array, "array_element_initializer"))
    return [
        (key, parts[1])
        for parts in entries
        if len(parts) == 2 and (key := string_value(parts[0])) and is_class_literal(parts[1])
    ]
