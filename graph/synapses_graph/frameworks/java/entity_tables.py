"""The tables and columns that JPA's and MyBatis-Plus's entities provide to SQL."""

import re
from collections.abc import Iterator

from synapses_graph.model import SymbolKind
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, provides_table
from synapses_graph.wiring.values import Object

_NO_COLUMN = frozenset({"static", "transient", "Transient", "OneToMany", "ManyToMany", "ElementCollection", "Formula"})
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z0-9])")
_MAX_EMBEDDING_DEPTH = 3

_Annotations = dict[str, Call]


def _annotations(definition: Definition) -> _Annotations:
    """The reader records the keywords `static` and `transient` as it does annotations."""
    calls = [call for call in definition.decorators() if isinstance(call.callee, Object)]
    return {call.lazy.label().rpartition(".")[2]: call for call in calls}


def _written(annotations: _Annotations, selector: str, *names: str) -> str:
    texts = (annotations[name].known_text(selector) for name in names if name in annotations)
    return next(filter(None, texts), "").strip('`"[]')


def _spellings(name: str) -> list[str]:
    """Spring Boot turns names into snake case, and Hibernate alone does not."""
    return list(dict.fromkeys([_WORD_START.sub("_", name).lower(), name.lower()]))


def _table_of(entity: Definition) -> str:
    """By default, a subclass is stored in the table of its root entity."""
    entities = [(a, found) for a in entity.ancestors() if "Entity" in (found := _annotations(a))]
    if entities and "Table" not in entities[0][1]:
        strategy = entities[-1][1]["Inheritance"].argument("strategy") if "Inheritance" in entities[-1][1] else None
        if not isinstance(strategy, Object) or strategy.path.endswith("SINGLE_TABLE"):
            entity = entities[-1][0]
    own = _annotations(entity)
    return _written(own, "name|value", "Table", "TableName", "Entity") or entity.name


def _class_of(field: Definition) -> Definition | None:
    values = field.evaluator.resolver.members.declared_value(field.entity, field.entity.declaration.value)
    classes = (v.entity for v in values if isinstance(v, TypeOrInstance) and not v.entity.is_library)
    return next(map(field.evaluator.definition_of, classes), None)


def _fields(owner: Definition) -> Iterator[tuple[Definition, _Annotations]]:
    """Yield the fields with their annotations, which may be written on their getters."""
    for ancestor in owner.ancestors():
        getters = {method.name.lower(): method for method in ancestor.own_members(SymbolKind.METHOD)}
        for field in ancestor.own_members(SymbolKind.VARIABLE):
            getter = getters.get(f"get{field.name.lower()}") or getters.get(f"is{field.name.lower()}")
            if field.key is not None:
                yield field, (_annotations(getter) if getter else {}) | _annotations(field)


def _columns(owner: Definition, depth: int = 0) -> Iterator[tuple[str, Definition]]:
    for field, annotations in _fields(owner):
        is_absent = "TableField" in annotations and annotations["TableField"].keywords.lazy("exist")
        is_inverse = "OneToOne" in annotations and annotations["OneToOne"].keywords.lazy("mappedBy")
        if is_absent or is_inverse or not _NO_COLUMN.isdisjoint(annotations):
            continue
        target = _class_of(field)
        if target is not None and "Embeddable" in _annotations(target):
            yield from _columns(target, depth + 1) if depth < _MAX_EMBEDDING_DEPTH else ()
        elif name := _written(annotations, "name|value", "Column", "JoinColumn", "TableField", "TableId"):
            yield name, field
        else:
            yield field.name + ("_id" if "ManyToOne" in annotations or "OneToOne" in annotations else ""), field


def _rows(entity: Definition) -> Iterator[Row]:
    table = _table_of(entity)
    is_root = not any("Entity" in _annotations(base) and _table_of(base) == table for base in entity.ancestors()[1:])
    for name in _spellings(table):
        if is_root and entity.key is not None:
            yield provides_table(name, entity.key)
        for column, field in _columns(entity):
            yield from (provides_column(name, spelling, field.key or 0) for spelling in _spellings(column))
        for field, own in _fields(entity):
            if link := _written(own, "name", "JoinTable", "CollectionTable"):
                yield provides_table(link, field.key or 0)


def _read_file(source: SourceFile) -> None:
    terms = source.evaluator.frame_of(source.evaluator.file).terms
    for entity in source.definitions(SymbolKind.CLASS) if terms.decorators else ():
        fields = (
            field for field in entity.own_members(SymbolKind.VARIABLE) if field.entity.ordinal in terms.decorators
        )
        is_marked = not {"Entity", "Table", "TableName"}.isdisjoint(_annotations(entity))
        if is_marked or any("TableId" in _annotations(field) for field in fields):
            source.emit(entity, *_rows(entity))


FRAMEWORK = Framework(name="JPA's tables", read_file=_read_file)
