"""Symfony's events and Messenger's messages, from where they are dispatched to their listeners and handlers."""

import re
from collections.abc import Iterator
from functools import partial

from synapses_graph.frameworks.php._laravel_terms import entries
from synapses_graph.frameworks.php._symfony import callable_of, members_named, method_of, service_class
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import ExternalValue, ValueSet, instances
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow, EntryPointRow, ProvidesRow, Row, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Object, Value
from synapses_graph.wiring.written_names import NameUse

_EVENTS, _MESSAGES = "Symfony's event dispatcher", "Symfony Messenger"
_DISPATCHER = "Symfony.Component.EventDispatcher.EventDispatcherInterface()"
_MESSENGER = "Symfony.Component.Messenger"


def _key(event: Value) -> str:
    """An event is known by its name, or by its class."""
    if isinstance(event, Definition):
        return event.id
    if isinstance(event, Object):
        return "" if event.is_unknown else _event_name(event)
    return event if isinstance(event, str) and not has_hole(event) else ""


def _event_name(event: Object) -> str:
    """A constant such as `KernelEvents::REQUEST` holds `kernel.request`."""
    found = re.search(r"\.(Kernel|Console)Events\.(\w+)$", event.path)
    return f"{found[1]}.{found[2]}".lower() if found else event.path.removesuffix("()")


def _class_keys(classes: ValueSet) -> list[str]:
    own = [value.entity.id for value in instances(classes)]
    return own + [value.access_path for value in classes if isinstance(value, ExternalValue) and value.name]


def _receiver_rows(resolver: Resolver, channel: str, method: DeclarationRef, keys: list[str]) -> Iterator[Row]:
    """If nothing else names the event or the message, the type of the method's first parameter does."""
    rows = method.declaration.parameters[:1]
    keys = keys or [key for row in rows for key in _class_keys(resolver.members.declared_value(method, row))]
    if (symbol := method.symbol_key) is not None:
        yield EntryPointRow(channel, symbol)
        yield from (ProvidesRow(channel, key, symbol) for key in keys)


def _default_listener(event: Value) -> str:
    name = _event_name(event) if isinstance(event, Object) else event if isinstance(event, str) else ""
    return "on" + "".join(word[:1].upper() + word[1:] for word in name.replace("_", ".").split("."))


def _mark_receiver(channel: str, call: Call) -> Value:
    target, event = call.decorated, call.argument("event|0" if channel == _EVENTS else "handles")
    if target is not None and not target.is_function:
        written = call.known_text("method|1" if channel == _EVENTS else "method")
        names = [written] if written else [_default_listener(event), "__invoke"]
        target = next(filter(None, (method_of(target, name) for name in names)), None)
        call.use(target if written else None, written)
    if target is not None:
        call.emit(*_receiver_rows(call.evaluator.resolver, channel, target.entity, [*filter(None, [_key(event)])]))
    return None


def _read_tag(channel: str, use: NameUse) -> None:
    service, method, event = [*use.text.split(" "), "", ""][:3]
    classes = service_class(use.resolver, use.file, service)
    names = [method] if method else [_default_listener(event), "__invoke"]
    keys = _class_keys(service_class(use.resolver, use.file, event)) if "\\" in event else [*filter(None, [event])]
    for found in next(filter(None, (members_named(use.resolver, classes, f"{name}()") for name in names)), []):
        use.use(found.entity, kind=EdgeKind.CALLS)
        use.emit(*(r for r in _receiver_rows(use.resolver, channel, found.entity, keys) if type(r) is ProvidesRow))


def _add_listener(call: Call) -> Value:
    if (listener := callable_of(call, "1")) is not None and (key := _key(call.argument("0"))):
        call.emit(ProvidesRow(_EVENTS, key, listener.key))
    return None


def _send(channel: str, keys: list[str]) -> list[UsesRow]:
    return [UsesRow(channel, key, confidence=Confidence.LIKELY, reaches_all=True) for key in keys if key]


def _dispatch_event(call: Call) -> Value:
    """Before Symfony 4.3, the name came first."""
    event = call.argument("0|event")
    call.emit(*_send(_EVENTS, [_key(event if isinstance(event, str) else call.argument("1|eventName|0|event"))]))
    return event


def _dispatch_message(call: Call) -> Value:
    """The handlers of a message's bases get it too."""
    message = call.argument("0|message")
    if isinstance(message, Object) and message.call is not None and message.path == f"{_MESSENGER}.Envelope()":
        message = message.call.argument("0")
    call.emit(*_send(_MESSAGES, list(map(_key, message.ancestors() if isinstance(message, Definition) else [message]))))
    return call.result()


def _subscriptions(owner: Definition, listing: Definition) -> Iterator[Row]:
    """Each event has a method's name, that and a priority, or a list of such pairs. Doctrine's are only listed."""
    evaluator = owner.evaluator
    for event, listeners in (entry for result in listing.results() for entry in entries(result)):
        for name in evaluator.members.items(listeners):
            written = name.path.rpartition(".")[2] if isinstance(name, Object) else name
            if (method := method_of(owner, written)) is not None and method.key is not None:
                yield EdgeRow(method.key, word=method.name)
                if event is None:
                    yield EntryPointRow("Doctrine", method.key)
                else:
                    yield from _receiver_rows(evaluator.resolver, _EVENTS, method.entity, [_key(event)])


def _read_file(source: SourceFile) -> None:
    for owner in source.definitions(SymbolKind.CLASS):
        if owner.entity.member_row("getSubscribedEvents()") and (listing := method_of(owner, "getSubscribedEvents")):
            source.emit(listing, *_subscriptions(owner, listing))
        handler = method_of(owner, "__invoke") if owner.entity.member_row("__invoke()") else None
        if handler and f"{_MESSENGER}.Handler.MessageHandlerInterface" in owner.external_bases():
            source.emit(handler, *_receiver_rows(source.evaluator.resolver, _MESSAGES, handler.entity, []))


FRAMEWORK = Framework(
    name="Symfony's events",
    aliases={
        "{Symfony.Contracts,Psr}.EventDispatcher.EventDispatcherInterface()": _DISPATCHER,
        "Symfony.Component.EventDispatcher.EventDispatcher()": _DISPATCHER,
    },
    rules=[
        Custom("Symfony.Component.EventDispatcher.Attribute.AsEventListener", partial(_mark_receiver, _EVENTS)),
        Custom(f"{_MESSENGER}.Attribute.AsMessageHandler", partial(_mark_receiver, _MESSAGES)),
        Custom(f"{_DISPATCHER}.addListener", _add_listener),
        Custom(f"{_DISPATCHER}.dispatch", _dispatch_event),
        Custom(f"{_MESSENGER}.{{MessageBus,MessageBusInterface}}().dispatch", _dispatch_message),
    ],
    read_file=_read_file,
    name_readers={"Symfony listener": partial(_read_tag, _EVENTS), "Symfony handler": partial(_read_tag, _MESSAGES)},
)
