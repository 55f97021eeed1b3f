"""The columns, associations and attributes that queries, forms, parameters, serializers and migrations name."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby import _records as records
from synapses_graph.languages.inflections import singularize
from synapses_graph.languages.ruby.conventions import MACRO, SCHEMA_FILE, Place, view_name
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import Member, TypeOrInstance
from synapses_graph.wiring import tables
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import DeclaresRow, EdgeRow, ProvidesRow, Row
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

# This skips strings, placeholders such as `:since`, functions and the names that `AS` gives.
_SQL_NAME = re.compile(r"""'[^']*'|:\w+|\b[aA][sS]\s+\w+|(?:["`]?(\w+)["`]?\.)?["`]?\b([a-z_]\w*)\b(?!["`]?[(.])""")
_SQL_WORDS = frozenset({"and", "or", "not", "is", "null", "in", "like", "asc", "desc", "on", "true", "false", "as"})


def _confidence(value: TypeOrInstance) -> Confidence:
    return Confidence.LIKELY if value.inferred else Confidence.EXACT


def _use_column(use: NameUse, table: str, name: str, confidence: Confidence) -> None:
    """Without a schema, the join may know the column from a migration."""
    if (declared := records.table_named(use.resolver, table, use.file.path)) is None:
        use.emit(*([tables.uses_column(table, name, confidence)] if table and name != "id" else []))
    elif column := records.column_in(declared, name):
        use.use(column, confidence)


def _read_query_name(use: NameUse) -> None:
    resolver, (*steps, name) = use.resolver, use.text.split(".")
    for record in records.models_in(resolver, use.subject()):
        model: DeclarationRef | None = record.entity
        for step in steps:
            association = records.association_named(resolver, model, step) if model else None
            model = records.target_of(resolver, association) if association else None
        if model is None:  # The last step may be the name of a table.
            if name not in ("asc", "desc"):
                _use_column(use, steps[-1], name, _confidence(record))
        elif association := records.association_named(resolver, model, name):
            use.use(association, _confidence(record))
        else:
            _use_column(use, records.table_name(resolver, model), name, _confidence(record))


def _read_sql(use: NameUse) -> None:
    """A column without a table may be a joined table's, or a subquery's."""
    for record in records.models_in(use.resolver, use.subject()):
        has_subquery = re.search(r"(?i)\bfrom\b", use.text)
        for found in _SQL_NAME.finditer(use.text):
            start = len(use.rows)
            if found[1]:
                _use_column(use, found[1], found[2], _confidence(record))
            elif found[2] and found[2] not in _SQL_WORDS and not has_subquery:
                _use_column(use, records.table_name(use.resolver, record.entity), found[2], Confidence.LIKELY)
            line = use.text.count("\n", 0, found.start())
            use.rows[start:] = [replace(row, line=line, word="") for row in use.rows[start:]]


def _use_attribute(use: NameUse, record: TypeOrInstance, name: str) -> None:
    members = use.resolver.members.lookup(record, name, use.file)
    if own := tuple(member for member in members if isinstance(member, Member) and not member.entity.is_library):
        use.use_all(own)
    elif records.table_of(use.resolver, record.entity) is None:
        _use_column(use, records.table_name(use.resolver, record.entity), name.rstrip("="), _confidence(record))


def _read_attribute(use: NameUse) -> None:
    for record in records.models_in(use.resolver, use.subject()):
        _use_attribute(use, record, use.text)


def _read_parameter(use: NameUse) -> None:
    """A controller and its views are usually about the model that they are named after."""
    name, _, attribute = use.text.partition(".")
    own = view_name(use.file.path).rpartition("/")[0] or use.file.path.rpartition("controllers/")[2]
    own = singularize(own.removesuffix(".rb").removesuffix("_controller"))
    module, _, last = own.rpartition("/")
    names = (name, f"{module}/{name}", name.replace("_", "/", 1)) if name else (own, last)
    if model := next(filter(None, (records.model_named(use.resolver, n, use.file.path) for n in names)), None):
        _use_attribute(use, TypeOrInstance(model, inferred=True), attribute)


def _read_serialized(use: NameUse) -> None:
    """A serializer's own method comes before the record's."""
    for serializer in classes.instances(use.subject()):
        name = classes.full_name(serializer.entity).rpartition("/")[2].rpartition("_")[0]
        if own := classes.methods_named(use.resolver, serializer.entity, use.text):
            use.use_all(own)
        elif model := records.model_named(use.resolver, name, use.file.path):
            _use_attribute(use, TypeOrInstance(model, inferred=True), use.text)


def _read_associated(use: NameUse) -> None:
    for record in records.models_in(use.resolver, use.subject()):
        use.use(record.entity)


def _read_validator(use: NameUse) -> None:
    for model in classes.instances(use.subject()):
        if validator := classes.named_near(use.resolver, f"{use.text}_validator", model.entity):
            use.use(validator)
            use.use_all(classes.methods_named(use.resolver, validator, "validate_each"))


def _read_migrated(use: NameUse) -> None:
    table, _, column = use.text.rpartition(".") if "." in use.text else (use.text, "", "")
    declared = records.table_named(use.resolver, table, use.file.path)
    if declared is not None:
        if found := records.column_in(declared, column) if column else declared:
            use.use(found)
    elif use.place == Place.NEW_COLUMN:
        namespace, kind = (tables.COLUMNS, SymbolKind.COLUMN) if column else (tables.TABLES, SymbolKind.TABLE)
        use.emit(
            DeclaresRow(namespace, tables.table_key(table, column), kind, column or table, table if column else "")
        )
    else:
        use.emit(replace(tables.uses_column(table, column) if column else tables.uses_table(table), word=""))


def _provide_tables(source: SourceFile) -> None:
    evaluator = source.evaluator
    if SCHEMA_FILE.search(source.path):
        source.emit(source.module, *_provided_by_schema(source))
    for model in classes.declared_in(evaluator.file) if "models/" in source.path else ():
        if records.is_model(evaluator.resolver, model) and model.symbol_key is not None:
            name, table = records.table_name(evaluator.resolver, model), records.table_of(evaluator.resolver, model)
            rows: list[Row] = [EdgeRow(table.symbol_key)] if table and table.symbol_key else []
            bases = [base.entity for base in evaluator.resolver.classes.superclass(model)]
            if name and not any(records.table_name(evaluator.resolver, base) == name for base in bases):
                rows.append(tables.provides_table(name, model.symbol_key))
            source.emit(evaluator.definition_of(model), *rows)


def _provided_by_schema(source: SourceFile) -> Iterator[ProvidesRow]:
    """SQL's name for a table means its model, if it has one."""
    file = source.evaluator.file
    for entity in map(file.entity, range(len(file.outline.declarations))):
        if entity.symbol_key is not None and classes.literal(entity, MACRO):
            name, table = entity.declaration.name, entity.parent.declaration.name
            if classes.literal(entity, MACRO) == "create_table":
                yield replace(tables.provides_table(name, entity.symbol_key), is_guess=True)
            else:
                yield tables.provides_column(table, name, entity.symbol_key)


FRAMEWORK = Framework(
    name="Active Record's names",
    read_file=_provide_tables,
    name_readers={
        Place.QUERY: _read_query_name,
        Place.SQL: _read_sql,
        Place.ATTRIBUTE: _read_attribute,
        Place.PARAMETER: _read_parameter,
        Place.SERIALIZED: _read_serialized,
        Place.ASSOCIATED: _read_associated,
        Place.VALIDATOR: _read_validator,
        f"{{{Place.COLUMN},{Place.NEW_COLUMN}}}": _read_migrated,
    },
)
