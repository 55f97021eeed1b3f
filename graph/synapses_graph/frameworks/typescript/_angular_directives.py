"""Find the components, directives and pipes that a template can use, and those that an element selects."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property, lru_cache, partial

from msgspec import Struct

from synapses_graph.frameworks import models_for
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.typescript.angular_keys import DECORATOR, INPUT, OUTPUT, angular_key
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator, TooComplexError
from synapses_graph.wiring.values import Object, Record, Value

_NEGATION = re.compile(r":not\(([^)]*)\)")
_SELECTOR_PART = re.compile(r"""\[\s*([^\]=\s]+)\s*(?:=\s*["']?([^\]"']*)["']?\s*)?\]|([.#]?)([\w-]+)""")
_ALTERNATIVE = re.compile(r"(?:\([^)]*\)|\[[^\]]*\]|[^,])+")


class Listed(Struct, frozen=True):
    """The project's classes in a list such as `imports`."""

    classes: tuple[DeclarationRef, ...] = ()
    is_complete: bool = True


class Port(Struct, frozen=True):
    """An input or an output."""

    directive: TypeOrInstance
    member: str


def literals_of(entity: DeclarationRef) -> Mapping[str, str]:
    return entity.declaration.literals or {}


def classes_with(resolver: Resolver, kind: str, name: str) -> Iterator[DeclarationRef]:
    """Yield the decorated classes of the files that a lookup key lists."""
    for file in filter(None, map(resolver.loader.load_file, resolver.loader.lookup(angular_key(kind, name)))):
        declarations = enumerate(file.outline.declarations)
        yield from (file.entity(n) for n, found in declarations if found.literals and DECORATOR in found.literals)


def term_evaluator(resolver: Resolver, entity: DeclarationRef) -> closing[TermEvaluator]:
    return closing(TermEvaluator(resolver, entity.file, models_for(entity.file.language.family, "")))


def option_items(decorated: Definition, option: str) -> list[Value]:
    calls = [call for call in decorated.decorators() if call.name == literals_of(decorated.entity).get(DECORATOR)]
    return [item for call in calls for item in call.items(f"0.{option}")]


def _listed(resolver: Resolver, entity: DeclarationRef, option: str) -> Listed:
    def read() -> Listed:
        with term_evaluator(resolver, entity) as evaluator, suppress(TooComplexError):
            items = [class_in(item) for item in option_items(evaluator.definition_of(entity), option)]
            classes = tuple([item.entity for item in items if isinstance(item, Definition)])
            return Listed(classes, not any(isinstance(item, Object) and item.is_unknown for item in items))
        return Listed((), is_complete=False)

    return resolver.memo.cached((entity, "angular", option), read, Listed())


def class_in(item: Value) -> Value:
    """See through `forwardRef(() => X)`, the result of `X.forRoot()`, and a host directive's options."""
    call = item.call if isinstance(item, Object | Definition) else None
    if call is not None and isinstance(call.receiver, Definition) and call.receiver.is_class:
        return call.receiver
    if call is not None and call.name == "forwardRef":
        function = call.argument("0")
        return next(iter(function.results()), None) if isinstance(function, Definition) else Object()
    if isinstance(item, Definition) and item.is_instance:
        return item.member("ngModule")
    return item.get("ngModule") or item.get("directive") if isinstance(item, Record) else item


class TemplateScope:
    def __init__(self, resolver: Resolver, component: DeclarationRef) -> None:
        self._resolver = resolver
        self._component = component
        self._by_selected_name: dict[str, list[TypeOrInstance]] = {}

    @cached_property
    def _visible(self) -> Listed:
        """A standalone component lists what it uses. Any other sees what its module declares and imports."""
        component, literals, resolver = self._component, literals_of(self._component), self._resolver
        if "imports" in literals or literals.get("standalone") == "true":
            lists = [Listed((component,)), _listed(resolver, component, "imports")]
        else:
            modules = classes_with(resolver, "class", component.declaration.name)
            modules = (module for module in modules if component in _listed(resolver, module, "declarations").classes)
            lists = [_listed(resolver, module, option) for module in modules for option in ("declarations", "imports")]
        found: dict[DeclarationRef, None] = {}
        for listed in lists:
            for entity in listed.classes:
                if entity not in found and literals_of(entity).get(DECORATOR) == "NgModule":
                    lists.append(_listed(resolver, entity, "exports"))
                found[entity] = None
        return Listed(tuple(found), bool(lists) and all(listed.is_complete for listed in lists))

    def _usable(self, candidates: list[DeclarationRef]) -> list[TypeOrInstance]:
        """If the lists could not all be read, the nearest class is likely to be the one."""
        if not candidates:
            return []
        visible = [TypeOrInstance(entity) for entity in candidates if entity in self._visible.classes]
        if visible or self._visible.is_complete:
            return visible
        file = self._component.file
        allowed = [c for c in candidates if c.file is file or not c.file.language.is_test(c.file.path)]
        nearness = [path_proximity(entity.file.path, file.path) for entity in allowed]
        nearest = [entity for entity, near in zip(allowed, nearness, strict=True) if near == max(nearness)]
        return [TypeOrInstance(nearest[0], inferred=True)] if len(nearest) == 1 else []

    def pipe(self, name: str) -> TypeOrInstance | None:
        named = [
            entity for entity in classes_with(self._resolver, "pipe", name) if literals_of(entity).get("name") == name
        ]
        return next(reversed(self._usable(named)), None)

    def directives(self, tag: str, attributes: Mapping[str, str]) -> dict[TypeOrInstance, str]:
        """Return the directives that select an element, each with the attribute that it was found by, if any."""
        found: dict[TypeOrInstance, str] = {}
        for name in (*attributes, tag, *attributes.get("class", "").split()):
            if name not in self._by_selected_name:
                candidates = classes_with(self._resolver, "selector", name)
                self._by_selected_name[name] = self._usable([c for c in candidates if name in _selected_names(c)])
            for directive in self._by_selected_name[name]:
                is_plain_tag = directive.inferred and name == tag and "-" not in tag
                selector = literals_of(directive.entity)["selector"]
                if not is_plain_tag and _selects(selector, tag, attributes):
                    found.setdefault(directive, name if f"[{name}" in selector else "")
        return found

    def ports(self, directive: TypeOrInstance) -> dict[str, Port]:
        """Return the inputs and outputs under the keys of `literals`, also those of its bases and host directives."""
        ports: dict[str, Port] = {}
        for ancestor in reversed(self._resolver.classes.ancestry(directive.entity).ancestors):
            literals = literals_of(ancestor.entity)
            if "hostDirectives" in literals:
                exposed = partial(self._exposed, ancestor.entity)
                ports |= self._resolver.memo.cached((ancestor.entity, "ports"), exposed, dict[str, Port]())
            ports |= {k: Port(directive, name) for k, name in literals.items() if k.startswith((INPUT, OUTPUT))}
        return ports

    def _exposed(self, host: DeclarationRef) -> dict[str, Port]:
        ports = {}
        with term_evaluator(self._resolver, host) as evaluator, suppress(TooComplexError):
            for item in option_items(evaluator.definition_of(host), "hostDirectives"):
                if isinstance(item, Record) and isinstance(inner := class_in(item), Definition):
                    own = self.ports(TypeOrInstance(inner.entity))
                    for option, prefix in (("inputs", INPUT), ("outputs", OUTPUT)):
                        for written in evaluator.members.items(item.get(option)):
                            names = [prefix + name.strip() for name in str(written).split(":")]
                            ports.update({names[-1]: own[names[0]]} if names[0] in own else {})
        return ports


def _selected_names(entity: DeclarationRef) -> set[str]:
    return {part[0] or part[3] for part in _parts(literals_of(entity).get("selector", ""))}


@lru_cache(maxsize=4096)
def _parts(selector: str) -> list[tuple[str, str, str, str]]:
    return _SELECTOR_PART.findall(selector.replace("\\", ""))


def _selects(selector: str, tag: str, attributes: Mapping[str, str]) -> bool:
    def has(attribute: str, value: str, sign: str, name: str) -> bool:
        if attribute:
            return attribute in attributes and value.lower() in ("", attributes[attribute].lower())
        return name in attributes.get("class" if sign == "." else "id", "").split() if sign else name == tag

    def fits(simple: str) -> bool:
        return all(has(*part) for part in _parts(simple))

    alternatives = (text for text in _ALTERNATIVE.findall(selector) if text.strip())
    return any(fits(_NEGATION.sub("", text)) and not any(map(fits, _NEGATION.findall(text))) for text in alternatives)
