"""Tasks and messages that are sent by name: asynq, NATS and Watermill."""

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow
from synapses_graph.wiring.uses import Listen, Send, channel_key
from synapses_graph.wiring.values import Record, Value

_ASYNQ = "github.com/hibiken/asynq"
_NATS = "github.com/nats-io/nats.go"
_WATERMILL = "github.com/ThreeDotsLabs/watermill/message"
_TASKS, _SUBJECTS, _TOPICS = "asynq task", "NATS subject", "Watermill topic"
_MUX = f"{_ASYNQ}.{{ServeMux,NewServeMux}}()"
_CONNECTION = f"{_NATS}.{{Conn(),Connect(),JetStreamContext(),Conn().JetStream(),Connect().JetStream()}}"
_ROUTER = f"{_WATERMILL}.{{Router,NewRouter}}()"


def _handle_task(call: Call) -> Value:
    """The handler is a value with the method `ProcessTask`, or a function that is converted to one."""
    handler = call.argument("1")
    handler = handler.instance if isinstance(handler, Record) else handler
    if isinstance(handler, Definition):
        handler = handler if handler.is_function else handler.member("ProcessTask")
    if isinstance(handler, Definition) and handler.key is not None and (key := channel_key(call.argument("0"))):
        call.emit(ProvidesRow(_TASKS, key, handler.key))
    return None


FRAMEWORK = Framework(
    name="Go's messages",
    rules=[
        Send(f"{_ASYNQ}.NewTask", namespace=_TASKS),
        Listen(f"{_MUX}.HandleFunc", namespace=_TASKS, function="1", caller="asynq"),
        Custom(f"{_MUX}.Handle", _handle_task),
        Custom(f"{_ASYNQ}.HandlerFunc", lambda call: call.argument("0"), is_pure=True),
        Send(f"{_CONNECTION}.{{Publish,PublishAsync,Request}}", namespace=_SUBJECTS),
        Send(f"{_CONNECTION}.RequestWithContext", namespace=_SUBJECTS, channel="1"),
        Listen(f"{_CONNECTION}.Subscribe", namespace=_SUBJECTS, function="1", caller="NATS"),
        Listen(f"{_CONNECTION}.QueueSubscribe", namespace=_SUBJECTS, function="2", caller="NATS"),
        Send(f"{_WATERMILL}.Publisher().Publish", namespace=_TOPICS),
        Listen(
            f"{_ROUTER}.{{AddHandler,AddNoPublisherHandler,AddConsumerHandler}}",
            namespace=_TOPICS,
            channel="1",
            function="-1",
            caller="Watermill",
        ),
    ],
)
