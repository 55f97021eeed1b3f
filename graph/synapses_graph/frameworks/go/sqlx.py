"""sqlx: the columns that `db` tags name, and the fields that a statement fills or reads."""

import re

from msgspec.structs import replace

from synapses_graph.frameworks.go import _structs as structs
from synapses_graph.frameworks.sql.results import result_names
from synapses_graph.languages.go import STATEMENT
from synapses_graph.model import Confidence
from synapses_graph.resolve.values import ExternalValue
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.tables import uses_column
from synapses_graph.wiring.written_names import NameUse

_PACKAGE = "github.com/jmoiron/sqlx."
_NAMED_PARAMETER = re.compile(r"(?<![:\w]):(\w+)")


def _use_columns(file: SourceFile) -> None:
    """A struct's table is what its `TableName` returns. A table that is named after it and has the column is likely."""
    loaded, resolver = file.evaluator.file, file.evaluator.resolver
    for ordinal, declaration in enumerate(loaded.outline.declarations):
        if declaration.literals and declaration.parent > 0:
            field = loaded.entity(ordinal)
            if (column := structs.tag_of(field, "db").partition(",")[0]).isidentifier():
                declared = structs.declared_table(resolver, field.parent)
                table = declared or structs.default_table(field.parent)
                row = uses_column(table, column, Confidence.EXACT if declared else Confidence.LIKELY)
                file.emit(file.evaluator.definition_of(field), replace(row, word=""))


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


FRAMEWORK = Framework(name="sqlx", name_readers={STATEMENT: _read_statement}, read_file=_use_columns)
