"""Link files against the old versions of changed files, to prove who used a definition that has been removed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from synapses_graph.index.build.linking import decode_file_body
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages.facts import Definition, FileFacts, Outline
from synapses_graph.languages.terms import FileTerms
from synapses_graph.model import MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, Confidence, EdgeKind, Symbol
from synapses_graph.resolve.linker import Linker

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
            yield OldRevisionEdge(ordinal, line, EdgeKind(kind), Confidence(confidence), *self._locate_target(target))

    def _locate_target(self, key: int) -> tuple[str, int, Definition | Symbol]:
        number, ordinal = (key >> ORDINAL_BITS) - _FIRST_OLD_FILE_ID, key % MAX_SYMBOLS_PER_FILE
        if number < 0 or (facts := self._old_facts[self._old_paths[number]]) is None:
            return self._graph.symbol(key).path, ordinal, self._graph.symbol(key)
        return self._old_paths[number], ordinal, facts.definitions[ordinal]
