"""database/sql, pgx and sqlx: the fields that hold a table's columns, and those that a statement fills or reads.

A field holds a column if it has a `db` tag or is scanned into. Its table is what its struct's `TableName` returns, or
else the one that is named after the struct. SQL leads to the field only if both names match.
"""

import re

from synapses_graph.frameworks.go import _structs as structs
from synapses_graph.frameworks.sql.results import result_names
from synapses_graph.languages.go import SCANNED_FIELD, STATEMENT
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import ExternalValue
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow, Row
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import provides_column, without_role
from synapses_graph.wiring.written_names import NameUse

_PACKAGE = "github.com/jmoiron/sqlx."
_NAMED_PARAMETER = re.compile(r"(?<![:\w]):(\w+)")


def _column_rows(resolver: Resolver, struct: DeclarationRef, field: DeclarationRef, column: str) -> list[Row]:
    if not (field.symbol_key and column.isidentifier()):
        return []
    if declared := structs.declared_table(resolver, struct):
        return [provides_column(declared, column, field.symbol_key)]
    # These libraries have no rule for a table's name, so projects also use the singular.
    usual, noun = structs.default_table(struct), structs.snake_case(without_role(struct.declaration.name))
    tables = dict.fromkeys((usual, noun, structs.plural_of(noun)))
    return [provides_column(table, column, field.symbol_key, is_guess=table != usual) for table in tables]


def _provide_tagged_columns(file: SourceFile) -> None:
    loaded, resolver = file.evaluator.file, file.evaluator.resolver
    tagged = {d.parent for d in loaded.outline.declarations if d.literals and "db" in d.literals and d.parent > 0}
    for struct in map(loaded.entity, sorted(tagged)):
        for field in structs.exported_fields(resolver, struct):
            rows = _column_rows(resolver, struct, field, structs.tag_of(field, "db").partition(",")[0])
            file.emit(file.evaluator.definition_of(struct), *rows)


def _provide_scanned_column(use: NameUse) -> None:
    struct = structs.struct_in(use.resolver, use.subject(0))
    field = structs.field_named(use.resolver, struct, use.text)
    if struct is not None and field is not None and struct.symbol_key and not field.declaration.literals:
        use.emit(*_column_rows(use.resolver, struct, field, structs.snake_case(use.text)))


def _read_statement(use: NameUse) -> None:
    if not any(isinstance(value, ExternalValue) and value.access_path.startswith(_PACKAGE) for value in use.subject(0)):
        return
    if (struct := structs.struct_in(use.resolver, use.subject(1))) is None:
        return
    names = set(_NAMED_PARAMETER.findall(use.text) or result_names(use.text))
    for field in structs.exported_fields(use.resolver, struct):
        name = structs.tag_of(field, "db").partition(",")[0] or field.declaration.name.lower()
        if name in names and field.symbol_key is not None:
            use.emit(EdgeRow(field.symbol_key, word=name))


FRAMEWORK = Framework(
    name="database/sql",
    name_readers={STATEMENT: _read_statement, SCANNED_FIELD: _provide_scanned_column},
    read_file=_provide_tagged_columns,
)
