"""Keep the edges from templates to members between updates, as they are the slowest part of the join.

They hold until the rows about templates change, or something that the resolver looked up for them does.
"""

import hashlib
import sqlite3
from array import array
from collections.abc import Iterable, Iterator

from msgspec import msgpack
from msgspec.structs import replace

from synapses_graph.model import EdgeKind
from synapses_graph.resolve.memo import hash_dependency
from synapses_graph.wiring.join.edges import Joiner, StoredEdge
from synapses_graph.wiring.join.template_members import ProjectTypes
from synapses_graph.wiring.rows import ContextRow, MemberPathRow, ProvidesRow, RenderRow, Row, UsesRow


def template_reads(
    db: sqlite3.Connection, joiner: Joiner, types: ProjectTypes, templates: dict[str, int]
) -> list[StoredEdge]:
    if not any(type(row) is MemberPathRow for file in joiner.files for row in file.rows):
        return []
    classes = sorted(types.list_classes())
    rows = [(f.file_id, f.path, f.is_test, kept) for f in joiner.files if (kept := list(_relevant(f.rows)))]
    declared = [(key, row.key) for key, row in joiner.declared.items()]  # A template may read a column.
    inputs = (rows, sorted(templates.items()), [place[:2] for place in classes], declared)
    digest = hashlib.blake2b(msgpack.encode(inputs)).digest()
    if stored := db.execute("SELECT edges FROM template_reads WHERE digest = ?", (digest,)).fetchone():
        return msgpack.decode(stored[0], type=list[StoredEdge])
    edges = list(joiner.template_reads(replace(types, list_classes=lambda: classes)))
    codes = array("I", sorted(set[int]().union(*types.reads))).tobytes()
    db.execute("DELETE FROM template_reads")
    db.execute("INSERT INTO template_reads VALUES (?, ?, ?)", (digest, codes, msgpack.encode(edges)))
    return edges


def _relevant(rows: list[Row]) -> Iterator[Row]:
    """Only the line of a member's use is in the result."""
    for row in rows:
        if type(row) is MemberPathRow:
            yield row
        elif type(row) in (ContextRow, RenderRow, ProvidesRow) or (
            type(row) is UsesRow and row.kind is EdgeKind.RENDERS
        ):
            yield replace(row, line=0, end_line=0, origin="")


def forget_template_reads(db: sqlite3.Connection, changed: Iterable[str]) -> bool:
    """Drop the edges if they depend on any of these paths or keys, and return whether they did."""
    stored = db.execute("SELECT codes FROM template_reads").fetchone()
    if stored is None or set(array("I", stored[0])).isdisjoint(map(hash_dependency, changed)):
        return False
    db.execute("DELETE FROM template_reads")
    return True
