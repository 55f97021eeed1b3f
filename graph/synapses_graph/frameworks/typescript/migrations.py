"""The tables and columns that the migrations of TypeORM and Sequelize name in calls. Their SQL is read elsewhere."""

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.tables import uses_column, uses_table
from synapses_graph.wiring.values import Object, Record, Value

_COLUMN_METHODS = "addColumn,addColumns,dropColumn,dropColumns,removeColumn,renameColumn,changeColumn"


def _options(value: Value) -> Value:
    """TypeORM wraps its options, as in `new TableColumn({ name })`."""
    return value.call.argument("0") if isinstance(value, Object) and value.call is not None else value


def _name(value: Value) -> str:
    options = _options(value)
    name = options.get("name") if isinstance(options, Record) else options
    return name if isinstance(name, str) and not has_hole(name) else ""


def _migrate(call: Call) -> Value:
    receiver = call.receiver
    is_runner = isinstance(receiver, Object) and receiver.label.endswith(("queryRunner", "queryInterface"))
    if call.rows is not None and is_runner and (table := _name(call.argument("0"))):
        options, second = _options(call.argument("0")), call.argument("1")
        if call.name != "createTable":
            columns = [_name(item) for item in call.items("1:3" if call.name == "renameColumn" else "1")]
        elif isinstance(options, Record):
            columns = [_name(item) for item in call.evaluator.members.items(options.get("columns"))]
        else:
            columns = [name for name, _ in second.entries()] if isinstance(second, Record) else []
        call.emit(uses_table(table), *(uses_column(table, column) for column in columns if column))
    return call.result()


FRAMEWORK = Framework(name="Migrations", rules=[Custom(f"*.{{createTable,dropTable,{_COLUMN_METHODS}}}", _migrate)])
