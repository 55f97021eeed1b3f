"""Laravel's events, jobs, mails and notifications, from where they are sent to the methods that then run."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.php._eloquent_models import instances
from synapses_graph.frameworks.php._laravel import class_named, facade, framework_bases, is_in_application, method_of
from synapses_graph.frameworks.php._laravel_terms import entries, written_name
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.rows import EdgeRow, ProvidesRow, Row, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.uses import channel_key
from synapses_graph.wiring.values import ListValue, Object, Value

MODEL_EVENTS = r"(?:creat|updat|sav|delet|restor|forceDelet)(?:ing|ed)|retrieved|replicating|trashed"
_EVENTS = "Laravel event"
_DISPATCHER = f"{{{facade('Event')},Illuminate.{{,Contracts.}}Events.Dispatcher(),*.$events}}"
_SENDERS = ("send", "sendNow", "queue", "later", "notify", "notifyNow")
_DELIVERED = {
    "Illuminate.Mail.Mailable": r"build|envelope|content|attachments|headers",
    "Illuminate.Notifications.Notification": r"via|to[A-Z]\w*|shouldSend",
}


def _event_rows(event: Value) -> Iterator[Row]:
    """A listener of one of an event's interfaces gets it too."""
    interfaces = [a for a in event.ancestors()[1:] if a.entity.is_interface] if isinstance(event, Definition) else []
    for key in filter(None, map(channel_key, (event, *interfaces))):
        yield UsesRow(_EVENTS, key, confidence=Confidence.LIKELY, reaches_all=True)


def _fire(call: Call) -> Value:
    if call.rows is not None:
        call.emit(*_event_rows(call.argument("0")))
    return call.result()


def _messages(call: Call) -> list[Definition]:
    """`Job::dispatch()` makes the message itself."""
    sender = call.receiver
    if isinstance(sender, Definition) and sender.is_class and not isinstance(call.callee, Definition):
        bases = framework_bases(call.evaluator.resolver, sender.entity)
        if any(base.endswith((".Dispatchable", "Foundation.Queue.Queueable")) for base in bases):
            return [sender]
    values = map(_without_options, call.items(":2"))
    return [value for value in values if isinstance(value, Definition) and not value.is_function]


def _without_options(message: Value) -> Value:
    """The framework's methods of a message, as in `(new Job)->delay(5)`, return it."""
    while isinstance(message, Object):
        message = message.call.receiver if message.call else None
    return message


def _delivery_rows(call: Call, message: Definition) -> Iterator[Row]:
    bases, name = framework_bases(call.evaluator.resolver, message.entity), written_name(call.lazy)
    is_laravels = any(base.startswith("Illuminate.") for base in bases)
    if pattern := next((pattern for base, pattern in _DELIVERED.items() if base in bases), None):
        methods = [method for method in message.methods().values() if re.fullmatch(pattern, method.name)]
    elif name not in _SENDERS and (is_laravels or is_in_application(call.evaluator)):
        methods = list(filter(None, [method_of(message, "handle", "__invoke")]))
        yield from () if methods else _event_rows(message)
    else:
        return
    methods += filter(None, [message.constructor()]) if message is call.receiver else ()
    yield from (EdgeRow(method.key, EdgeKind.CALLS, Confidence.LIKELY) for method in methods if method.key is not None)


class _Dispatch(Rule, frozen=True):
    """Projects wrap the bus in many ways, so it is the message that says what is sent."""

    def accepts(self, call: Call) -> bool:
        return call.rows is not None and any(
            row for message in _messages(call) for row in _delivery_rows(call, message)
        )

    def apply(self, call: Call) -> Value:
        call.emit(*(row for message in _messages(call) for row in _delivery_rows(call, message)))
        return call.result()


def _listeners(evaluator: TermEvaluator, written: Value, subscriber: Definition | None) -> Iterator[Definition]:
    """A listener is a function, a class, a class with a method's name, or the name of its subscriber's method."""
    items = evaluator.members.items(written)
    if (
        isinstance(written, ListValue)
        and len(items) == 2
        and isinstance(items[0], Definition)
        and isinstance(items[1], str)
    ):
        yield from filter(None, [method_of(items[0], items[1])])
    elif isinstance(written, ListValue):
        yield from (found for _, item in entries(written) for found in _listeners(evaluator, item, subscriber))
    elif isinstance(written, Definition):
        yield from filter(None, [written if written.is_function else method_of(written, "handle", "__invoke")])
    elif isinstance(written, str):
        name, _, method = written.partition("@")
        if owner := class_named(evaluator, name):
            yield from filter(None, [method_of(owner, method or "handle")])
        elif subscriber is not None:
            yield from filter(None, [method_of(subscriber, written)])


def _subscriptions(
    evaluator: TermEvaluator, events: Value, written: Value, owner: Definition | None = None
) -> Iterator[Row]:
    for listener in _listeners(evaluator, written, owner):
        for event in evaluator.members.items(events) if listener.key is not None else ():
            named = class_named(evaluator, event) if isinstance(event, str) else None
            yield from [ProvidesRow(_EVENTS, key, listener.key)] if (key := channel_key(named or event)) else ()
        if listener.key is not None and not listener.is_anonymous:
            yield EdgeRow(listener.key, word=listener.entity.parent.declaration.name)


def _listen(call: Call) -> Value:
    if call.rows is not None:
        events, listener = call.argument("0"), call.argument("-1")
        if events is listener and isinstance(listener, Definition) and (function := listener.function()):
            events = next((function[0].evaluate(parameter.declared) for parameter in function[2].parameters), None)
        call.emit(*_subscriptions(call.evaluator, events, listener))
    return call.result()


def _observer_rows(observers: list[Value]) -> Iterator[Row]:
    for observer in (value for value in observers if isinstance(value, Definition) and not value.is_function):
        for name, method in observer.methods().items():
            if method.key is not None and re.fullmatch(MODEL_EVENTS, name):
                yield EdgeRow(method.key, EdgeKind.REFERENCES, Confidence.LIKELY)


def _observe(call: Call) -> Value:
    call.emit(*_observer_rows(call.items("0") if call.rows is not None else []))
    return call.result()


def _read_listeners(source: SourceFile) -> None:
    evaluator = source.evaluator
    for provider, arrays in source.assignments("$listen"):
        for event, listeners in (entry for array in arrays for entry in entries(array)):
            source.emit(provider, *_subscriptions(evaluator, event, listeners))
    for provider, arrays in source.assignments("$observers"):
        source.emit(
            provider, *_observer_rows([o for a in arrays for _, v in entries(a) for o in evaluator.members.items(v)])
        )
    for model, arrays in source.assignments("$dispatchesEvents"):
        source.emit(model, *(row for array in arrays for _, event in entries(array) for row in _event_rows(event)))
    for method in (
        source.definitions(SymbolKind.METHOD) if "Listeners/" in source.path or "Subscriber" in source.path else ()
    ):
        if method.name == "subscribe":
            for event, listeners in (entry for array in method.results() for entry in entries(array)):
                source.emit(method, *_subscriptions(evaluator, event, listeners, method.declaring_class))
        elif method.name.startswith(("handle", "__invoke")) and "Listeners/" in source.path:  # It is discovered.
            for row in method.entity.declaration.parameters[:1]:
                events = instances(evaluator.resolver.members.declared_value(method.entity, row))
                source.emit(method, *(ProvidesRow(_EVENTS, event.entity.id) for event in events))


FRAMEWORK = Framework(
    name="Laravel's events",
    rules=[
        Custom(f"{{event,broadcast,{_DISPATCHER}.{{dispatch,until}}}}", _fire),
        Custom(f"{_DISPATCHER}.listen", _listen),
        _Dispatch("**.{dispatch,dispatch_sync,dispatch{,Sync,Now,If,Unless,AfterResponse}(),{job,chain,batch}()}"),
        _Dispatch(f"**.{{{','.join(_SENDERS)}}}()"),
        Custom(
            "{Illuminate.Database.Eloquent.Model.observe,*.observe,Illuminate.Database.Eloquent.Attributes.ObservedBy}",
            _observe,
        ),
    ],
    read_file=_read_listeners,
)
