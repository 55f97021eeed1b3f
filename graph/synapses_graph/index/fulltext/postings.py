"""Store segments, and keep them few."""

import sqlite3

from synapses_graph.index.fulltext.segment import Segment, SegmentBuilder
from synapses_graph.index.graph import Graph

# Bytes of source. Merging anything larger would make one edit slow.
_MAX_MERGED_SIZE = 250_000
_MAX_SMALL_SEGMENTS = 8


def store(connection: sqlite3.Connection, segment: Segment, file_ids: list[int]) -> None:
    number = connection.execute("INSERT INTO segments VALUES (NULL, 0, 0, ?, ?)", (b"", segment.documents)).lastrowid
    connection.executemany(f"INSERT INTO postings VALUES ({number}, ?, ?)", segment.postings)
    connection.executemany(f"UPDATE files SET segment = {number} WHERE id = ?", [(file_id,) for file_id in file_ids])
    # One is added for each file, so that a segment of empty files is not taken for a dead one.
    (size,) = connection.execute("SELECT sum(size + 1) FROM files WHERE segment = ?", (number,)).fetchone()
    connection.execute("UPDATE segments SET size = ?, live_size = ? WHERE id = ?", (size, size, number))


def retire(connection: sqlite3.Connection, file_id: int) -> None:
    """Mark a file's documents as dead in the segment that holds them."""
    query = "SELECT segment, f.size, dead_files FROM files f JOIN segments ON segments.id = segment WHERE f.id = ?"
    if row := connection.execute(query, (file_id,)).fetchone():
        number, size, dead = row
        connection.execute(
            "UPDATE segments SET live_size = live_size - ?, dead_files = ? WHERE id = ?",
            (size + 1, dead + file_id.to_bytes(4, "little"), number),
        )
        connection.execute("UPDATE files SET segment = NULL WHERE id = ?", (file_id,))


def compact(connection: sqlite3.Connection) -> None:
    segments = connection.execute("SELECT id, size, live_size FROM segments ORDER BY live_size, id").fetchall()
    for number, size, live_size in segments:
        if live_size < size / 2:
            _rewrite(connection, [number])
    small = [(number, live) for number, size, live in segments if size / 2 <= live < _MAX_MERGED_SIZE / 2]
    if len(small) > _MAX_SMALL_SEGMENTS:
        merged, total = [], 0
        for number, live_size in small:
            total += live_size
            if total <= _MAX_MERGED_SIZE:
                merged.append(number)
        _rewrite(connection, merged)


def _rewrite(connection: sqlite3.Connection, numbers: list[int]) -> None:
    graph, builder, file_ids = Graph(connection), SegmentBuilder(), []
    for number in numbers:
        file_ids += [row[0] for row in connection.execute("SELECT id FROM files WHERE segment = ?", (number,))]
        connection.execute("DELETE FROM segments WHERE id = ?", (number,))
        connection.execute("DELETE FROM postings WHERE segment = ?", (number,))
    for file_id in file_ids:
        builder.add_file(graph.symbols_of_file(file_id), graph.text(file_id))
    if file_ids:
        store(connection, builder.finish(), file_ids)
