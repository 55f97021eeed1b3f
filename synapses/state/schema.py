"""Define the SQLAlchemy tables as the newest migration leaves them. A test compares the two."""

from sqlalchemy import Column, Index, MetaData, Table, Text

from synapses.state.records import STATE_RECORD_TYPES, DriftReading, StateRecord
from synapses.state.rows import key_column

SQL_METADATA = MetaData()


def _table_for_record_type(kind: type[StateRecord]) -> Table:
    keys = ("project", key_column(kind))
    names = ("project", *kind.__struct_fields__)
    return Table(kind.table, SQL_METADATA, *(Column(n, Text, primary_key=n in keys, nullable=False) for n in names))


TABLES = {kind: _table_for_record_type(kind) for kind in STATE_RECORD_TYPES}
Index("readings_by_track", TABLES[DriftReading].c.project, TABLES[DriftReading].c.track)
