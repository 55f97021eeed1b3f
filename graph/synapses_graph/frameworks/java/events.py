"""Events that reach their listeners by type: Spring's, CDI's, and those of Guava's and greenrobot's event buses."""

from collections.abc import Iterator
from functools import partial

from synapses_graph.frameworks.java._properties import annotated, parameter_types
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.values import ExternalValue, FunctionValue, ValueSet, instances
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.written_names import NameUse

_SPRING, _BUS, _CDI = "Spring's events", "an event bus", "CDI's events"


def _type_keys(values: ValueSet) -> Iterator[str]:
    yield from (value.entity.id for value in instances(values) if not value.entity.is_library)
    yield from (value.name for value in values if isinstance(value, ExternalValue) and value.name)


def _listen(use: NameUse, channel: str, events: ValueSet) -> None:
    use.emit(EntryPointRow(channel), *(ProvidesRow(channel, key) for key in _type_keys(events)))


def _read_listener(channel: str, packages: tuple[str, ...], use: NameUse) -> None:
    if method := annotated(use, *packages):
        _listen(use, channel, next(iter(parameter_types(use, method)), ()))


def _read_listened_type(channel: str, packages: tuple[str, ...], use: NameUse) -> None:
    """The event's type is in the annotation, or is that of the annotated parameter."""
    if annotated(use, *packages) and not use.text:
        _listen(use, channel, use.subject(2))


def _read_listener_method(use: NameUse) -> None:
    method = next(iter(use.referents()), None)
    if isinstance(method, FunctionValue):
        _listen(use, _SPRING, next(iter(parameter_types(use, method.entity)), ()))


def _send(channel: str, use: NameUse) -> None:
    """A listener of a base type gets the event too."""
    if channel != _SPRING and any(not value.entity.is_library for value in instances(use.subject(0))):
        return  # The project has a method of its own with this common name.
    events = use.subject(1)
    keys = list(_type_keys(events))
    for event in instances(events):
        ancestry = use.resolver.classes.ancestry(event.entity)
        keys += [*_type_keys(ancestry.ancestors[1:]), *ancestry.external_ancestors]
    use.emit(*(UsesRow(channel, key, EdgeKind.CALLS, confidence=Confidence.LIKELY, reaches_all=True) for key in keys))


_LISTENER = "@{EventListener,TransactionalEventListener,ApplicationModuleListener}"
_OF_SPRING = _SPRING, ("org.springframework",)

FRAMEWORK = Framework(
    name="Events",
    name_readers={
        _LISTENER: partial(_read_listener, *_OF_SPRING),
        f"{_LISTENER}.{{value,classes}}": partial(_read_listened_type, *_OF_SPRING),
        "def onApplicationEvent": _read_listener_method,
        "{publishEvent,registerEvent,andEvent,multicastEvent}(value)": partial(_send, _SPRING),
        "@Subscribe": partial(_read_listener, _BUS, ("com.google.common", "org.greenrobot", "com.squareup")),
        "{post,postSticky}(value)": partial(_send, _BUS),
        "@{Observes,ObservesAsync}": partial(_read_listened_type, _CDI, ("jakarta.enterprise", "javax.enterprise")),
        "{fire,fireAsync}(value)": partial(_send, _CDI),
    },
)
