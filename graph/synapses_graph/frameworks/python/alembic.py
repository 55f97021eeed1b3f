"""Alembic: a migration's operations use the tables and columns that they name."""

from functools import partial

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.tables import uses_column, uses_table
from synapses_graph.wiring.values import Object, Value

_OPERATIONS, _BATCH = "alembic.op", "alembic.operations.BatchOperations()"
# Each operation has the selectors of a table and of its columns, and may have those of a second table.
_TABLES_BY_OPERATION: dict[str, tuple[tuple[str, str], ...]] = {
    "create_table": (("0|table_name", "1:"),),
    "drop_table": (("0|table_name", ""),),
    "rename_table": (("0|old_table_name", ""), ("1|new_table_name", "")),
    "{add_column,drop_column}": (("0|table_name", "1|column|column_name"),),
    "alter_column": (("0|table_name", "1|column_name"), ("0|table_name", "new_column_name")),
    "{create_index,create_unique_constraint,create_primary_key}": (("1|table_name", "2|columns"),),
    "{drop_index,drop_constraint,create_check_constraint}": (("1|table_name", ""),),
    "create_foreign_key": (("1|source_table", "3|local_cols"), ("2|referent_table", "4|remote_cols")),
}
# In a batch, an empty selector stands for the batch's table.
_TABLES_BY_BATCH_OPERATION: dict[str, tuple[tuple[str, str], ...]] = {
    "{add_column,drop_column}": (("", "0|column|column_name"),),
    "alter_column": (("", "0|column_name"), ("", "new_column_name")),
    "{create_index,create_unique_constraint,create_primary_key}": (("", "1|columns"),),
    "create_foreign_key": (("", "2|local_cols"), ("1|referent_table", "3|remote_cols")),
}


def _name(value: Value) -> str:
    if isinstance(value, Object) and value.call is not None and value.call.name == "Column":
        value = value.call.argument("0|name")
    return value if isinstance(value, str) and not has_hole(value) else ""


def _use_tables(selectors: tuple[tuple[str, str], ...], call: Call) -> Value:
    batch = call.receiver.options.get("table") if isinstance(call.receiver, Object) else None
    for table_selector, column_selector in selectors:
        if table := _name(call.argument(table_selector) if table_selector else batch):
            columns = filter(None, map(_name, call.items(column_selector)))
            call.emit(*([uses_table(table)] if table_selector else []), *(uses_column(table, c) for c in columns))
    return call.result()


def _begin_batch(call: Call) -> Value:
    _use_tables((("0|table_name", ""),), call)
    return call.result(_BATCH, table=call.argument("0|table_name"))


def _rules(receiver: str, operations: dict[str, tuple[tuple[str, str], ...]]) -> list[Rule]:
    return [Custom(f"{receiver}.{names}", partial(_use_tables, selectors)) for names, selectors in operations.items()]


FRAMEWORK = Framework(
    name="Alembic",
    rules=(
        *_rules(_OPERATIONS, _TABLES_BY_OPERATION),
        *_rules(_BATCH, _TABLES_BY_BATCH_OPERATION),
        Custom(f"{_OPERATIONS}.batch_alter_table", _begin_batch),
    ),
)
