"""Store segments in the database, and merge them so that there are only a few."""

import sqlite3
from itertools import accumulate

from synapses_graph.index.fulltext.segment import PostingsSegment, SegmentBuilder
from synapses_graph.index.graph import Graph

# Merging segments that hold more source than this would make a single edit slow.
_MAX_MERGED_BYTES = 250_000
_MAX_SMALL_SEGMENTS = 8


def store_segment(db: sqlite3.Connection, segment: PostingsSegment, file_ids: list[int]) -> None:
    segment_id = db.execute("INSERT INTO segments VALUES (NULL, 0, 0, ?, ?)", (b"", segment.document_table)).lastrowid
    db.executemany(f"INSERT INTO postings VALUES ({segment_id}, ?, ?)", segment.postings)
    db.executemany(f"UPDATE files SET segment = {segment_id} WHERE id = ?", [(file_id,) for file_id in file_ids])
    # Each file counts one extra byte, so that a segment of empty files is not mistaken for a dead one.
    (size,) = db.execute("SELECT sum(size + 1) FROM files WHERE segment = ?", (segment_id,)).fetchone()
    db.execute("UPDATE segments SET size = ?, live_size = ? WHERE id = ?", (size, size, segment_id))


def mark_file_dead(db: sqlite3.Connection, file_id: int) -> None:
    query = "SELECT segment, f.size, dead_files FROM files f JOIN segments ON segments.id = segment WHERE f.id = ?"
    if row := db.execute(query, (file_id,)).fetchone():
        segment_id, size, dead = row
        values = (size + 1, dead + file_id.to_bytes(4, "little"), segment_id)
        db.execute("UPDATE segments SET live_size = live_size - ?, dead_files = ? WHERE id = ?", values)
        db.execute("UPDATE files SET segment = NULL WHERE id = ?", (file_id,))


def compact_search_segments(db: sqlite3.Connection) -> None:
    segments = db.execute("SELECT id, size, live_size FROM segments ORDER BY live_size, id").fetchall()
    for segment_id, size, live_size in segments:
        if live_size < size / 2:
            _rewrite_segments(db, [segment_id])
    small = {segment_id: live for segment_id, size, live in segments if size / 2 <= live < _MAX_MERGED_BYTES / 2}
    if len(small) > _MAX_SMALL_SEGMENTS:
        running_totals = zip(small, accumulate(small.values()), strict=True)
        _rewrite_segments(db, [segment_id for segment_id, total in running_totals if total <= _MAX_MERGED_BYTES])


def _rewrite_segments(db: sqlite3.Connection, segment_ids: list[int]) -> None:
    graph, builder, file_ids = Graph(db), SegmentBuilder(), []
    for segment_id in segment_ids:
        file_ids += [row[0] for row in db.execute("SELECT id FROM files WHERE segment = ?", (segment_id,))]
        db.execute("DELETE FROM segments WHERE id = ?", (segment_id,))
        db.execute("DELETE FROM postings WHERE segment = ?", (segment_id,))
    for file_id in file_ids:
        builder.add_file(graph.symbols_of_file(file_id), graph.text(file_id))
    if file_ids:
        store_segment(db, builder.finish(), file_ids)
