"""Tie the start tag of an element in an Angular template to its directives, and to their inputs and outputs."""

import re
from contextlib import suppress
from functools import partial

from msgspec import Struct

from synapses_graph.frameworks.typescript._angular_directives import Port
from synapses_graph.frameworks.typescript._angular_expressions import (
    NOTHING,
    Expression,
    parse_statements,
)
from synapses_graph.frameworks.typescript._angular_links import template_links
from synapses_graph.frameworks.typescript._angular_markup import (
    Attribute,
    Source,
    interpolations,
)
from synapses_graph.frameworks.typescript._angular_types import Locals, TemplateTypes
from synapses_graph.languages.typescript.angular_keys import INPUT, OUTPUT
from synapses_graph.languages.typescript.definitions import SETTER_PREFIX
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import Member, TypeOrInstance, ValueSet, union
from synapses_graph.wiring.written_names import NameUse

_ATTRIBUTE = re.compile(
    r"(?:\[\(|bindon-)(?P<both>[^)]+)|(?:\[|bind-)(?P<property>[^\]]+)|(?:\(|on-)(?P<event>[^)]+)"
    r"|(?:#|ref-)(?P<reference>.+)|let-(?P<variable>.+)|\*(?P<structural>.+)|(?P<plain>.+)"
)


class Binding(Struct, frozen=True):
    kind: str
    name: str
    offset: int
    source: Source
    value: Expression | None = None  # A structural directive's clauses are parsed already.


def binding_of(attribute: Attribute) -> Binding:
    found = _ATTRIBUTE.match(attribute.name)
    kind, name = (found.lastgroup, found[found.lastgroup]) if found and found.lastgroup else ("plain", "")
    return Binding(kind, name, attribute.offset, attribute.value)


class ElementReader:
    def __init__(self, use: NameUse, component: DeclarationRef) -> None:
        self._use = use
        self._component = component
        self._types = TemplateTypes(use, component)

    def _evaluate(self, expression: Expression, known: Locals, ports: list[Port] | None = None) -> ValueSet:
        with suppress(TooDeepError):
            return self._types.evaluate(expression, known, partial(self._accepted, ports or []))
        return ()

    def _statements(self, source: Source, known: Locals) -> ValueSet:
        return union([self._evaluate(statement, known) for statement in parse_statements(source)])

    def _directives(self, tag: str, bindings: list[Binding]) -> dict[TypeOrInstance, str]:
        attributes = {b.name: "" for b in bindings if b.kind in ("property", "event", "both")}
        attributes |= {f"{b.name}Change": "" for b in bindings if b.kind == "both"}
        attributes |= {b.name: b.source.text for b in bindings if b.kind == "plain"}
        with suppress(TooDeepError):
            return self._types.scope.directives(tag.rpartition(":")[2], attributes)
        return {}

    def _bind(self, tag: str, offset: int, bindings: list[Binding], known: Locals) -> Locals:
        """Record the uses in an element's start tag, and return the values of its properties."""
        directives = self._directives(tag, bindings)
        for directive, name in directives.items():
            self._types.use_class(directive, next((b.offset for b in bindings if b.name == name), offset))
        tables = [self._types.scope.ports(directive) for directive in directives]
        values: dict[str, ValueSet] = {}
        for binding in bindings:
            inputs = [table[INPUT + binding.name] for table in tables if INPUT + binding.name in table]
            event = OUTPUT + binding.name + ("Change" if binding.kind == "both" else "")
            outputs = [table[event] for table in tables if event in table] if binding.kind in ("event", "both") else []
            emitters = union([self._use_port(port, binding.offset) for port in outputs])
            if binding.kind == "event":
                self._statements(binding.source, {**known, "$event": self._types.emitted(emitters)})
            elif binding.kind in ("plain", "property", "both"):
                for port in inputs:
                    self._use_port(port, binding.offset)
                values[binding.name] = self._property(binding, known, inputs)
        return values

    def _property(self, binding: Binding, known: Locals, inputs: list[Port]) -> ValueSet:
        if binding.kind == "plain":
            pieces = interpolations(binding.source)
            parts = [[Expression("string", p)] if isinstance(p, str) else parse_statements(p) for p in pieces]
            value = Expression("operator", "+", 0, tuple([part for group in parts for part in group]))
        else:
            value = binding.value or next(iter(parse_statements(binding.source)), NOTHING)
        if binding.kind == "both":
            self._types.assign(value, known)
        if binding.name == "routerLink":
            for link in template_links(self._use.resolver, self._component, value, known):
                self._types.emit(link, binding.offset)
        return self._evaluate(value, known, inputs)

    def _use_port(self, port: Port, offset: int) -> ValueSet:
        setters = self._types.members((port.directive,), SETTER_PREFIX + port.member)
        is_setter = any(isinstance(value, Member) for value in setters)
        self._types.use(setters if is_setter else self._types.members((port.directive,), port.member), offset)
        return self._types.read((port.directive,), port.member)

    def _accepted(self, inputs: list[Port]) -> ValueSet:
        """Return the type that some inputs take. A signal's is what it holds."""
        declared = union([self._types.read((port.directive,), port.member) for port in inputs])
        held = self._types.read(declared, "_held")
        return held if any(isinstance(value, TypeOrInstance) for value in held) else declared
