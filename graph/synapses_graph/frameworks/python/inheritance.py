"""`super()`, through which a project's subclass of a router or a client reaches the framework."""

from msgspec.structs import replace

from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Object, Value


def _super(call: Call) -> Value:
    """The reader passes the method's own class and its receiver, as the explicit form does."""
    return call.result(owner=call.argument("0"), receiver=call.argument("1"))


def _read_inherited(evaluator: TermEvaluator, member: Object, name: str) -> Value:
    options = member.receiver.options if isinstance(member.receiver, Object) else {}
    owner, receiver = options.get("owner"), options.get("receiver")
    if not isinstance(owner, Definition) or not isinstance(receiver, Definition):
        return None
    ancestors = receiver.ancestors()
    position = next((n for n, ancestor in enumerate(ancestors) if ancestor.entity is owner.entity), len(ancestors))
    for ancestor in ancestors[position + 1 :]:
        if ancestor.entity.member_row(name) is not None:
            method = next((m for m in ancestor.own_members(SymbolKind.METHOD) if m.name == name), None)
            is_plain = method is not None and not method.entity.declaration.is_property
            return replace(method, receiver=receiver) if method and is_plain else ancestor.member(name)
    if receiver.external is not None:
        return evaluator.members.of(receiver.external, name)
    bases = [evaluator.models.canonical(f"{base}()") for base in receiver.external_bases()]
    known = next((path for base in bases if evaluator.models.knows(path := f"{base}.{name}")), None)
    return replace(member, path=known or member.path, receiver=receiver)


FRAMEWORK = Framework(
    name="Python's inheritance",
    rules=[Custom("super", _super, is_pure=True)],
    member_readers={"super()": _read_inherited},
)
