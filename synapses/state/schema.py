"""The tables as the newest revision leaves them. A test compares the two."""

from sqlalchemy import Column, Index, MetaData, Table, Text

from synapses.state.records import RECORDS, Reading, Record
from synapses.state.rows import key_column

METADATA = MetaData()


def _table(kind: type[Record]) -> Table:
    keys = ("project", key_column(kind))
    columns = (
        Column(name, Text, primary_key=name in keys, nullable=False) for name in ("project", *kind.__struct_fields__)
    )
    return Table(kind.table, METADATA, *columns)


TABLES = {kind: _table(kind) for kind in RECORDS}
Index("readings_by_track", TABLES[Reading].c.project, TABLES[Reading].c.track)
