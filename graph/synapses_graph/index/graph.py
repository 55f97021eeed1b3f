"""Read the index. Keys and the order of rows follow its history, so callers sort whatever they show."""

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

from synapses_graph.model import (
    CALLABLE_KINDS,
    CLASS_KINDS,
    ORDINAL_BITS,
    Confidence,
    Edge,
    EdgeKind,
    Symbol,
    key_range,
    symbol_key,
)

# As JSON, which is read into symbols in half the time that rows are.
_SELECT_SYMBOLS = f"""
    SELECT json_array(
        key, path, name, qualified_name, suffix, kind, start_line, end_line, name_line, header_end, body_line,
        parent, outer_key, signature, doc, is_test, is_constructor, doc_line
    ) FROM symbols CROSS JOIN files ON files.id = key >> {ORDINAL_BITS}
"""
_decode_symbols = Decoder(list[Symbol], strict=False).decode
# A list is bound as one JSON value, so its length never meets SQLite's limit on variables.
_IN_LIST = "IN (SELECT value FROM json_each(?))"
# The few `possible` edges that are stored are for calls that could mean any of some overloads.
_PROVEN = f"confidence < {Confidence.POSSIBLE.value}"
_IS_NOT_CONTAINS_SQL = f"kind != {EdgeKind.CONTAINS.value}"
_EDGE_KINDS = {kind.value: kind for kind in EdgeKind}
_CONFIDENCES = tuple(Confidence)
_RANKING_KINDS_SQL = ", ".join(str(kind.value) for kind in EdgeKind if kind.properties.counts_for_ranking)
_MAP_KINDS_SQL = ", ".join(str(kind.value) for kind in EdgeKind if kind.properties.counts_for_map)
_IS_A_USE = f"kind IN ({_RANKING_KINDS_SQL}) AND {_PROVEN}"
# The same large files reach the shortlist of task after task. The size is a compressed one.
_KEPT_FILES, _MAX_KEPT_BYTES = 128, 64_000


class FileRecord(Struct, frozen=True):
    file_id: int
    path: str
    language: str | None
    family: str | None
    is_indexed: bool
    problem: str | None  # Why it was skipped, or only partly parsed.


class Graph:
    """Valid for one transaction, and remembers what it has read."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._symbols: dict[int, Symbol] = {}
        self._definitions: dict[str, list[tuple[int, str, str, bool]]] = {}
        self._lines: dict[int, list[str]] = {}
        self._edges_within: dict[int, list[Edge]] = {}

    @property
    def location(self) -> Path:
        """Return the database's path, which is read as bytes because it need not be valid Unicode."""
        return Path(os.fsdecode(self._value("SELECT CAST(file AS BLOB) FROM pragma_database_list")))

    @property
    def size(self) -> int:
        """In bytes. The file may be smaller, while the log holds the rest."""
        return int(self._value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    @property
    def state(self) -> tuple[Path, int]:
        """Differs between any two indexes, and after each write."""
        return self.location, self._value("SELECT value FROM meta WHERE key = 'written_ns'")

    def count(self, table: str) -> int:
        return int(self._value(f"SELECT count(*) FROM {table}"))

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def _value(self, query: str, *values: Any) -> Any:
        return self.connection.execute(query, values).fetchone()[0]

    def files(self) -> list[FileRecord]:
        return self._files("TRUE")

    def files_not_fully_parsed(self) -> list[FileRecord]:
        """Return those that were skipped or have a problem, and those that are only text."""
        return self._files("language = 'text' OR coalesce(link_problem, problem) IS NOT NULL")

    def _files(self, condition: str) -> list[FileRecord]:
        columns = "id, path, language, family, segment, coalesce(link_problem, problem)"
        rows = self._rows(f"SELECT {columns} FROM files WHERE {condition} ORDER BY path")
        return [FileRecord(row[0], row[1], row[2], row[3], bool(row[4]), row[5]) for row in rows]

    def file_keys(self) -> list[tuple[int, str]]:
        """Return the key and path of each indexed file."""
        return self._rows(f"SELECT id << {ORDINAL_BITS}, path FROM files WHERE segment IS NOT NULL")

    def paths(self) -> list[str]:
        return [path for _, path in self.file_keys()]

    def files_called(self, stems: Iterable[str]) -> list[tuple[str, int, str]]:
        """Return the stem, key and path of each file whose name starts with one of these and a dot, in any case."""
        query = f"""
            SELECT value, symbols.key, files.path
            FROM json_each(?) CROSS JOIN symbols CROSS JOIN files ON files.id = symbols.key >> {ORDINAL_BITS}
            WHERE name > (value || '.') COLLATE NOCASE AND name < (value || '/') COLLATE NOCASE AND kind = 'file'
        """
        return self._rows(query, json.dumps(list(stems)))

    def file(self, path: str) -> Symbol | None:
        rows = self._rows("SELECT id FROM files WHERE path = ? AND segment IS NOT NULL", path)
        return self.symbol(symbol_key(rows[0][0])) if rows else None

    def text(self, file_id: int) -> str:
        return zlib.decompress(self._stored_text(file_id)).decode()

    def _stored_text(self, file_id: int) -> bytes:
        return bytes(self._value("SELECT text FROM texts WHERE file = ?", file_id))

    def current_text(self, root: Path, path: str) -> str | None:
        """A file that is gone has the empty text, and one that is not indexed or not checked out has none."""
        if file := self.file(path):
            return self.text(file.file_id)
        is_listed = self._rows("SELECT 1 FROM files WHERE path = ?", path)
        return None if is_listed or (root / path).exists() else ""

    def lines(self, file_id: int) -> list[str]:
        if file_id not in self._lines:
            stored = self._stored_text(file_id)
            self._lines[file_id] = (_recent_lines if len(stored) <= _MAX_KEPT_BYTES else _lines_in)(stored)
        return self._lines[file_id]

    def symbol(self, key: int) -> Symbol:
        return self._symbols.get(key) or self._select("WHERE key = ?", key)[0]

    def symbols(self, keys: Iterable[int]) -> list[Symbol]:
        """In the order asked for."""
        keys = list(keys)
        if missing := [key for key in keys if key not in self._symbols]:
            self._select(f"WHERE key {_IN_LIST}", json.dumps(missing))
        return [self._symbols[key] for key in keys]

    def symbols_of_file(self, file_id: int) -> list[Symbol]:
        return self._select("WHERE key BETWEEN ? AND ? ORDER BY key", *key_range(file_id))

    def members(self, container: Symbol) -> list[Symbol]:
        """Those inside it, then those declared elsewhere."""
        inside = self._select(
            "WHERE key BETWEEN ? AND ? AND parent = ? ORDER BY key", *key_range(container.file_id), container.key
        )
        outside = self.symbols(edge.source for edge in self.edges_to(container.key, EdgeKind.CONTAINS))
        return inside + sorted(outside, key=lambda member: (member.path, member.key))

    def owner(self, member: Symbol) -> Symbol | None:
        """Return the type that it belongs to, wherever that is declared, or else whatever holds it."""
        stored = self._edges("source = ? AND kind = ?", member.key, EdgeKind.CONTAINS)
        key = stored[0].target if stored else member.parent
        return None if key is None else self.symbol(key)

    def symbols_at(self, file_id: int, lines: Iterable[int]) -> list[Symbol]:
        """Return the innermost symbol that holds each line, or else the file."""
        symbols = self.symbols_of_file(file_id)
        owners = {line: symbol for symbol in symbols for line in symbol.line_numbers}
        return [owners.get(line, symbols[0]) for line in lines]

    def named(self, name: str, *, any_case: bool = False) -> list[Symbol]:
        found = self._select("WHERE name = ? COLLATE NOCASE ORDER BY path, key", name)
        return found if any_case else [symbol for symbol in found if symbol.name == name]

    def definitions_named(self, name: str) -> list[tuple[int, str, str, bool]]:
        """Return key, path, qualified name and whether it is a test. Lighter than `named`, and without locals."""
        if name not in self._definitions:
            query = f"""
                SELECT key, path, qualified_name, is_test
                FROM symbols CROSS JOIN files ON files.id = key >> {ORDINAL_BITS}
                WHERE name = ?1 COLLATE NOCASE AND name = ?1 AND outer_key = key AND kind != 'section'
            """
            self._definitions[name] = self._rows(query, name)
        return self._definitions[name]

    def names(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT name FROM symbols ORDER BY name")]

    def _select(self, condition: str, *values: Any) -> list[Symbol]:
        rows = self.connection.execute(_SELECT_SYMBOLS + condition, values)
        symbols = _decode_symbols(f"[{','.join([row for (row,) in rows])}]")
        return [self._symbols.setdefault(symbol.key, symbol) for symbol in symbols]

    def raises(self, symbol: Symbol) -> list[tuple[int, str]]:
        return self._rows("SELECT line, exception FROM raises WHERE key = ?", symbol.key)

    def edges_from(self, key: int, last_key: int | None = None) -> list[Edge]:
        """Return the proven edges that leave one symbol, or a range of them, in no meaningful order."""
        return self._edges(f"source BETWEEN ? AND ? AND {_PROVEN} AND {_IS_NOT_CONTAINS_SQL}", key, last_key or key)

    def file_edges(self, file_id: int) -> list[Edge]:
        """Return all that a file's linking stored, with `contains` edges turned the right way round."""
        return [
            replace(edge, source=edge.target, target=edge.source) if edge.kind is EdgeKind.CONTAINS else edge
            for edge in self._edges("source BETWEEN ? AND ?", *key_range(file_id))
        ]

    def edges_within(self, symbol: Symbol) -> list[Edge]:
        """Return the edges that leave a symbol, or a function nested in it, for somewhere outside it."""
        if symbol.key not in self._edges_within:
            query = "SELECT max(key) FROM symbols WHERE key BETWEEN ? AND ? AND outer_key = ? AND end_line <= ?"
            bounds = (symbol.key, symbol.key + symbol.line_count, symbol.outer, symbol.end_line)
            last = self._value(query, *bounds) or symbol.key
            edges = self.edges_from(symbol.key, last)
            self._edges_within[symbol.key] = [edge for edge in edges if not symbol.key < edge.target <= last]
        return self._edges_within[symbol.key]

    def edges_to(self, key: int, kind: EdgeKind) -> list[Edge]:
        return self._edges(f"target = ? AND kind = ? AND {_PROVEN}", key, kind)

    def edges_into(self, first_key: int, last_key: int) -> list[Edge]:
        return self._edges(f"target BETWEEN ? AND ? AND {_PROVEN} AND {_IS_NOT_CONTAINS_SQL}", first_key, last_key)

    def used_by(self, key_ranges: list[tuple[int, int]]) -> list[list[int]]:
        """Return the keys that each range of symbols calls or refers to, with repeats."""
        # The `+` keeps SQLite to the range of sources, and off any index by kind.
        ends = "json_extract(value, '$[0]') AND json_extract(value, '$[1]')"
        return self._keys(f"SELECT target AS found FROM edges WHERE source BETWEEN {ends} AND +{_IS_A_USE}", key_ranges)

    def users_of(self, keys: list[int], limit: int) -> list[list[int]]:
        """Return the keys that call or refer to each, with repeats, or none if they are more than `limit`."""
        query = f"SELECT source AS found FROM edges WHERE target = value AND {_IS_A_USE} LIMIT {limit + 1}"
        return [users if len(users) <= limit else [] for users in self._keys(query, keys)]

    def _keys(self, query: str, values: list[Any]) -> list[list[int]]:
        """Run a query for each `value`. One row of JSON is several times quicker to read than a row for each key."""
        each = f"SELECT json_group_array(json((SELECT json_group_array(found) FROM ({query})))) FROM json_each(?)"
        found: list[list[int]] = json.loads(self._value(each, json.dumps(values)))
        return found

    def count_edges_to(self, key: int, kind: EdgeKind) -> int:
        return int(self._value(f"SELECT count(*) FROM edges WHERE target = ? AND kind = ? AND {_PROVEN}", key, kind))

    def _edges(self, condition: str, *values: Any) -> list[Edge]:
        rows = self._rows(f"SELECT source, kind, target, line, confidence FROM edges WHERE {condition}", *values)
        return [Edge(row[0], _EDGE_KINDS[row[1]], row[2], row[3], _CONFIDENCES[row[4]]) for row in rows]

    def file_imports(self) -> list[tuple[int, int]]:
        """Return each pair of file numbers of which the first imports the second."""
        query = f"SELECT DISTINCT source >> {ORDINAL_BITS}, target >> {ORDINAL_BITS} FROM edges WHERE kind = ?"
        return self._rows(query, EdgeKind.IMPORTS)

    def outside_uses(self) -> dict[int, int]:
        """Return, for each symbol, how many other files use it. Tests do not count."""
        query = f"""
            SELECT target, count(DISTINCT source >> {ORDINAL_BITS}) FROM edges CROSS JOIN symbols ON key = source
            WHERE source >> {ORDINAL_BITS} != target >> {ORDINAL_BITS} AND +edges.kind IN ({_MAP_KINDS_SQL})
                AND {_PROVEN} AND NOT is_test
            GROUP BY target
        """
        return dict(self.connection.execute(query))

    def possible_calls_to(self, target: Symbol) -> list[Edge]:
        """Return the unresolved calls that have this symbol's name, and those that could mean another overload."""
        query = f"""
            SELECT source, line, is_test FROM unresolved
            CROSS JOIN symbols ON key = source CROSS JOIN files ON files.id = source >> {ORDINAL_BITS}
            WHERE unresolved.name = ? AND family = (SELECT family FROM files WHERE id = ?)
        """
        return self.ambiguous_calls_to(target) + [
            Edge(source, EdgeKind.CALLS, target.key, line, Confidence.POSSIBLE)
            for source, line, is_test in self._rows(query, target.name, target.file_id)
            if could_be_called(target, from_test=is_test)
        ]

    def ambiguous_calls_to(self, target: Symbol) -> list[Edge]:
        return self._edges(f"target = ? AND kind = ? AND NOT {_PROVEN}", target.key, EdgeKind.CALLS)

    def unresolved_calls(self, first_key: int, last_key: int) -> list[tuple[int, str, int]]:
        """Return the source, name and line of each."""
        query = "SELECT source, name, line FROM unresolved WHERE source BETWEEN ? AND ?"
        return self._rows(query, first_key, last_key)

    def unresolved_calls_named(self, name: str, family: str) -> list[tuple[int, int]]:
        """Return the source and line of each, in one family of languages."""
        query = f"""
            SELECT source, line FROM unresolved CROSS JOIN files ON id = source >> {ORDINAL_BITS}
            WHERE name = ? AND family = ?
        """
        return self._rows(query, name, family)

    def lines_that_use(self, name: str) -> Counter[tuple[int, int]]:
        """Count by file and line the uses of any symbol of this name, and the definitions that are no variable's."""
        named = "name = ?1 COLLATE NOCASE AND name = ?1"
        query = f"""
            SELECT source >> {ORDINAL_BITS}, line FROM symbols CROSS JOIN edges ON target = key WHERE {named}
            UNION ALL SELECT key >> {ORDINAL_BITS}, name_line FROM symbols
            WHERE {named} AND kind NOT IN ('variable', 'section', 'file')
        """
        return Counter(self.connection.execute(query, (name,)))

    def segments(self) -> Iterator[tuple[int, bytes, bytes]]:
        """Yield each one's number, dead files and documents."""
        return self.connection.execute("SELECT id, dead_files, documents FROM segments ORDER BY id")

    def postings(self, terms: Iterable[str]) -> Iterator[tuple[str, int, bytes]]:
        """Yield the term, the segment and the entries of each."""
        wanted = f"segment IN (SELECT id FROM segments) AND term {_IN_LIST}"
        query = f"SELECT term, segment, entries FROM postings WHERE {wanted}"
        return self.connection.execute(query, (json.dumps(list(terms)),))


def _lines_in(stored: bytes) -> list[str]:
    return zlib.decompress(stored).decode().split("\n")


_recent_lines = lru_cache(_KEPT_FILES)(_lines_in)


def containing_edges(members: Iterable[Symbol]) -> list[Edge]:
    """These are not stored, as each symbol knows its parent."""
    return [
        Edge(member.parent, EdgeKind.CONTAINS, member.key, member.name_line, Confidence.EXACT)
        for member in members
        if member.parent is not None
    ]


def could_be_called(target: Symbol, *, from_test: bool) -> bool:
    """Whether a call that is known by name alone could mean this symbol. Product code never means a test's fake."""
    is_callable = target.kind in CALLABLE_KINDS or target.kind in CLASS_KINDS
    return is_callable and target.outer == target.key and (from_test or not target.is_test)
