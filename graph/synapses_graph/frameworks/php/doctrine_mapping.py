"""The tables and columns that Doctrine's entities provide to SQL, and the fields that their mappings name."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.php._laravel_terms import entries
from synapses_graph.frameworks.php._symfony import attributed_classes, members_named, service_class
from synapses_graph.frameworks.php.doctrine import related
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, instances
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, provides_table, uses_column, uses_table
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.values import Object, Value
from synapses_graph.wiring.written_names import NameUse

_ORM = "Doctrine.ORM.Mapping."
_TABLE = "Doctrine.DBAL.Schema.Table()"
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_MAX_EMBEDDING_DEPTH = 3

_Mapping = dict[str, Call]


def _mapping(definition: Definition) -> _Mapping:
    return {call.name: call for call in definition.decorators() if call.path.startswith(_ORM)}


def _written(mapping: _Mapping, attribute: str, selector: str = "name|0") -> str:
    return mapping[attribute].known_text(selector).strip('`"') if attribute in mapping else ""


def spellings(name: str) -> list[str]:
    """Symfony's recipe turns names into snake case, and Doctrine alone does not."""
    return list(dict.fromkeys([_WORD_START.sub("_", name).lower(), name.lower()]))


def _root_of_table(entity: Definition) -> Definition:
    """With single table inheritance, a subclass is stored in the table of its root."""
    roots = (a for a in entity.ancestors() if _written(_mapping(a), "InheritanceType", "0|value") == "SINGLE_TABLE")
    return next(roots, entity)


def _columns(owner: Definition, depth: int = 0) -> Iterator[tuple[str, Definition]]:
    for field in (field for ancestor in owner.ancestors() for field in ancestor.own_members(SymbolKind.VARIABLE)):
        mapping, name = _mapping(field), field.name.removeprefix("$")
        is_inverse = "OneToOne" in mapping and mapping["OneToOne"].keywords.lazy("mappedBy")
        if "Column" in mapping:
            yield _written(mapping, "Column") or name, field
        elif ("ManyToOne" in mapping or "OneToOne" in mapping) and not is_inverse:
            yield _written(mapping, "JoinColumn") or f"{name}_id", field
        elif "Embedded" in mapping and depth < _MAX_EMBEDDING_DEPTH:
            has_prefix = mapping["Embedded"].keywords.lazy("columnPrefix")
            prefix = _written(mapping, "Embedded", "columnPrefix") if has_prefix else f"{name}_"
            for embedded in instances(related(owner.evaluator.resolver, field.entity)):
                inner = _columns(owner.evaluator.definition_of(embedded.entity), depth + 1)
                yield from ((prefix + column, inner_field) for column, inner_field in inner)


def _table_rows(entity: Definition) -> Iterator[Row]:
    root, columns = _root_of_table(entity), list(_columns(entity))
    for table in spellings(_written(_mapping(root), "Table") or root.name):
        if root.entity is entity.entity and entity.key is not None:
            yield provides_table(table, entity.key)
        yield from (provides_column(table, name, f.key) for column, f in columns for name in spellings(column) if f.key)
    for field in entity.own_members(SymbolKind.VARIABLE):
        if field.key is not None and (link := _written(_mapping(field), "JoinTable")):
            yield provides_table(link, field.key)


def _read_file(source: SourceFile) -> None:
    for entity in attributed_classes(source):
        if "Entity" in _mapping(entity):
            source.emit(entity, *_table_rows(entity))


def _use_fields(call: Call, owners: ValueSet, names: list[Value]) -> Value:
    resolver, definition_of = call.evaluator.resolver, call.evaluator.definition_of
    for name in (name for name in names if isinstance(name, str)):
        for field in members_named(resolver, owners, f"${name}"):
            call.use(definition_of(field.entity), name)
    return None


def _name_related_fields(call: Call) -> Value:
    if call.decorated is None or call.rows is None:
        return None
    ordered_by = [name for name, _ in entries(call.argument("0|value"))] if call.name == "OrderBy" else []
    names = [call.argument("mappedBy"), call.argument("inversedBy"), call.argument("indexBy"), *ordered_by]
    return _use_fields(call, related(call.evaluator.resolver, call.decorated.entity), names)


def _name_own_fields(call: Call) -> Value:
    if call.decorated is None or call.rows is None:
        return None
    owner = call.decorated if call.decorated.is_class else call.decorated.declaring_class or call.decorated
    fields = call.items("fields|0" if call.name == "UniqueEntity" else "fields")
    if columns := call.items("columns"):
        for column, field in _columns(owner):
            for written in (name for name in columns if isinstance(name, str) and name.lower() in spellings(column)):
                call.use(field, written)
    return _use_fields(call, (TypeOrInstance(owner.entity),), [*fields, call.argument("errorPath")])


def _read_xml_mapping(use: NameUse) -> None:
    """The text has the class, its table, and for a field also its name and its column."""
    class_name, table, field, column = use.text.split(" ")
    classes = service_class(use.resolver, use.file, class_name)
    if not field:
        keys = filter(None, (value.entity.symbol_key for value in instances(classes)))
        use.emit(*(provides_table(name, key) for key in keys for name in spellings(table) if table))
    for found in members_named(use.resolver, classes, f"${field}") if field else ():
        use.use(found.entity)
        pairs = ((name, spelling) for name in spellings(table) for spelling in spellings(column) if table and column)
        use.emit(*(provides_column(*pair, found.entity.symbol_key or 0) for pair in pairs))


def _open_table(call: Call) -> Value:
    """A migration may put a prefix before its tables' names with a method of its own."""
    name, inner = call.known_text("0"), call.positional[0].operands if call.positional else []
    is_wrapped = not name and len(inner) == 2 and isinstance(inner[1].value(), str)
    name = str(inner[1].value()) if is_wrapped else name
    if name:
        call.emit(uses_table(name, Confidence.LIKELY if is_wrapped else Confidence.EXACT))
    return call.result(_TABLE, table=name)


def _change_column(call: Call) -> Value:
    table = call.receiver.options.get("table") if isinstance(call.receiver, Object) else None
    if isinstance(table, str) and table:
        names = call.items("0") + (call.items("1") if call.name == "renameColumn" else [])
        call.emit(*(uses_column(table, name) for name in names if isinstance(name, str)))
    return call.result()


FRAMEWORK = Framework(
    name="Doctrine's mapping",
    rules=[
        Custom(_ORM + "{OneToOne,OneToMany,ManyToOne,ManyToMany,OrderBy}", _name_related_fields),
        Custom(_ORM + "{Index,UniqueConstraint}", _name_own_fields),
        Custom("Symfony.Bridge.Doctrine.Validator.Constraints.UniqueEntity", _name_own_fields),
        Custom("Gedmo.Mapping.Annotation.Slug", _name_own_fields),
        EntryPoint(_ORM + "{{Pre,Post}{Persist,Update,Remove},PostLoad,PreFlush}", caller="Doctrine"),
        Custom("Doctrine.DBAL.Schema.Schema().{createTable,getTable,dropTable,hasTable}", _open_table),
        Custom(f"{_TABLE}.{{{{add,drop,get,has,change,modify,rename}}Column,addIndex,addUniqueIndex}}", _change_column),
    ],
    read_file=_read_file,
    name_readers={"Doctrine mapping": _read_xml_mapping},
)
