"""What Rust's frameworks share: chains of builder calls, services as middleware, and requests built step by step."""

from msgspec.structs import replace

from synapses_graph.resolve.values import Namespace
from synapses_graph.wiring.calls import Call, handler_of, method_in_name, step_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition, is_parameter_identity
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Rule
from synapses_graph.wiring.rows import RequestRow, Step
from synapses_graph.wiring.values import ListValue, Object, Record, Value

METHODS = "{get,post,put,patch,delete,head,options,trace}"
SAME_BUILDER = "builder.same"  # A call of this access path returns its receiver.


def receiver(call: Call) -> Value:
    return call.receiver


def first_argument(call: Call) -> Value:
    return call.argument("0")


def last_argument(call: Call) -> Value:
    return call.argument("-1")


def keep_building(evaluator: TermEvaluator, member: Object, _name: str) -> Value:
    """A builder's method that no rule knows, such as `with_state` or an extension trait's, returns the builder."""
    return None if evaluator.models.knows(member.path) else replace(member, path=SAME_BUILDER)


def mounted(call: Call, child: Value) -> str:
    """Return the id of a router that is mounted. It is empty if the code that made it could not be followed."""
    if not isinstance(child, Object):
        return ""
    is_followed = bool(child.rows) or is_parameter_identity(child.identity)
    return call.router(child) if is_followed else ""


def as_function(call: Call, value: Value) -> Value:
    """After `mod login; pub use login::*;` the name `login` also means the function in that module."""
    if not isinstance(value, Namespace) or not value.module.paths:
        return value
    name = value.module.paths[0].removesuffix(".rs").removesuffix("/mod").rpartition("/")[2]
    return call.evaluator.members.of(value, name)


def handler_key(call: Call, handler: Value) -> tuple[int | None, tuple[Step, ...]]:
    """Return a handler's symbol and its wrappers. A closure that is not a symbol must not stand for its function."""
    function, wrappers = handler_of(as_function(call, handler))
    is_outside = any(wrapper.symbol is None and not wrapper.name.endswith("service_fn") for wrapper in wrappers)
    if function is None or is_outside or (function.is_anonymous and function.name):
        return None, ()
    return function.key, tuple(wrapper for wrapper in wrappers if wrapper.symbol is not None)


def layer_steps(call: Call, layer: Value) -> tuple[Step, ...]:
    """Describe middleware, outermost first. A tuple or a `ServiceBuilder` holds several."""
    if isinstance(layer, Object) and "layers" in layer.options:
        layer = layer.options["layers"]
    if isinstance(layer, ListValue):
        return tuple(step for item in call.evaluator.members.items(layer) for step in layer_steps(call, item))
    return (step,) if (step := _layer_step(layer)) else ()


def _layer_step(layer: Value) -> Step | None:
    """`TraceLayer::new_for_http().on_request(f)` is named after its type."""
    if isinstance(layer, Record):
        layer = layer.instance
    if isinstance(layer, Definition) and not layer.is_function:
        return Step(layer.name, layer.key)
    if (step := step_of(layer)) is None:
        return None
    names = [name for name in step.name.split(".") if name]
    return replace(step, name=next((name for name in names if name[0].isupper()), ".".join(names)))


def known_method(call: Call, selector: str) -> str:
    methods = call.methods(selector)
    return methods[0] if len(methods) == 1 else ""


def request_builder(builder: str, *, starts: str, ends: str, default_uri: str | None = None) -> list[Rule]:
    """Describe a builder that is given a method and a URI in any order. The method is GET unless it is set."""

    def changed(call: Call, **options: Value) -> Value:
        earlier = call.receiver.options if isinstance(call.receiver, Object) else {}
        return call.result(builder, **({"method": "GET"} | earlier | options))

    def start(call: Call) -> Value:
        return changed(call, method=method_in_name(call.name) or "GET", uri=call.argument("0") or default_uri)

    def send(call: Call) -> Value:
        if uri := call.text("this.uri"):
            call.emit(RequestRow(uri, call.text("this.method")))
        return call.result()

    return [
        Custom(starts, start, is_pure=True),
        Custom(f"{builder}.uri", lambda call: changed(call, uri=call.argument("0")), is_pure=True),
        Custom(f"{builder}.method", lambda call: changed(call, method=known_method(call, "0")), is_pure=True),
        Custom(ends, send),
    ]
