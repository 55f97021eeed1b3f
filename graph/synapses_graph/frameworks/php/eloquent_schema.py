"""The tables and columns that Laravel's migrations declare, and that models provide."""

from synapses_graph.frameworks.php import _eloquent_models as models
from synapses_graph.frameworks.php._laravel import facade, snake_case
from synapses_graph.frameworks.php._laravel_terms import call_given, chained_calls, entries
from synapses_graph.languages.facts import VIRTUAL_PREFIX
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import EdgeKind, SymbolKind
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import DeclaresRow, DropsRow, Row, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.tables import (
    COLUMNS,
    TABLES,
    provides_column,
    provides_table,
    table_key,
    uses_column,
    uses_table,
)
from synapses_graph.wiring.values import Value

_SCHEMA = facade("Schema{,.connection()}")
_BLUEPRINT = "{Illuminate.Database.Schema.Blueprint(),*.$table}"
_TYPES = (
    "{unsigned{Big,Medium,Small,Tiny}Integer,{big,medium,small,tiny}{Integer,Increments},integer,unsignedInteger,"
    "increments,string,char,text,{tiny,medium,long}Text,boolean,decimal,unsignedDecimal,double,float,date,year,enum,set,"
    "{dateTime,datetime,time,timestamp}{,Tz},json,jsonb,binary,foreign{Id,Uuid,Ulid},ipAddress,macAddress,geometry,vector}"
)
# These methods have a default name for their column, or add several.
_IMPLIED = {
    "id": ("id",),
    "uuid": ("uuid",),
    "ulid": ("ulid",),
    "rememberToken": ("remember_token",),
    **dict.fromkeys(("softDeletes", "softDeletesTz"), ("deleted_at",)),
    **dict.fromkeys(("timestamps", "timestampsTz", "nullableTimestamps"), ("created_at", "updated_at")),
}
_CREATED, _ADDED, _RESTORED = range(3)


def _is_rollback(call: Call) -> bool:
    return call.evaluator.file.outline.declarations[call.evaluator.owner].name == "down()"


def _table_named(call: Call, value: Value) -> str:
    if isinstance(value, Definition) and models.is_model(call.evaluator.resolver, value.entity):
        return models.table_of(call.evaluator.resolver, value.entity)
    return value.partition(" ")[0] if isinstance(value, str) and not has_hole(value) else ""


def _blueprint_of(call: Call) -> tuple[str, int]:
    """Return the table whose closure has the call's receiver as its parameter, and the rank of its columns."""
    op, _, function, _ = call.lazy.operands[0].operands[0].term
    if op != TermOp.PARAMETER or call.rows is None or (given := call_given(call.frame, function)) is None:
        return "", 0
    schema = call.evaluator.call_at(given)
    rank = _RESTORED if _is_rollback(call) else _CREATED if schema.name == "create" else _ADDED
    return _table_named(schema, schema.argument("0")), rank


def _declaration(table: str, name: str, kind: str, rank: int) -> Row:
    return DeclaresRow(
        COLUMNS, table_key(table, name), SymbolKind.COLUMN, name, table, f"{table}.{name} {kind}", rank=rank
    )


def _add_columns(call: Call) -> Value:
    table, rank = _blueprint_of(call)
    first = call.argument("column|0") if table else None
    if call.name.lower().endswith("morphs"):
        names: tuple[str, ...] = (f"{first}_type", f"{first}_id")
    elif isinstance(first, Definition):
        names = (call.known_text("1") or f"{snake_case(first.name)}_id",)
    else:
        names = (first,) if isinstance(first, str) and not first.isdecimal() else _IMPLIED.get(call.name, ())
    if table:
        call.emit(*(_declaration(table, name, call.name, rank) for name in names if name.isidentifier()))
        _use_referenced(call)
    return call.result()


def _use_referenced(call: Call) -> None:
    later = {name: chained.known_text("0") for name, chained in chained_calls(call)}
    if table := later.get("on") or later.get("constrained"):
        call.emit(uses_table(table), uses_column(table, later.get("references") or "id"))


def _use_columns(call: Call) -> Value:
    table, rank = _blueprint_of(call)
    for name in call.items("0:" if call.name == "dropColumn" else "0") if table else ():
        if isinstance(name, str) and name.isidentifier():
            call.emit(uses_column(table, name))
            if call.name in ("dropColumn", "renameColumn") and rank != _RESTORED:
                call.emit(DropsRow(COLUMNS, table_key(table, name)))
    if table and call.name == "renameColumn" and call.known_text("1"):
        call.emit(_declaration(table, call.text("1"), "renamed", rank))
    if table:
        _use_referenced(call)
    return call.result()


def _change_table(call: Call) -> Value:
    if call.rows is not None and (table := _table_named(call, call.argument("table|0"))):
        created = table if call.name == "create" else call.known_text("1") if call.name == "rename" else ""
        if created:
            rank = _RESTORED if _is_rollback(call) else _CREATED
            call.emit(
                DeclaresRow(TABLES, table_key(created), SymbolKind.TABLE, created, "", f"table {created}", rank=rank)
            )
        if created != table:
            call.emit(UsesRow(TABLES, table_key(table), EdgeKind.REFERENCES))
        if call.name in ("drop", "dropIfExists", "rename") and not _is_rollback(call):
            call.emit(DropsRow(TABLES, table_key(table)))
    return call.result()


def _use_table(call: Call) -> Value:
    """The keys of an assertion's array are columns."""
    if call.rows is not None and (table := _table_named(call, call.argument("table|0"))):
        keys = [key for key, _ in entries(call.argument("data|1"))]
        columns = call.items("1") if call.name.startswith("hasColumn") else keys
        call.emit(uses_table(table), *(uses_column(table, column) for column in columns if isinstance(column, str)))
    return call.result()


def _provide_tables(source: SourceFile) -> None:
    resolver = source.evaluator.resolver
    for model in source.definitions(SymbolKind.CLASS):
        if model.key is None or not models.is_model(resolver, model.entity):
            continue
        if table := models.table_of(resolver, model.entity):
            rows = [provides_table(table, model.key)]
            for ancestor in model.ancestors():
                documented = ancestor.entity.declaration.members or ()
                for name in (key.rpartition("$")[2] for key in documented if key.startswith(f"{VIRTUAL_PREFIX}$")):
                    field = models.documented_field(resolver, TypeOrInstance(model.entity), name)
                    rows += [provides_column(table, name, field.symbol_key)] if field and field.symbol_key else []
            source.emit(model, *dict.fromkeys(rows))


FRAMEWORK = Framework(
    name="Laravel's schema",
    rules=[
        Custom(f"{_SCHEMA}.{{create,table,drop,dropIfExists,rename}}", _change_table),
        Custom(f"{_SCHEMA}.has{{Table,Column,Columns}}", _use_table),
        Custom(facade("DB{,.connection()}.table"), _use_table),
        Custom("**.assert{Database{Has,Missing,Count,Empty},SoftDeleted}{,()}", _use_table),
        Custom(f"{_BLUEPRINT}.{{{_TYPES},{','.join(_IMPLIED)},foreignIdFor}}", _add_columns),
        Custom(f"{_BLUEPRINT}.{{morphs,{{nullable,uuid,ulid,nullableUuid,nullableUlid}}Morphs}}", _add_columns),
        Custom(f"{_BLUEPRINT}.{{dropColumn,renameColumn,index,unique,primary,fullText,foreign}}", _use_columns),
    ],
    read_file=_provide_tables,
)
