"""Define the SQLAlchemy tables as the newest migration leaves them. A test compares the two."""

from sqlalchemy import Column, Index, MetaData, Table, Text

from synapses.state.records import RECORD_TYPES, DriftReading, StateRecord
from synapses.state.rows import key_column

METADATA = MetaData()


def _define_table(kind: type[StateRecord]) -> Table:
    keys = ("project", key_column(kind))
    names = ("project", *kind.__struct_fields__)
    return Table(kind.table, METADATA, *(Column(n, Text, primary_key=n in keys, nullable=False) for n in names))


TABLES = {kind: _define_table(kind) for kind in RECORD_TYPES}
Index("readings_by_track", TABLES[DriftReading].c.project, TABLES[DriftReading].c.track)
