"""The keys and strings that name a model's fields in a query, and the tables and columns that models provide.

The stubs of the ORMs type such a key's object as `FieldsOf<T>`, and such a string as `FieldName<T>`.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, Variable, has_known_value, union, with_confidence_of
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow
from synapses_graph.wiring.tables import COLUMNS, TABLES, table_key
from synapses_graph.wiring.written_names import NameUse

_MAX_CONTAINER_DEPTH = 3


def _fields(resolver: Resolver, models: ValueSet, path: str) -> Iterator[tuple[list[Variable], ValueSet]]:
    """Yield the field that each part of a dotted path names, with the models that it leads to."""
    models = _without_containers(models)
    for name in path.split("."):
        found = [
            v for m in models if isinstance(m, TypeOrInstance) for v in resolver.members.lookup(m, name, m.entity.file)
        ]
        fields = [value for value in found if isinstance(value, Variable) and not value.entity.is_library]
        models = _without_containers(resolver.members.variables_to_values(tuple(fields)))
        yield fields, models


def _without_containers(values: ValueSet, depth: int = 0) -> ValueSet:
    """A relation to many is queried as one to one is, and so is a lazy relation."""
    groups = []
    for value in values if depth < _MAX_CONTAINER_DEPTH else ():
        if isinstance(value, TypeOrInstance) and value.entity.is_library:
            groups.append(_without_containers(next(iter(value.type_arguments), ()), depth + 1))
        else:
            groups.append((value,))
    return union(groups)


def _key(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    """A stub's type that has `_nested` also takes fields as keys, and `_nested` is the type of their values."""
    entity = receiver.entity
    if not entity.is_library or not (entity.declaration.name == "FieldsOf" or entity.member_row("_nested")):
        return ()
    if name.startswith("$"):  # It is an operator of MongoDB's, such as `$or` or `$set`.
        return (receiver,)
    nested = resolver.classes.member(receiver, "_nested", receiver)
    shapes = resolver.members.variables_to_values(nested) if has_known_value(nested) else (receiver,)
    keys: list[Variable] = []
    for fields, related in _fields(resolver, next(iter(receiver.type_arguments), ()), name):
        values = tuple(replace(shape, type_arguments=(related,)) for shape in shapes)
        keys += [replace(field, generated_values=values) for field in fields]
    return tuple(keys)


def _read_field_name(use: NameUse) -> None:
    for expected in use.subject():
        if isinstance(expected, TypeOrInstance) and expected.is_builtin("FieldName") and expected.type_arguments:
            for path in re.findall(r"[\w.]+", use.text):  # Mongoose takes several, as in `name -password`.
                for fields, _ in _fields(use.resolver, expected.type_arguments[0], path):
                    use.use_all(with_confidence_of(expected, tuple(fields)))


def _provide(use: NameUse) -> None:
    if use.place == "table":
        use.emit(ProvidesRow(TABLES, table_key(use.text)))
        return
    table, _, column = use.text.rpartition(".")
    # One setting of an ORM, far from the model, turns every name into snake case.
    names = (column, re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", column))
    use.emit(*(ProvidesRow(COLUMNS, table_key(table, name)) for name in dict.fromkeys(names)))


FRAMEWORK = Framework(
    name="Field names", generate_member=_key, name_readers={"field name": _read_field_name, "{table,column}": _provide}
)
