"""Link files against what some others used to be. That proves who used a definition that is now gone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from synapses_graph.index.build.linking import decode_body
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages.facts import Definition, FileFacts, Outline
from synapses_graph.model import MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, Confidence, EdgeKind, Symbol
from synapses_graph.resolve.linker import Linker

# Far above any real file's number, so that no key of the past is taken for one of the present.
_FIRST_FORMER_ID = 1 << 40


class FormerEdge(NamedTuple):
    source_ordinal: int
    line: int
    kind: EdgeKind
    confidence: Confidence
    path: str  # The target's.
    ordinal: int
    target: Definition | Symbol


class FormerIndex:
    def __init__(self, graph: Graph, root_name: str, former: Mapping[str, FileFacts | None]) -> None:
        """`former` has None for a file that did not exist."""
        self._graph = graph
        self._stored = StoredFacts(graph.connection)
        self._former = former
        self._paths = list(former)
        self._ids = {path: _FIRST_FORMER_ID + number for number, path in enumerate(former)}
        self._provided: dict[str, set[str]] = defaultdict(set)
        for key, value in (pair for facts in former.values() if facts for pair in facts.provides):
            self._provided[key].add(value)
        self._linker = Linker(self, root_name)

    def outline(self, path: str) -> tuple[int, Outline] | None:
        if path not in self._former:
            return self._stored.outline(path)
        facts = self._former[path]
        return (self._ids[path], facts.outline) if facts else None

    def provided(self, key: str) -> tuple[str, ...]:
        unchanged = {value for value, path in self._stored.providers(key) if path not in self._former}
        return tuple(sorted(unchanged | self._provided.get(key, set())))

    def readers(self, paths: Iterable[str]) -> set[int]:
        """Return the present files whose links could differ if these were as they used to be."""
        keys = [key for path in paths if (facts := self._former[path]) for key in (path, *dict(facts.provides))]
        return self._stored.readers(keys)

    def edges_of(self, file: Symbol | str) -> Iterator[FormerEdge]:
        """Link a present file, or a former one. The lines are those of its former text, if it has one."""
        path = file if isinstance(file, str) else file.path
        if path in self._former or isinstance(file, str):
            body = facts.body if (facts := self._former[path]) else None
        else:
            body = decode_body(self._stored.link_job(file.file_id).body)
        for (source, kind, target, line), sure in self._linker.link(path, body).edges.items() if body else ():
            ordinal = source % MAX_SYMBOLS_PER_FILE
            yield FormerEdge(ordinal, line, EdgeKind(kind), Confidence(sure), *self._place(target))

    def _place(self, key: int) -> tuple[str, int, Definition | Symbol]:
        number, ordinal = (key >> ORDINAL_BITS) - _FIRST_FORMER_ID, key % MAX_SYMBOLS_PER_FILE
        if number < 0 or (facts := self._former[self._paths[number]]) is None:
            return self._graph.symbol(key).path, ordinal, self._graph.symbol(key)
        return self._paths[number], ordinal, facts.definitions[ordinal]
