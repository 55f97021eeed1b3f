"""Find which bus a call such as `Publish` reaches, from its receiver's type and through the project's wrappers."""

from synapses_graph.languages.csharp.written_names import FORWARDED_TO, Subject
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, Value, ValueSet, entity_value, function_values
from synapses_graph.wiring.written_names import NameUse

MEDIATR, MASSTRANSIT = "MediatR", "MassTransit"
_TYPES_BY_BUS = {
    MEDIATR: {"IMediator", "ISender", "IPublisher", "Mediator"},
    MASSTRANSIT: {"IBus", "IBusControl", "IPublishEndpoint", "ISendEndpoint", "ISendEndpointProvider"}
    | {"ConsumeContext", "SagaConsumeContext", "BehaviorContext", "ExecuteContext", "CompensateContext", "JobContext"}
    | {"IRequestClient", "IScopedMediator", "ITransactionalBus"},
}


def buses_of(use: NameUse) -> list[str]:
    return sorted(_reached(use, use.subject(Subject.RECEIVER), use.place.removeprefix("call "), set()))


def _reached(use: NameUse, receivers: ValueSet, method: str, seen: set[DeclarationRef]) -> set[str]:
    """A receiver of unknown type may be either bus."""
    known = [r for r in receivers if isinstance(r, TypeOrInstance) or _is_external_instance(r)]
    buses = set() if known else set(_TYPES_BY_BUS)
    for receiver in known:
        owners = _declaring_classes(use, receiver, method)
        names = set() if owners else _external_types(use, receiver)
        direct = {bus for bus, types in _TYPES_BY_BUS.items() if not names.isdisjoint(types)}
        buses |= direct or _through_wrappers(use, owners, method, seen)
    return buses


def _is_external_instance(value: Value) -> bool:
    return isinstance(value, ExternalValue) and bool(value.name) and not value.type_level


def _declaring_classes(use: NameUse, receiver: Value, method: str) -> set[DeclarationRef]:
    classes = use.resolver.classes
    members = classes.member(receiver, method, receiver) if isinstance(receiver, TypeOrInstance) else ()
    return {classes.declaring_type(f.entity) for f in function_values(members) if not f.entity.is_library}


def _external_types(use: NameUse, receiver: Value) -> set[str]:
    if not isinstance(receiver, TypeOrInstance):
        return {receiver.name} if isinstance(receiver, ExternalValue) else set()
    ancestry = use.resolver.classes.ancestry(receiver.entity)
    stubbed = (ancestor.entity.declaration.name for ancestor in ancestry.ancestors if ancestor.entity.is_library)
    return {*ancestry.external_ancestors, *stubbed}


def _through_wrappers(use: NameUse, owners: set[DeclarationRef], method: str, seen: set[DeclarationRef]) -> set[str]:
    """A method that no class of the receiver declares is an extension method, or comes from `using static`."""
    resolver, buses = use.resolver, set[str]()
    for target in resolver.packages.declarations_for_key(use.file.language, FORWARDED_TO + method):
        ancestors = resolver.classes.ancestry(resolver.classes.declaring_type(target.parent)).ancestors
        is_called = any(a.entity in owners for a in ancestors) if owners else "static" in target.declaration.specifiers
        if is_called and target not in seen:
            seen.add(target)
            receivers = resolver.members.variables_to_values((entity_value(target),))
            buses |= _reached(use, receivers, target.declaration.name, seen)
    return buses
