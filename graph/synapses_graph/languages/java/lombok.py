"""Declare the members that Lombok generates. They are no symbols: a use of an accessor is a use of its field.

Lombok reads nothing but the class that it extends, so this needs no other file. `lombok.config` is not read.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import CONSTRUCTOR, Op
from synapses_graph.languages.grammar import child, children_of_type, text_of
from synapses_graph.languages.java.annotations import Annotations
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.model import SymbolKind

if TYPE_CHECKING:
    from synapses_graph.languages.java.adapter import JavaExtractor

_LOGGERS = {
    "Slf4j": "org.slf4j.Logger",
    "XSlf4j": "org.slf4j.ext.XLogger",
    "Log4j": "org.apache.log4j.Logger",
    "Log4j2": "org.apache.logging.log4j.Logger",
    "Log": "java.util.logging.Logger",
    "CommonsLog": "org.apache.commons.logging.Log",
    "JBossLog": "org.jboss.logging.Logger",
    "Flogger": "com.google.common.flogger.FluentLogger",
}
_BOOLEAN_PREFIX = re.compile(r"is(?=[^a-z])")
_PLURAL_ENDING = re.compile(r"ies$|(?<=hild)ren$|(?:(?<=ss|us|ch|sh)|(?<=x))es$|s$")


class Field(Struct):
    """A field, a record's component, or a parameter of a method that has a builder."""

    name: str
    ordinal: int
    type: Node | None
    value: LazyExpr
    annotations: Annotations
    is_initialized: bool = False


class LombokClass:
    """Adds the members of one class, whose scope is the adapter's current one."""

    def __init__(self, adapter: "JavaExtractor", node: Node, draft: DefinitionDraft, fields: list[Field]) -> None:
        self._adapter = adapter
        self._table = adapter.table
        self._node = node
        self._draft = draft
        self._annotations = adapter.lombok.annotations(node)
        self._fields = fields
        self._instance_fields = [field for field in fields if not field.annotations.has_keyword("static")]
        self._this = partial(adapter.within, adapter.scope, adapter.this)

    def generate(self) -> None:
        for field in self._fields:
            self._add_accessors(field)
        self._add_constructors()
        self._add_builders()
        if "FieldNameConstants" in self._annotations:
            self._add_field_names()
        for annotation, logger in _LOGGERS.items():
            if annotation in self._annotations:
                self._add_variable("log", partial(self._external_instance, logger))

    def _external_instance(self, name: str) -> int:
        return self._table.instance(self._adapter.qualified(name))

    def _is_generated(self, field: Field, own: str, *implied_by: str) -> bool:
        if own in field.annotations:
            return not field.annotations.text(own).endswith("NONE")
        is_wanted = any(name in self._annotations for name in (own, *implied_by))
        return is_wanted and not field.annotations.has_keyword("static")

    def _accessor_option(self, field: Field, name: str) -> str:
        return field.annotations.text("Accessors", name) or self._annotations.text("Accessors", name)

    def _base_name(self, field: Field) -> str:
        """Return a field's name without the prefix that `@Accessors` names, as in `mCount`."""
        for prefix in re.findall(r"\w+", self._accessor_option(field, "prefix")):
            rest = field.name.removeprefix(prefix)
            if rest and rest != field.name and not (prefix[-1].isalpha() and rest[0].islower()):
                return rest[0].lower() + rest[1:]
        return field.name

    def _add_accessors(self, field: Field) -> None:
        name, is_fluent = self._base_name(field), self._accessor_option(field, "fluent") == "true"
        is_boolean = field.type is not None and field.type.type == "boolean_type"
        stem = _capitalized(name[2:] if is_boolean and _BOOLEAN_PREFIX.match(name) else name)
        if self._is_generated(field, "Getter", "Data", "Value"):
            self._add_method(name if is_fluent else f"{'is' if is_boolean else 'get'}{stem}", field.value, (), field)
        if self._is_generated(field, "Setter", "Data") and not field.annotations.has_keyword("final"):
            # `lombok.config` may make setters chain. If they do not, no code uses their result.
            self._add_method(name if is_fluent else f"set{stem}", self._this, [field], field)
        if self._is_generated(field, "With", "Wither"):
            self._add_method(f"with{stem}", self._this, [field], field)

    def _add_constructors(self) -> None:
        final = [field for field in self._instance_fields if field.annotations.has_keyword("final")]
        every = [field for field in self._instance_fields if not (field.is_initialized and field in final)]
        required = [f for f in every if f in final or ("NonNull" in f.annotations and not f.is_initialized)]
        forms = {"NoArgsConstructor": [], "RequiredArgsConstructor": required, "AllArgsConstructor": every}
        for annotation, fields in (forms | {"Data": required, "Value": every}).items():
            if annotation in self._annotations:
                if annotation in forms:
                    self._add_method(CONSTRUCTOR, None, fields)
                option = "staticName" if annotation in forms else "staticConstructor"
                if factory := self._annotations.text(annotation, option):
                    self._add_method(factory, self._this, fields)

    def _add_builders(self) -> None:
        name, adapter = self._draft.definition.name, self._adapter
        for annotation in ("Builder", "SuperBuilder"):
            if annotation in self._annotations:
                self._add_builder(self._annotations, annotation, name, self._instance_fields, self._this)
        by_name = {field.name: field.ordinal for field in self._instance_fields}
        for method in children_of_type(adapter.body(self._node), "constructor_declaration", "method_declaration"):
            if "Builder" in (annotations := adapter.lombok.annotations(method)):
                parameters = []
                for node in children_of_type(child(method, "parameters"), "formal_parameter"):
                    written, declared = text_of(adapter.name_node(node)), child(node, "type")
                    value = partial(adapter.instance, declared)
                    own = adapter.lombok.annotations(node)
                    parameters.append(Field(written, by_name.get(written, 0), declared, value, own))
                result = child(method, "type")
                built = partial(adapter.instance, result) if result else self._this
                built_name = _capitalized(text_of(result).partition("<")[0]) if result else name
                self._add_builder(annotations, "Builder", built_name, parameters, built)

    def _add_builder(self, on: Annotations, annotation: str, name: str, fields: list[Field], built: LazyExpr) -> None:
        adapter, table, outer = self._adapter, self._table, self._adapter.scope
        builder = self._enter_nested_class(on.text(annotation, "builderClassName") or f"{name}Builder")
        symbol = table.symbol(builder.ordinal)
        if annotation == "SuperBuilder" and (base := child(self._node, "superclass", 0)):
            base_name = text_of(base).partition("<")[0].rpartition(".")[2]
            builder.bases.append(adapter.lazy_value(lambda: table.member(adapter.lower(base), f"{base_name}Builder")))

        def itself() -> int:
            return table.instance(table.self_type(symbol))

        prefix = on.text(annotation, "setterPrefix")
        for field in fields:
            plural = self._base_name(field)
            names = [plural]
            if "Singular" in field.annotations:
                names.append(field.annotations.text("Singular") or _singular(plural))
                self._add_method(f"clear{_capitalized(plural)}", itself, (), field)
            for method in names:
                self._add_method(prefix + _capitalized(method) if prefix else method, itself, [field], field)
        self._add_method(on.text(annotation, "buildMethodName") or "build", built, ())
        adapter.scope = outer
        self._add_method(on.text(annotation, "builderMethodName") or "builder", partial(table.instance, symbol), ())
        if on.text(annotation, "toBuilder") == "true":
            self._add_method("toBuilder", partial(table.instance, symbol), ())

    def _add_field_names(self) -> None:
        outer = self._adapter.scope
        self._enter_nested_class(self._annotations.text("FieldNameConstants", "innerTypeName") or "Fields")
        for field in self._instance_fields:
            self._add_variable(field.name, partial(self._table.builtin_instance, "String"), field.ordinal)
        self._adapter.scope = outer

    def _enter_nested_class(self, name: str) -> DefinitionDraft:
        """The source may declare the class itself, to add members of its own."""
        adapter = self._adapter
        for draft in (*adapter.drafts, *adapter.hidden_drafts):
            declared = draft.declaration
            is_it = (declared.name, declared.kind, declared.parent) == (name, SymbolKind.CLASS, self._draft.ordinal)
            if is_it and draft.scope is not None:
                adapter.scope = draft.scope
                return draft
        adapter.declare(draft := adapter.define_hidden(SymbolKind.CLASS, name))
        adapter.enter_synthetic_scope(ScopeKind.CLASS, draft)
        return draft

    def _add_variable(self, name: str, value: LazyExpr, ordinal: int = 0) -> None:
        if name not in self._adapter.scope.bindings:
            self._adapter.define_generated_variable(name, value, ordinal)

    def _add_method(
        self, name: str, result: LazyExpr | None, parameters: Sequence[Field], field: Field | None = None
    ) -> None:
        adapter, key = self._adapter, name if name == CONSTRUCTOR else f"{name}()"
        if name != CONSTRUCTOR and self._is_written(key, len(parameters)):
            return
        method = adapter.define_hidden(SymbolKind.METHOD, name)
        method.declaration.stands_for = field.ordinal if field else 0
        if result is not None:
            method.values.append(adapter.lazy_value(result, is_declared=True))
        declared = [adapter.make_parameter(None, parameter.type) for parameter in parameters]
        values = [adapter.lazy_value(parameter.value, is_declared=True) for parameter in parameters]
        adapter.record_parameters(method, list(zip(declared, values, strict=True)))
        adapter.declare(method, key)

    def _is_written(self, key: str, count: int) -> bool:
        """Lombok leaves a method out if one of its name and number of parameters exists."""
        adapter = self._adapter
        rows = [self._table.rows[adapter.bound_expr(binding)] for binding in adapter.scope.bindings.get(key, ())]
        methods = [adapter.draft_at(row[2]).declaration for row in rows if row[0] == Op.SYMBOL]
        return any(len(method.parameter_types) == count for method in methods)


def _capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]


def _singular(name: str) -> str:
    return _PLURAL_ENDING.sub(lambda ending: "y" if ending[0] == "ies" else "", name)
