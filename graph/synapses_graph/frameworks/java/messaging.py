"""Spring's Kafka, RabbitMQ and JMS: a template's send reaches the listeners of its topic or queue."""

from collections.abc import Iterator

from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Concept
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.uses import Send, channel_key
from synapses_graph.wiring.values import Object, Value

_SPRING = "org.springframework"
_KAFKA, _RABBIT, _JMS = "Kafka", "RabbitMQ", "JMS"


class _Listener(Concept, frozen=True, kw_only=True):
    """On a class, the annotation makes listeners of the methods that have the `handler` annotation."""

    broker: str
    channels: str
    handler: str = ""

    def apply(self, call: Call) -> Value:
        keys = [key for key in (*map(channel_key, call.items(self.channels)), *_bound_keys(call)) if key]
        for method in self._methods(call.decorated) if call.decorated else ():
            call.emit(EntryPointRow(f"a {self.broker} listener container", method.key))
            call.emit(*(ProvidesRow(self.broker, key, method.key) for key in keys))
        return None

    def _methods(self, decorated: Definition) -> list[Definition]:
        if decorated.is_function:
            return [decorated]
        methods = decorated.own_members(SymbolKind.METHOD)
        return [method for method in methods if any(call.name == self.handler for call in method.decorators())]


def _nested(call: Call, selector: str) -> list[Call]:
    return [item.call for item in call.items(selector) if isinstance(item, Object) and item.call]


def _bound_keys(listener: Call) -> Iterator[str]:
    """RabbitMQ's annotation may declare its queue, and bind it to an exchange."""
    yield from (queue.known_text("value|name") for queue in _nested(listener, "queuesToDeclare"))
    for binding in _nested(listener, "bindings"):
        yield from (queue.known_text("value|name") for queue in _nested(binding, "value"))
        for exchange in _nested(binding, "exchange"):
            keys = [channel_key(key) for key in binding.items("key")] or [""]
            yield from (f"{exchange.known_text('value|name')} {key}" for key in keys)


class _SendToExchange(Concept, frozen=True):
    """Without a binding in an annotation, the routing key is taken for the queue's name, which it usually is."""

    def apply(self, call: Call) -> Value:
        exchange, key = call.known_text("0"), call.known_text("1")
        if exchange or key:
            third = call.argument("2")
            has_exchange = len(call.positional) > 2 and not (isinstance(third, Definition) and third.is_function)
            # Without an exchange, the routing key comes first, and a function that edits the message may follow it.
            queue, bound = (key, (f"{exchange} {key}", f"{exchange} ")) if has_exchange else (exchange, ())
            call.emit(UsesRow(_RABBIT, queue, EdgeKind.CALLS, bound, confidence=Confidence.LIKELY, reaches_all=True))
        return None


def _has_destination(call: Call) -> bool:
    return len(call.positional) > 1


FRAMEWORK = Framework(
    name="Spring's messaging",
    rules=[
        _Listener(
            f"{_SPRING}.kafka.annotation.KafkaListener", broker=_KAFKA, channels="topics", handler="KafkaHandler"
        ),
        Send(f"{_SPRING}.kafka.core.{{KafkaTemplate,KafkaOperations}}().send", namespace=_KAFKA, when=_has_destination),
        Send("org.apache.kafka.clients.producer.ProducerRecord", namespace=_KAFKA),
        _Listener(
            f"{_SPRING}.amqp.rabbit.annotation.RabbitListener",
            broker=_RABBIT,
            channels="queues",
            handler="RabbitHandler",
        ),
        _SendToExchange(
            f"{_SPRING}.amqp.{{rabbit.core.RabbitTemplate,core.AmqpTemplate}}()"
            ".{send,convertAndSend,sendAndReceive,convertSendAndReceive}",
            when=_has_destination,
        ),
        _Listener(f"{_SPRING}.jms.annotation.JmsListener", broker=_JMS, channels="destination"),
        Send(
            f"{_SPRING}.jms.core.{{JmsTemplate,JmsOperations,JmsMessagingTemplate}}().{{send,convertAndSend}}",
            namespace=_JMS,
            when=_has_destination,
        ),
    ],
)
