"""C#'s events: raising one calls the methods that were added to it with `+=`."""

from synapses_graph.languages.csharp.written_names import RAISED_EVENT, SUBSCRIPTION
from synapses_graph.model import Confidence
from synapses_graph.resolve.hierarchy import HierarchyEdges
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import Variable, function_values
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.written_names import NameUse

_EVENTS = "c# event"


def _events(use: NameUse) -> list[DeclarationRef]:
    return [value.entity for value in use.referents(0) if isinstance(value, Variable) and value.entity.symbol_key]


def _subscribe(use: NameUse) -> None:
    keys = [key for function in function_values(use.referents(1)) if (key := function.entity.symbol_key) is not None]
    use.emit(*(ProvidesRow(_EVENTS, event.id, key) for event in _events(use) for key in keys))


def _raise(use: NameUse) -> None:
    """A handler may have been added through an interface that declares the event."""
    for event in _events(use):
        declared = [event, *(entity for _, entity, _ in HierarchyEdges(use.resolver).edges_from(event))]
        use.emit(*(UsesRow(_EVENTS, entity.id, confidence=Confidence.LIKELY, reaches_all=True) for entity in declared))


FRAMEWORK = Framework(name="C#'s events", name_readers={SUBSCRIPTION: _subscribe, RAISED_EVENT: _raise})
