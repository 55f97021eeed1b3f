"""The meaning of the syntax that the term reader writes as calls: `range`, `switch`, indexing and stores."""

from msgspec.structs import replace

from synapses_graph.frameworks.go._handlers import is_router, target_of
from synapses_graph.wiring.calls import Call, router_identity
from synapses_graph.wiring.choices import NoValueError
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.members import unknown
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MountRow
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import ListValue, Object, Record, Value


def _pairs(subject: Value) -> ListValue | None:
    """Return the keys and values of a map."""
    if isinstance(subject, Record) and subject.fields:
        return ListValue(tuple(ListValue(entry) for entry in subject.entries()))
    if isinstance(subject, Object) and subject.path == "*._map()" and subject.call:
        return ListValue(tuple(subject.call.positional))
    return None


def _range(call: Call) -> Value:
    """`_range(subject, typed element)` is each pair of a key and a value."""
    subject, one_item = call.argument("0"), call.evaluator.members.one_item
    if pairs := _pairs(subject):
        return one_item(pairs, call.context)
    item = one_item(subject, call.context) if isinstance(subject, ListValue) else call.argument("1")
    return ListValue((unknown(), item))


def _index(call: Call) -> Value:
    """`_index(subject, key, typed element)` remembers the key of an unknown item, as it may name a template."""
    subject, key, members = call.argument("0"), call.argument("1"), call.evaluator.members
    is_known = isinstance(key, str) and not has_hole(key)
    if isinstance(subject, ListValue):
        return members.at(subject, key, (call.frame.context, *(a.row for a in call.positional[:2])))
    for pair in pairs.parts if is_known and (pairs := _pairs(subject)) else ():
        entry = members.at(ListValue((pair,)), "0", None)
        if members.at(entry, "0", None) == key:
            return members.at(entry, "1", None)
    item = call.argument("2")
    return replace(item, options={"key": key}) if isinstance(item, Object) and is_known else item


def _in_case(call: Call) -> Value:
    """`_in_case(value, subject, *cases)` has no value if the subject of a `switch` is known to be none of the cases."""
    texts = [argument.value() for argument in call.positional[1:]]
    if all(isinstance(text, str) and not has_hole(text) for text in texts) and texts[0] not in texts[1:]:
        raise NoValueError
    return call.argument("0")


def _store(call: Call) -> Value:
    """`_store(field, value, holder)` makes the routes that are added to a field belong to the router put in it."""
    value = call.argument("1")
    target = target_of(value)
    if target.router is None or target.steps or target.stripped:
        return None
    holder, name = call.argument("2"), call.positional[0].term[1]
    holder = holder.instance if isinstance(holder, Record) else holder
    field = holder.member(name) if isinstance(holder, Definition) else call.argument("0")
    fields = [router_identity(field)] if isinstance(field, Object) and not field.rows else []
    if isinstance(holder, Definition) and is_router(field) and fields == [f"{holder.id}.{name}"]:
        fields.append(holder.id)  # The router is embedded, so its holder has its methods.
    for child in filter(None, fields):
        call.emit(MountRow(call.router(target.router), child, is_same_router=True, is_stored=True))
    return None


def _is_project_field(call: Call) -> bool:
    holder = call.argument("2")
    return not isinstance(holder, Object) or holder.is_unknown


FRAMEWORK = Framework(
    name="Go's syntax",
    rules=[
        Custom("*._range", _range, is_pure=True),
        Custom("*._index", _index, is_pure=True),
        Custom("*._in_case", _in_case, is_pure=True),
        Custom("*._store", _store, when=_is_project_field),
    ],
)
