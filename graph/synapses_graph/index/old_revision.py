"""Link files against the old versions of changed files, to prove who used a definition that has been removed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from synapses_graph.index.build.linking import decode_file_body, wiring_rows
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages import is_code, language_of_outline
from synapses_graph.languages.facts import Definition, FileBody, FileFacts, Outline
from synapses_graph.languages.terms import FileTerms
from synapses_graph.model import MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, Confidence, EdgeKind, Symbol
from synapses_graph.resolve.linker import Linker
from synapses_graph.resolve.outline_loader import terms_key
from synapses_graph.wiring.evaluator import TooComplexError
from synapses_graph.wiring.rows import FileRows, Row

# This is far above any real file id, so that an old symbol's key is never mistaken for a current one.
_FIRST_OLD_FILE_ID = 1 << 40


class OldRevisionEdge(NamedTuple):
    source_ordinal: int
    line: int
    kind: EdgeKind
    confidence: Confidence
    target_path: str
    target_ordinal: int
    target: Definition | Symbol


class OldRevisionLinker:
    def __init__(self, graph: Graph, root_name: str, old_facts: Mapping[str, FileFacts | None]) -> None:
        """`old_facts` maps each changed path to its old facts, or to None if the file did not exist."""
        self._graph = graph
        self._stored = StoredFacts(graph.connection)
        self._old_facts = old_facts
        self._old_paths = list(old_facts)
        self._old_file_ids = {path: _FIRST_OLD_FILE_ID + number for number, path in enumerate(old_facts)}
        self._old_values_by_key: dict[str, set[str]] = defaultdict(set)
        for key, value in (pair for facts in old_facts.values() if facts for pair in facts.lookup_entries):
            self._old_values_by_key[key].add(value)
        self._linker = Linker(self, root_name)

    def outline(self, path: str) -> tuple[int, Outline] | None:
        if path not in self._old_facts:
            return self._stored.outline(path)
        facts = self._old_facts[path]
        return (self._old_file_ids[path], facts.outline) if facts else None

    def terms(self, path: str) -> FileTerms | None:
        if path not in self._old_facts:
            return self._stored.terms(path)
        return facts.terms if (facts := self._old_facts[path]) else None

    def lookup_values(self, key: str) -> tuple[str, ...]:
        unchanged = {value for value, path in self._stored.values_with_paths(key) if path not in self._old_facts}
        return tuple(sorted(unchanged | self._old_values_by_key.get(key, set())))

    def dependent_files(self, paths: Iterable[str]) -> set[int]:
        """Return the ids of the current files whose links could differ if these paths had their old contents."""
        old = {path: facts for path in paths if (facts := self._old_facts[path])}
        return self._stored.dependent_files([*old, *(key for facts in old.values() for key, _ in facts.lookup_entries)])

    def edges_of(self, file: Symbol | str) -> Iterator[OldRevisionEdge]:
        """Link a current file or a removed one. If the file has changed, the line numbers are those of its old text."""
        path = file if isinstance(file, str) else file.path
        if path in self._old_facts or isinstance(file, str):
            body = facts.body if (facts := self._old_facts[path]) else None
        else:
            body = decode_file_body(self._stored.link_job(file.file_id).body)
        for (source, kind, target, line), confidence in self._linker.link(path, body).edges.items() if body else ():
            ordinal = source % MAX_SYMBOLS_PER_FILE
            yield OldRevisionEdge(ordinal, line, EdgeKind(kind), Confidence(confidence), *self.locate(target))

    def wiring_rows(self, current: list[FileRows]) -> list[FileRows]:
        """Return all files' rows as they were. A file that did not change may have read a constant that did."""
        changed = [path for path in self._old_paths if self.terms(path) != self._stored.terms(path)]
        readers = self._stored.dependent_files(map(terms_key, changed))
        files = []
        for file in current:
            if file.path not in self._old_facts and file.file_id in readers:
                body = decode_file_body(self._stored.link_job(file.file_id).body)
                files.append(replace(file, rows=self._rows_of(file.path, body)))
            elif file.path not in self._old_facts:
                files.append(file)
        for path, facts in self._old_facts.items():
            language = language_of_outline(path, facts.outline) if facts else None
            if facts and language and (rows := self._rows_of(path, facts.body)):
                is_test, count = facts.definitions[0].is_test, len(facts.definitions)
                files.append(FileRows(self._old_file_ids[path], path, language.family, is_test, count, rows))
        return files

    def _rows_of(self, path: str, body: FileBody) -> list[Row]:
        self._linker.resolver.memo.begin_file()
        with suppress(TooComplexError):
            return wiring_rows(self._linker, path, body, self._graph.wrappers)
        return []

    def possible_templates(self, current: dict[str, int]) -> dict[str, int]:
        old = {path: self._old_file_ids[path] for path, facts in self._old_facts.items() if facts and not is_code(path)}
        return {path: file_id for path, file_id in current.items() if path not in self._old_facts} | old

    def locate(self, key: int) -> tuple[str, int, Definition | Symbol]:
        number, ordinal = (key >> ORDINAL_BITS) - _FIRST_OLD_FILE_ID, key % MAX_SYMBOLS_PER_FILE
        if number < 0 or (facts := self._old_facts[self._old_paths[number]]) is None:
            return self._graph.symbol(key).path, ordinal, self._graph.symbol(key)
        return self._old_paths[number], ordinal, facts.definitions[ordinal]
