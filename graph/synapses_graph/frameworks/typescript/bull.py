"""The queues of Bull and BullMQ, with or without NestJS. A job goes to its queue's workers, or to those of its name."""

from synapses_graph.frameworks.typescript._channels import key_of, receive, send
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.controllers import annotations
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.values import Object, Record, Value

_JOBS = "bull job"
_QUEUE = "bull.Queue()"
_NEST = "@nestjs/{bull,bullmq}"
_CALLER = "a queue's worker"


def _queue(call: Call) -> Value:
    return call.result(_QUEUE, name=call.argument("0") or "default")


def _queue_key(call: Call) -> str:
    """A queue whose name is computed is still the same object for its senders and its workers."""
    queue = call.receiver.external if isinstance(call.receiver, Definition) else call.receiver
    return key_of(queue.options["name"]) or queue.identity if isinstance(queue, Object) and queue.options else ""


def _job_key(queue: str, name: Value) -> str:
    job = "" if isinstance(name, Record) or name == "*" else key_of(name)
    return f"{queue}/{job}" if queue and job else queue


def _add(call: Call) -> Value:
    if call.rows is not None and (queue := _queue_key(call)):
        jobs = call.items("0") if call.name == "addBulk" else ()
        names = [job.get("name") for job in jobs if isinstance(job, Record)] if jobs else [call.argument("0")]
        send(call, _JOBS, *dict.fromkeys([queue, *(_job_key(queue, name) for name in names)]))
    return call.result()


def _process(call: Call) -> Value:
    """A number before the function is its concurrency."""
    if call.rows is not None:
        name = call.argument("0") if len(call.positional) > 1 else None
        is_named = isinstance(name, str) and not name.isdecimal()
        receive(call, _JOBS, [_job_key(_queue_key(call), name if is_named else None)], call.argument("-1"), _CALLER)
    return call.result()


def _worker(call: Call) -> Value:
    if call.rows is not None:
        receive(call, _JOBS, [key_of(call.argument("0"))], call.argument("1"), _CALLER)
    return call.result()


def _named(decorator: Call) -> Value:
    first = decorator.argument("0")
    return first.get("name") if isinstance(first, Record) else first


def _processor(call: Call) -> Value:
    if call.decorated is not None and call.rows is not None and "bullmq" in call.path:
        receive(call, _JOBS, [key_of(_named(call) or "default")], call.decorated.member("process"), _CALLER)
    return None


def _process_method(call: Call) -> Value:
    owner = call.decorated.declaring_class if call.decorated and call.rows is not None else None
    for processor in annotations(owner, "@nestjs/bull.Processor") if owner else ():
        key = _job_key(key_of(_named(processor) or "default"), _named(call))
        receive(call, _JOBS, [key], call.decorated, _CALLER)
    return None


FRAMEWORK = Framework(
    name="Bull",
    aliases={"bull{,mq.Queue}()": _QUEUE},
    callees=r"(?:(?:add|schedule)\w*(?:Job|Queue)|enqueue)\w*$",  # These are usually wrappers of a queue's `add`.
    rules=[
        Custom("{bull,bullmq.Queue,@nestjs/bull.InjectQueue,@nestjs/bullmq.InjectQueue}", _queue, is_pure=True),
        Custom(f"{_QUEUE}.{{add,addBulk,upsertJobScheduler}}", _add),
        Custom(f"{_QUEUE}.process", _process),
        Custom("bullmq.Worker", _worker),
        Custom(f"{_NEST}.Processor", _processor),
        Custom("@nestjs/bull.Process", _process_method),
        EntryPoint(f"{_NEST}.On{{Worker,Queue}}Event", caller=_CALLER),
        EntryPoint("@nestjs/bull.On{,Global}Queue{Active,Completed,Failed,Error,Progress,Stalled}", caller=_CALLER),
    ],
)
