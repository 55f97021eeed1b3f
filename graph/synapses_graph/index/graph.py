"""Read the index. Keys and row order depend on the history of updates, so callers must sort what they show."""

import json
import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from synapses_graph.index.notebook_symbols import NotebookSymbol
from synapses_graph.model import (
    JOINED_KINDS,
    ORDINAL_BITS,
    Confidence,
    Edge,
    EdgeKind,
    EdgeOrigin,
    Symbol,
    file_key_range,
    symbol_key,
)
from synapses_graph.sources.notebooks import CellLine, NotebookLines, is_notebook

# Symbols are selected as JSON, which decodes in half the time that rows take.
_SELECT_SYMBOLS_SQL = f"""
    SELECT json_array(
        key, path, name, qualified_name, suffix, kind, start_line, end_line, name_line, header_end, body_line,
        parent, outermost_key, signature, doc, is_test, is_constructor, doc_start_line
    ) FROM symbols CROSS JOIN files ON files.id = key >> {ORDINAL_BITS}
"""
_decode_symbols = Decoder(list[Symbol], strict=False).decode
# A list is bound as one JSON value, so its length never meets SQLite's limit on variables.
_IN_LIST_SQL = "IN (SELECT value FROM json_each(?))"
# The only `possible` edges that are stored are calls that could mean any of several overloads.
_PROVEN_SQL = f"confidence < {Confidence.POSSIBLE.value}"
_PROVEN_NON_CONTAINS_SQL = f"kind != {EdgeKind.CONTAINS.value} AND {_PROVEN_SQL}"
# A Blade template's call is unresolved in its own file, until the join finds the type of the variable.
_STILL_UNRESOLVED_SQL = f"""NOT EXISTS (
    SELECT 1 FROM edges CROSS JOIN symbols AS callee ON callee.key = target
    WHERE files.language = 'blade' AND edges.source = unresolved.source AND edges.kind = {EdgeKind.CALLS.value}
        AND edges.line = unresolved.line AND origin = {EdgeOrigin.JOIN} AND callee.name = unresolved.name
)"""
JOINED_KINDS_SQL = ", ".join(sorted(f"'{kind}'" for kind in JOINED_KINDS))
_KINDS_BY_NUMBER = {kind.value: kind for kind in EdgeKind}
_CONFIDENCE_BY_NUMBER = tuple(Confidence)
_RANKING_KINDS_SQL = ", ".join(str(kind.value) for kind in EdgeKind if kind.properties.counts_for_ranking)
_REPO_MAP_EDGE_KINDS_SQL = ", ".join(str(kind.value) for kind in EdgeKind if kind.properties.counts_for_map)
_IS_USE_SQL = f"kind IN ({_RANKING_KINDS_SQL}) AND {_PROVEN_SQL} AND origin = {EdgeOrigin.CODE}"
# The same large files reach the shortlist of many tasks, so their lines are cached. The size is after compression.
_MAX_CACHED_FILES, _MAX_CACHED_FILE_BYTES = 128, 64_000


class FileRecord(Struct, frozen=True):
    file_id: int
    path: str
    language: str | None
    family: str | None
    is_indexed: bool
    problem: str | None  # Why the file was skipped or only partly parsed.


class Graph:
    """A view of the index that is valid for one transaction and caches what it has read."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._symbol_cache: dict[int, Symbol] = {}
        self._definition_cache: dict[str, list[tuple[int, str, str, bool]]] = {}
        self._line_cache: dict[int, list[str]] = {}
        self._edge_cache: dict[int, list[Edge]] = {}

    @property
    def database_path(self) -> Path:
        """Return the database's path, which is read as bytes because it need not be valid Unicode."""
        return Path(os.fsdecode(self._fetch_scalar("SELECT CAST(file AS BLOB) FROM pragma_database_list")))

    @property
    def database_bytes(self) -> int:
        """Return the size of the database. Its file may be smaller while the write-ahead log holds the rest."""
        return int(self._fetch_scalar("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    @property
    def cache_key(self) -> tuple[Path, int]:
        """Return a value that differs between any two indexes and changes with each write."""
        return self.database_path, self._fetch_scalar("SELECT value FROM meta WHERE key = 'written_ns'")

    @property
    def wrappers(self) -> str:
        return str(self._fetch_scalar("SELECT value FROM meta WHERE key = 'wrappers'"))

    def count_rows(self, table: str) -> int:
        return int(self._fetch_scalar(f"SELECT count(*) FROM {table}"))

    def _fetch_all(self, query: str, *values: Any) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def _fetch_scalar(self, query: str, *values: Any) -> Any:
        return self.connection.execute(query, values).fetchone()[0]

    def files(self) -> list[FileRecord]:
        return self._files_where("TRUE")

    def files_not_fully_parsed(self) -> list[FileRecord]:
        return self._files_where("language = 'text' OR coalesce(link_problem, problem) IS NOT NULL")

    def _files_where(self, condition: str) -> list[FileRecord]:
        columns = "id, path, language, family, segment, coalesce(link_problem, problem)"
        rows = self._fetch_all(f"SELECT {columns} FROM files WHERE {condition} ORDER BY path")
        return [FileRecord(row[0], row[1], row[2], row[3], bool(row[4]), row[5]) for row in rows]

    def file_keys(self) -> list[tuple[int, str]]:
        return self._fetch_all(f"SELECT id << {ORDINAL_BITS}, path FROM files WHERE segment IS NOT NULL")

    def paths(self) -> list[str]:
        return [path for _, path in self.file_keys()]

    def files_with_stems(self, stems: Iterable[str]) -> list[tuple[str, int, str]]:
        """Return the stem, key and path of each file whose name starts with one of these and a dot, in any case."""
        query = f"""
            SELECT value, symbols.key, files.path
            FROM json_each(?) CROSS JOIN symbols CROSS JOIN files ON files.id = symbols.key >> {ORDINAL_BITS}
            WHERE name > (value || '.') COLLATE NOCASE AND name < (value || '/') COLLATE NOCASE AND kind = 'file'
        """
        return self._fetch_all(query, json.dumps(list(stems)))

    def file(self, path: str) -> Symbol | None:
        rows = self._fetch_all("SELECT id FROM files WHERE path = ? AND segment IS NOT NULL", path)
        return self.symbol(symbol_key(rows[0][0])) if rows else None

    def text(self, file_id: int) -> str:
        return zlib.decompress(self._compressed_text(file_id)).decode()

    def _compressed_text(self, file_id: int) -> bytes:
        return bytes(self._fetch_scalar("SELECT text FROM texts WHERE file = ?", file_id))

    def indexed_text(self, root: Path, path: str) -> str | None:
        """Return a file's text, the empty text if it is deleted, or None if it is not indexed or not checked out."""
        if file := self.file(path):
            return self.text(file.file_id)
        is_listed = self._fetch_all("SELECT 1 FROM files WHERE path = ?", path)
        return None if is_listed or (root / path).exists() else ""

    def lines(self, file_id: int) -> list[str]:
        if file_id not in self._line_cache:
            stored = self._compressed_text(file_id)
            decode = _cached_lines if len(stored) <= _MAX_CACHED_FILE_BYTES else _decode_lines
            lines = decode(stored)
            is_script = lines[0].startswith("# %%") and self._is_notebook(file_id)  # The first test saves a query.
            self._line_cache[file_id] = NotebookLines(lines) if is_script else lines
        return self._line_cache[file_id]

    def _is_notebook(self, file_id: int) -> bool:
        return any(is_notebook(path) for (path,) in self._fetch_all("SELECT path FROM files WHERE id = ?", file_id))

    def cell_line(self, path: str, line: int) -> CellLine | None:
        """Return how to cite a line, if its file is a notebook."""
        file = self.file(path) if is_notebook(path) else None
        lines = self.lines(file.file_id) if file else None
        return lines.place_of(line) if isinstance(lines, NotebookLines) else None

    def symbol(self, key: int) -> Symbol:
        return self._symbol_cache.get(key) or self._symbols_where("key = ?", key)[0]

    def symbols(self, keys: Iterable[int]) -> list[Symbol]:
        """Return the symbols in the order of the keys."""
        keys = list(keys)
        if missing := [key for key in keys if key not in self._symbol_cache]:
            self._symbols_where(f"key {_IN_LIST_SQL}", json.dumps(missing))
        return [self._symbol_cache[key] for key in keys]

    def symbols_of_file(self, file_id: int, *, with_joined: bool = False) -> list[Symbol]:
        """Return a file's definitions. Its routes and settings come after them, and depend on other files too."""
        condition = "" if with_joined else f"AND kind NOT IN ({JOINED_KINDS_SQL})"
        return self._symbols_where(f"key BETWEEN ? AND ? {condition} ORDER BY key", *file_key_range(file_id))

    def members(self, container: Symbol) -> list[Symbol]:
        first, last = file_key_range(container.file_id)
        nested = self._symbols_where("key BETWEEN ? AND ? AND parent = ? ORDER BY key", first, last, container.key)
        in_extensions = self.symbols(edge.source for edge in self.edges_to(container.key, EdgeKind.CONTAINS))
        return nested + sorted(in_extensions, key=lambda member: (member.path, member.key))

    def owner(self, member: Symbol) -> Symbol | None:
        """Return the type that a member belongs to, wherever that is declared, or else the member's parent."""
        stored = self._edges_where("source = ? AND kind = ?", member.key, EdgeKind.CONTAINS)
        key = stored[0].target if stored else member.parent_key
        return None if key is None else self.symbol(key)

    def symbols_at(self, file_id: int, lines: Iterable[int]) -> list[Symbol]:
        """Return the innermost symbol that holds each line, or else the file."""
        symbols = self.symbols_of_file(file_id)
        owners = {line: symbol for symbol in symbols for line in symbol.line_numbers}
        return [owners.get(line, symbols[0]) for line in lines]

    def symbols_named(self, name: str, *, any_case: bool = False) -> list[Symbol]:
        symbols = self._symbols_where("name = ? COLLATE NOCASE ORDER BY path, key", name)
        return symbols if any_case else [symbol for symbol in symbols if symbol.name == name]

    def definitions_named(self, name: str) -> list[tuple[int, str, str, bool]]:
        """Return the key, path, qualified name and `is_test` of each definition that is not local to a function."""
        if name not in self._definition_cache:
            query = f"""
                SELECT key, path, qualified_name, is_test
                FROM symbols CROSS JOIN files ON files.id = key >> {ORDINAL_BITS}
                WHERE name = ?1 COLLATE NOCASE AND name = ?1 AND outermost_key = key AND kind != 'section'
            """
            self._definition_cache[name] = self._fetch_all(query, name)
        return self._definition_cache[name]

    def names(self) -> list[str]:
        return [name for (name,) in self._fetch_all("SELECT DISTINCT name FROM symbols ORDER BY name")]

    def _symbols_where(self, condition: str, *values: Any) -> list[Symbol]:
        rows = self.connection.execute(f"{_SELECT_SYMBOLS_SQL} WHERE {condition}", values)
        symbols = _decode_symbols(f"[{','.join([row for (row,) in rows])}]")
        if any(map(is_notebook, {symbol.path for symbol in symbols})):
            symbols = list(map(self._with_cell, symbols))
        return [self._symbol_cache.setdefault(symbol.key, symbol) for symbol in symbols]

    def _with_cell(self, symbol: Symbol) -> Symbol:
        lines = self.lines(symbol.file_id) if is_notebook(symbol.path) else None
        return NotebookSymbol.of(symbol, lines) if isinstance(lines, NotebookLines) else symbol

    def raised_exceptions(self, symbol: Symbol) -> list[tuple[int, str]]:
        return self._fetch_all("SELECT line, exception FROM raises WHERE key = ?", symbol.key)

    def edges_from(self, key: int, last_key: int | None = None) -> list[Edge]:
        """Return the proven edges that leave one symbol, or a range of them, in no meaningful order."""
        return self._edges_where(f"source BETWEEN ? AND ? AND {_PROVEN_NON_CONTAINS_SQL}", key, last_key or key)

    def edges_stored_for_file(self, file_id: int) -> list[Edge]:
        """Return every edge stored for a file. `contains` edges are stored reversed, and are turned back here."""
        return [
            replace(edge, source=edge.target, target=edge.source) if edge.kind is EdgeKind.CONTAINS else edge
            for edge in self._edges_where("source BETWEEN ? AND ?", *file_key_range(file_id))
        ]

    def edges_leaving_body(self, symbol: Symbol) -> list[Edge]:
        """Return the edges that leave a symbol, or a function nested in it, for somewhere outside it."""
        if symbol.key not in self._edge_cache:
            query = "SELECT max(key) FROM symbols WHERE key BETWEEN ? AND ? AND outermost_key = ? AND end_line <= ?"
            bounds = (symbol.key, symbol.key + symbol.line_count, symbol.outermost_key, symbol.end_line)
            last = self._fetch_scalar(query, *bounds) or symbol.key
            edges = self.edges_from(symbol.key, last)
            self._edge_cache[symbol.key] = [edge for edge in edges if not symbol.key < edge.target <= last]
        return self._edge_cache[symbol.key]

    def edges_to(self, key: int, kind: EdgeKind) -> list[Edge]:
        return self._edges_where(f"target = ? AND kind = ? AND {_PROVEN_SQL}", key, kind)

    def dependency_edges_to(self, key: int, kind: EdgeKind) -> list[Edge]:
        """Leave out the calls that the join makes, since the sender of an event does not depend on its receivers."""
        is_joined_call = f"origin = {EdgeOrigin.JOIN} AND kind = {EdgeKind.CALLS.value}"
        return self._edges_where(f"target = ? AND kind = ? AND {_PROVEN_SQL} AND NOT ({is_joined_call})", key, kind)

    def edges_to_range(self, first_key: int, last_key: int) -> list[Edge]:
        return self._edges_where(f"target BETWEEN ? AND ? AND {_PROVEN_NON_CONTAINS_SQL}", first_key, last_key)

    def targets_used_by(self, key_ranges: list[tuple[int, int]]) -> list[list[int]]:
        """Return the keys that each range of symbols uses, with repeats, by the edges that ranking counts."""
        # The `+` keeps SQLite to the range of sources, and off any index by kind.
        in_range = "source BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]')"
        return self._fetch_keys(f"SELECT target AS found FROM edges WHERE {in_range} AND +{_IS_USE_SQL}", key_ranges)

    def users_of(self, keys: list[int], limit: int) -> list[list[int]]:
        """Return the keys that use each key, with repeats, or an empty list if there are more than `limit`."""
        query = f"SELECT source AS found FROM edges WHERE target = value AND {_IS_USE_SQL} LIMIT {limit + 1}"
        return [users if len(users) <= limit else [] for users in self._fetch_keys(query, keys)]

    def _fetch_keys(self, query: str, values: list[Any]) -> list[list[int]]:
        """Run a query for each `value`. One row of JSON is several times quicker to read than a row for each key."""
        batched = f"SELECT json_group_array(json((SELECT json_group_array(found) FROM ({query})))) FROM json_each(?)"
        key_lists: list[list[int]] = json.loads(self._fetch_scalar(batched, json.dumps(values)))
        return key_lists

    def count_edges_to(self, key: int, kind: EdgeKind) -> int:
        query = f"SELECT count(*) FROM edges WHERE target = ? AND kind = ? AND {_PROVEN_SQL}"
        return int(self._fetch_scalar(query, key, kind))

    def _edges_where(self, condition: str, *values: Any) -> list[Edge]:
        rows = self._fetch_all(f"SELECT source, kind, target, line, confidence FROM edges WHERE {condition}", *values)
        return [Edge(row[0], _KINDS_BY_NUMBER[row[1]], row[2], row[3], _CONFIDENCE_BY_NUMBER[row[4]]) for row in rows]

    def file_import_pairs(self) -> list[tuple[int, int]]:
        """Return the file ids of each importing and imported file."""
        query = f"SELECT DISTINCT source >> {ORDINAL_BITS}, target >> {ORDINAL_BITS} FROM edges WHERE kind = ?"
        return self._fetch_all(query, EdgeKind.IMPORTS)

    def cross_file_use_counts(self) -> dict[int, int]:
        """Return, for each symbol, how many other files use it. Tests do not count."""
        query = f"""
            SELECT target, count(DISTINCT source >> {ORDINAL_BITS}) FROM edges CROSS JOIN symbols ON key = source
            WHERE source >> {ORDINAL_BITS} != target >> {ORDINAL_BITS} AND +edges.kind IN ({_REPO_MAP_EDGE_KINDS_SQL})
                AND {_PROVEN_SQL} AND NOT is_test
            GROUP BY target
        """
        return dict(self.connection.execute(query))

    def possible_calls_to(self, target: Symbol) -> list[Edge]:
        """Return the unresolved calls that have this symbol's name, and those that could mean another overload."""
        query = f"""
            SELECT source, line, is_test FROM unresolved
            CROSS JOIN symbols ON key = source CROSS JOIN files ON files.id = source >> {ORDINAL_BITS}
            WHERE unresolved.name = ? AND family = (SELECT family FROM files WHERE id = ?) AND {_STILL_UNRESOLVED_SQL}
        """
        return self.ambiguous_calls_to(target) + [
            Edge(source, EdgeKind.CALLS, target.key, line, Confidence.POSSIBLE)
            for source, line, is_test in self._fetch_all(query, target.name, target.file_id)
            if target.is_possible_call_target(from_test=is_test)
        ]

    def ambiguous_calls_to(self, target: Symbol) -> list[Edge]:
        return self._edges_where(f"target = ? AND kind = ? AND NOT {_PROVEN_SQL}", target.key, EdgeKind.CALLS)

    def ambiguous_references_to(self, target: Symbol) -> list[Edge]:
        return self._edges_where(f"target = ? AND kind = ? AND NOT {_PROVEN_SQL}", target.key, EdgeKind.REFERENCES)

    def unresolved_calls(self, first_key: int, last_key: int) -> list[tuple[int, str, int]]:
        """Return the source key, name and line of each unresolved call in a range of symbols."""
        query = f"""
            SELECT source, name, line FROM unresolved CROSS JOIN files ON id = source >> {ORDINAL_BITS}
            WHERE source BETWEEN ? AND ? AND {_STILL_UNRESOLVED_SQL}
        """
        return self._fetch_all(query, first_key, last_key)

    def unresolved_calls_named(self, name: str, family: str) -> list[tuple[int, int]]:
        """Return the source key and line of each unresolved call of a name, in one family of languages."""
        query = f"""
            SELECT source, line FROM unresolved CROSS JOIN files ON id = source >> {ORDINAL_BITS}
            WHERE name = ? AND family = ? AND {_STILL_UNRESOLVED_SQL}
        """
        return self._fetch_all(query, name, family)

    def count_uses_by_line(self, name: str) -> Counter[tuple[int, int]]:
        """Count, by file and line, the uses of symbols with this name and their definitions, except a variable's."""
        named = "name = ?1 COLLATE NOCASE AND name = ?1"
        query = f"""
            SELECT source >> {ORDINAL_BITS}, line FROM symbols CROSS JOIN edges ON target = key WHERE {named}
            UNION ALL SELECT key >> {ORDINAL_BITS}, name_line FROM symbols
            WHERE {named} AND kind NOT IN ('variable', 'section', 'file')
        """
        return Counter(self.connection.execute(query, (name,)))

    def lines_with_routes(self, file_id: int) -> set[int]:
        """Return the lines of a file that declare a route or request one."""
        query = "SELECT line FROM edges WHERE source BETWEEN ? AND ? AND +kind IN (?, ?)"
        kinds = (EdgeKind.HANDLES, EdgeKind.REQUESTS)
        return {line for (line,) in self._fetch_all(query, *file_key_range(file_id), *kinds)}

    def fulltext_segments(self) -> Iterator[tuple[int, bytes, bytes]]:
        """Yield the number, dead files and documents of each full-text segment."""
        return self.connection.execute("SELECT id, dead_files, documents FROM segments ORDER BY id")

    def postings(self, terms: Iterable[str]) -> Iterator[tuple[str, int, bytes]]:
        """Yield the term, segment number and entries of each posting list for these terms."""
        condition = f"segment IN (SELECT id FROM segments) AND term {_IN_LIST_SQL}"
        query = f"SELECT term, segment, entries FROM postings WHERE {condition}"
        return self.connection.execute(query, (json.dumps(list(terms)),))


def _decode_lines(stored: bytes) -> list[str]:
    return zlib.decompress(stored).decode().split("\n")


_cached_lines = lru_cache(_MAX_CACHED_FILES)(_decode_lines)


def containing_edges(members: Iterable[Symbol]) -> list[Edge]:
    """Build the `contains` edge from each symbol's parent. The index does not store these."""
    parents = ((member.parent_key, member) for member in members if member.parent_key is not None)
    return [Edge(key, EdgeKind.CONTAINS, member.key, member.name_line, Confidence.EXACT) for key, member in parents]
