"""Store the routes and edges that the files' wiring rows give when they are joined.

The join is computed again from all the rows whenever one changes, or an outline does, since templates read the
members of classes. It never feeds back into linking, so an updated index equals a rebuilt one.
Only the files whose part of the result differs are written.
"""

import sqlite3
from operator import attrgetter

from msgspec import msgpack

from synapses_graph.frameworks import models_for
from synapses_graph.index.build.template_reads import template_reads
from synapses_graph.index.graph import JOINED_KINDS_SQL
from synapses_graph.languages import CODE_TEMPLATE_EXTENSIONS
from synapses_graph.model import CLASS_KINDS, MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, EdgeOrigin, Symbol, file_key_range
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.wiring.join.edges import JoinedFile, Joiner
from synapses_graph.wiring.join.route_entry import RouteEntry, last_name_part
from synapses_graph.wiring.join.template_members import ProjectTypes
from synapses_graph.wiring.patterns import literal_segments
from synapses_graph.wiring.rows import FileRows, decode_rows

# The `symbols` table has Symbol's fields in order, except for the path, which is in `files`.
_SYMBOL_FIELDS = [field for field in Symbol.__struct_fields__ if field != "path"]
INSERT_SYMBOL_SQL = f"INSERT INTO symbols VALUES ({', '.join('?' * len(_SYMBOL_FIELDS))})"
symbol_columns = attrgetter(*_SYMBOL_FIELDS)
_SELECT_ROWS_SQL = f"""
    SELECT id, path, family, is_test, symbol_count, rows
    FROM wiring CROSS JOIN files ON id = file CROSS JOIN symbols ON key = id << {ORDINAL_BITS}
"""
_SELECT_CLASSES_SQL = f"""
    SELECT name, path, key % {MAX_SYMBOLS_PER_FILE} FROM symbols CROSS JOIN files ON id = key >> {ORDINAL_BITS}
    WHERE kind IN ({", ".join("?" * len(CLASS_KINDS))}) AND NOT is_test
"""


def stored_rows(db: sqlite3.Connection) -> list[FileRows]:
    return [
        FileRows(file_id, path, family, bool(is_test), symbol_count, decode_rows(rows))
        for file_id, path, family, is_test, symbol_count, rows in db.execute(_SELECT_ROWS_SQL)
    ]


def possible_templates(db: sqlite3.Connection) -> dict[str, int]:
    is_template = " OR ".join(["family = 'text'", *["path LIKE '%' || ?"] * len(CODE_TEMPLATE_EXTENSIONS)])
    query = f"SELECT path, id FROM files WHERE ({is_template}) AND segment IS NOT NULL"
    return dict(db.execute(query, CODE_TEMPLATE_EXTENSIONS))


def project_types(db: sqlite3.Connection, resolver: Resolver) -> ProjectTypes:
    return ProjectTypes(resolver, models_for, lambda: db.execute(_SELECT_CLASSES_SQL, tuple(CLASS_KINDS)).fetchall())


def join_wiring(db: sqlite3.Connection, resolver: Resolver) -> None:
    joined = {}
    if files := stored_rows(db):
        joiner = Joiner(files, templates := possible_templates(db))
        joined = joiner.join(template_reads(db, joiner, project_types(db, resolver), templates))
    before = dict(db.execute("SELECT file, joined FROM joins"))
    for file_id in sorted(before.keys() | joined.keys()):
        encoded = msgpack.encode(joined[file_id]) if file_id in joined else None
        if encoded != before.get(file_id):
            delete_joined(db, file_id)
            if encoded is not None:
                _insert_joined(db, file_id, joined[file_id], encoded)


def _insert_joined(db: sqlite3.Connection, file_id: int, joined: JoinedFile, encoded: bytes) -> None:
    db.execute("INSERT INTO joins VALUES (?, ?)", (file_id, encoded))
    db.executemany(INSERT_SYMBOL_SQL, map(symbol_columns, joined.symbols))
    db.executemany("INSERT INTO routes VALUES (?, ?, ?, ?)", map(_route_columns, joined.routes))
    db.executemany(f"INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?, ?, {EdgeOrigin.JOIN})", joined.edges)


def _route_columns(route: RouteEntry) -> tuple[int, str, str, bytes]:
    anchor = max(literal_segments(route.pattern), key=len, default="").lower()
    return route.key, anchor, last_name_part(route.name), msgpack.encode(route)


def delete_joined(db: sqlite3.Connection, file_id: int) -> None:
    if db.execute("DELETE FROM joins WHERE file = ?", (file_id,)).rowcount:
        keys = file_key_range(file_id)
        db.execute(f"DELETE FROM symbols WHERE key BETWEEN ? AND ? AND kind IN ({JOINED_KINDS_SQL})", keys)
        db.execute("DELETE FROM routes WHERE key BETWEEN ? AND ?", keys)
        db.execute("DELETE FROM edges WHERE source BETWEEN ? AND ? AND origin = ?", (*keys, EdgeOrigin.JOIN))
