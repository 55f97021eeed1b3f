"""The tables and columns that Entity Framework's entities provide, and that its migrations use."""

import re
from collections.abc import Iterator
from operator import itemgetter

from synapses_graph.frameworks.csharp import _names
from synapses_graph.frameworks.csharp._names import project_class, strings
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, Variable
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, provides_table, uses_column, uses_table
from synapses_graph.wiring.written_names import NameUse

_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _spellings(name: str) -> list[str]:
    """A naming convention, which is set elsewhere, may put every name in snake case."""
    return list(dict.fromkeys((name.lower(), _WORD_START.sub("_", name).lower())))


def _table_rows(resolver: Resolver, entity: TypeOrInstance | None, table: str) -> Iterator[Row]:
    if entity is None or entity.entity.symbol_key is None:
        return
    yield provides_table(table, entity.entity.symbol_key)
    for field in _names.properties(resolver, entity):
        other = project_class(_names.element_or_self(resolver, resolver.members.result_of(field)))
        is_navigation = other is not None and other.entity.declaration.kind is not SymbolKind.ENUM
        if field.entity.symbol_key is not None and not is_navigation:
            for column in _spellings(field.entity.declaration.name):
                yield provides_column(table, column, field.entity.symbol_key)


def _read_sets(file: SourceFile) -> None:
    """By default, a table has the name of the context's property."""
    resolver, loaded = file.evaluator.resolver, file.evaluator.file
    if "DbSet" not in map(itemgetter(1), loaded.outline.expressions):
        return
    for ordinal, declaration in enumerate(loaded.outline.declarations):
        values = resolver.members.result_of(Variable(loaded.entity(ordinal))) if declaration.is_property else ()
        if sets := _names.type_arguments(resolver, values, "DbSet"):
            rows = [r for t in _spellings(declaration.name) for r in _table_rows(resolver, project_class(sets[0]), t)]
            file.emit(file.evaluator.definition_of(loaded.entity(ordinal)), *rows)


def _configured(use: NameUse) -> TypeOrInstance | None:
    if use.place.startswith("attribute"):
        return _names.class_of_attribute(use)
    return _names.first_type_argument(use, use.subject(Subject.RECEIVER), "EntityTypeBuilder", "PropertyBuilder")


def _table(use: NameUse) -> None:
    for table in strings(use, "0", "name"):
        use.emit(*_table_rows(use.resolver, _configured(use), table))


def _tables_of(use: NameUse, entity: DeclarationRef) -> list[str]:
    """Return the table that this file gives an entity, or else the usual names of a context's property for it."""
    others = [other for place in ("call ToTable", "attribute Table") for other in use.others_at(place)]
    own = [other for other in others if (configured := _configured(other)) and configured.entity is entity]
    name = entity.declaration.name
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", name) + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")
    return [table for other in own for table in strings(other, "0", "name")] or _spellings(plural) + _spellings(name)


def _column(use: NameUse) -> None:
    fields = use.referents(Subject.RECEIVER if use.place.startswith("attribute") else Subject.SELECTED)
    keys = [field.entity.symbol_key for field in fields if isinstance(field, Variable) and field.entity.symbol_key]
    if keys and (entity := _configured(use)):
        tables = _tables_of(use, entity.entity)
        use.emit(*(provides_column(table, name, keys[0]) for table in tables for name in strings(use, "0", "name")))


def _migration(use: NameUse) -> None:
    """The generated code gives every argument its keyword."""
    is_of_table = use.place.endswith("Table")
    tables = strings(use, "name", "newName") if is_of_table else strings(use, "table")
    own_names = strings(use, "name", "newName") if use.place.endswith("Column") else []
    columns = own_names + strings(use, "column", "columns", "keyColumn", "keyColumns") + _names.anonymous_members(use)
    for table in tables:
        use.emit(uses_table(table), *(uses_column(table, column) for column in columns))
    for table in strings(use, "principalTable"):
        use.emit(uses_table(table))


FRAMEWORK = Framework(
    name="Entity Framework's tables",
    read_file=_read_sets,
    name_readers={
        "{call ToTable,call ToView,attribute Table}": _table,
        "{call HasColumnName,attribute Column}": _column,
        "call {Create,Drop,Rename}Table": _migration,
        "call {Add,Alter,Drop,Rename}Column": _migration,
        "call {CreateIndex,AddForeignKey,ForeignKey,AddPrimaryKey,AddUniqueConstraint}": _migration,
        "call {Insert,Update,Delete}Data": _migration,
    },
)
