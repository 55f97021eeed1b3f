"""Link files against what some others used to be. That proves who used a definition that is now gone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from synapses_graph.index.graph import Graph
from synapses_graph.index.linking import decode_body
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages.facts import FileFacts, Outline
from synapses_graph.model import MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, Confidence, EdgeKind
from synapses_graph.resolve.linker import Linker

# Far above any real file's number, so that no key of the past is taken for one of the present.
_FIRST_FORMER_ID = 1 << 40

FormerEdge = tuple[int, EdgeKind, str, int, Confidence]  # Line and kind, then the target's path and ordinal.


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

    def edges_into_former(self, path: str, file_id: int) -> Iterator[FormerEdge]:
        """The lines are those of the file's former text, if it has one."""
        if path in self._former:
            body = facts.body if (facts := self._former[path]) else None
        else:
            body = decode_body(self._stored.link_job(file_id).body)
        for (_, kind, target, line), confidence in self._linker.link(path, body).edges.items() if body else ():
            if (number := (target >> ORDINAL_BITS) - _FIRST_FORMER_ID) >= 0:
                yield line, EdgeKind(kind), self._paths[number], target % MAX_SYMBOLS_PER_FILE, Confidence(confidence)
