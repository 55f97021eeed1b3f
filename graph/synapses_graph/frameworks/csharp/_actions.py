"""Find the controllers in a file and their actions, and read their attributes."""

import re
from collections.abc import Iterator

from synapses_graph.languages.terms import TYPE_ARGUMENT
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.calls import Call, step_of, step_of_call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import Step

_GUARD = re.compile(
    r"(?:Authorize|AllowAnonymous|(?:Auto)?ValidateAnti[fF]orgeryToken|RequireHttps|EnableRateLimiting|\w+Filter)Attribute"
    r"|I(?:Async)?\w+Filter"
)


def parts_of(owner: Definition) -> list[Definition]:
    """Return a class and its ancestors, with every part of those that are partial."""
    evaluator, parts = owner.evaluator, {}
    for ancestor in _whole_class(owner).ancestors():
        entity = ancestor.entity  # A part's members are in an extension inside it.
        for part in (entity.parent, entity) if entity.declaration.is_extension else (entity,):
            parts[part] = evaluator.definition_of(part)
    return list(parts.values())


def _whole_class(part: Definition) -> Definition:
    """One part of a partial class stands for them all."""
    file, classes = part.entity.file, part.evaluator.resolver.classes
    for number, hidden in enumerate(file.outline.hidden_declarations if part.entity.declaration.is_partial else ()):
        if hidden.is_extension and hidden.parent == part.entity.ordinal:
            for whole in classes.types_extended_by(file.entity(~number)):
                if isinstance(whole, TypeOrInstance):
                    return part.evaluator.definition_of(whole.entity)
    return part


def kind_of(attribute: Call) -> str:
    """Return the name of an attribute's class, or of the external class that it extends, without the suffix."""
    callee = attribute.callee
    path = next(iter(callee.external_bases()), "") if isinstance(callee, Definition) else attribute.path
    return (path if path.endswith("Attribute") else attribute.lazy.label()).removesuffix("Attribute")


def attributes(definition: Definition, *kinds: str) -> list[Call]:
    return [attribute for attribute in definition.decorators() if kind_of(attribute) in kinds]


def inherited(owners: list[Definition], *kinds: str) -> list[Call]:
    """Return these attributes of the first owner that has any, because they hide those further up."""
    return next(filter(None, (attributes(owner, *kinds) for owner in owners)), [])


def guards(owners: list[Definition]) -> Iterator[Step]:
    for attribute in (attribute for owner in reversed(owners) for attribute in owner.decorators()):
        callee = attribute.callee
        names = callee.external_bases() if isinstance(callee, Definition) else [attribute.path]
        if any(map(_GUARD.fullmatch, names)):
            is_indirect = attribute.path in (
                "ServiceFilterAttribute",
                "TypeFilterAttribute",
                "MiddlewareFilterAttribute",
            )
            yield (step_of(attribute.argument(f"{TYPE_ARGUMENT}|0")) if is_indirect else None) or step_of_call(
                attribute
            )


def methods_with_overridden(parts: list[Definition]) -> list[list[Definition]]:
    """Return each method of a class, followed by the methods that it overrides."""
    by_signature: dict[tuple[str, object], list[Definition]] = {}
    for part in parts:
        for method in [] if part.entity.is_interface else part.own_members(SymbolKind.METHOD):
            # A generic base spells its parameters' types differently.
            types = method.entity.declaration.parameter_types
            is_generic = not set(re.findall(r"\w+", " ".join(types))).isdisjoint(
                part.entity.declaration.type_parameters
            )
            alike = (key for key, (first, *_) in by_signature.items() if is_generic and _overrides(first, method))
            by_signature.setdefault(next(alike, (method.name, types)), []).append(method)
    return list(by_signature.values())


def _overrides(method: Definition, base: Definition) -> bool:
    counts = {len(one.entity.declaration.parameter_types) for one in (method, base)}
    return method.name == base.name and len(counts) == 1 and method.entity.parent is not base.entity.parent


def controller_name(controller: Definition) -> str:
    return controller.name.removesuffix("Controller")


def area_of(parts: list[Definition]) -> str:
    return next((area.text("0") for area in inherited(parts, "Area")), "")


def action_of(methods: list[Definition]) -> str:
    return next((name.text("0") for name in inherited(methods, "ActionName")), methods[0].name.removesuffix("Async"))
