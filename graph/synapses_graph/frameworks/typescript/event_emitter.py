"""Node's `EventEmitter` and its look-alikes. An event reaches the listeners of its name on the same emitter."""

import re

from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, Variable, function_values
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.written_names import NameUse

_EVENTS = "emitted event"
_EMITTER = re.compile(r"(?:node:)?events|eventemitter[23]|(?:Typed)?(?:Event)?Emitter2?")
_RECEIVER, _NAME, _LISTENER = range(3)


def _emitter(use: NameUse) -> str:
    """A subclass is known by the ancestor that extends the emitter, and a plain emitter by its variable."""
    for value in use.subject(_RECEIVER):
        if isinstance(value, TypeOrInstance):
            ancestry = use.resolver.classes.ancestry
            for ancestor in ancestry(value.entity).ancestors:
                if any(map(_EMITTER.fullmatch, ancestry(ancestor.entity).external_bases)):
                    return ancestor.entity.id
        elif isinstance(value, ExternalValue) and not value.type_level and _EMITTER.fullmatch(value.name):
            return next((held.entity.id for held in use.referents(_RECEIVER) if isinstance(held, Variable)), "")
    return ""


def _key(use: NameUse) -> str:
    constants = (value.entity.id for value in use.referents(_NAME) if isinstance(value, Variable))
    event = use.text or next(constants, "")
    return f"{emitter} {event}" if event and (emitter := _emitter(use)) else ""


def _listen(use: NameUse) -> None:
    """A listener that is written in place is a part of the symbol around it."""
    if key := _key(use):
        listeners = [f.entity.symbol_key for f in function_values(use.subject(_LISTENER))]
        use.emit(*(ProvidesRow(_EVENTS, key, listener) for listener in listeners or [None]))


def _emit(use: NameUse) -> None:
    if key := _key(use):
        use.emit(UsesRow(_EVENTS, key, EdgeKind.CALLS, confidence=Confidence.LIKELY, reaches_all=True))


FRAMEWORK = Framework(name="EventEmitter", name_readers={"listened event": _listen, "emitted event": _emit})
