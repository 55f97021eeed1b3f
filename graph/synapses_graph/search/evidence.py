"""What the index says about one task. Signals read from here, and each part is worked out once."""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from synapses_graph.index.graph import Graph
from synapses_graph.index.segment import NAME_PREFIX
from synapses_graph.model import Edge, EdgeKind, Kind, Symbol
from synapses_graph.search.documents import Documents, Field, Mask, Numbers, Scores
from synapses_graph.search.lookup import answers_to, files_ending, module_name
from synapses_graph.search.task import Task

# How many of the best hits by text pass their score along the graph.
_LEADERS = 30
_LEADING_TESTS = 10
# How many are read in full, by the signals that need more than the postings.
_SHORTLIST = 80
# A name with more definitions than this, such as `__init__`, points nowhere.
_MAX_NAMESAKES = 60
# Callers of a function that has more than this say nothing about the task, and take long to read.
_MAX_CALLERS = 100


class Evidence:
    def __init__(self, graph: Graph, task: Task) -> None:
        self.graph = graph
        self.task = task
        self.documents = Documents(graph)
        self.text_score = self.zeros()  # Set once the text signals are summed, for the graph's to build on.

    def zeros(self) -> Scores:
        return np.zeros(self.documents.count)

    def spread(self, by_key: dict[int, float]) -> Scores:
        """Turn values for a few symbols into one for each document."""
        scores = self.zeros()
        np.maximum.at(scores, self.documents.numbers(list(by_key)), list(by_key.values()))
        return scores

    def best(self, scores: Scores, count: int, among: Mask) -> list[tuple[Symbol, float]]:
        """Ties break on the symbol's id, so the cut takes in all that tie before it is made."""
        numbers = np.flatnonzero(among)
        rounded = scores[numbers].round(6)
        if len(numbers) > count:
            kept = rounded >= np.partition(rounded, -count)[-count]
            numbers, rounded = numbers[kept], rounded[kept]
        found = zip(self.graph.symbols(self.documents.keys[numbers].tolist()), rounded.tolist(), strict=True)
        return sorted(found, key=lambda pair: (-pair[1], pair[0].id))[:count]

    # Fields.

    @cached_property
    def body(self) -> Field:
        return Field(self.documents.postings(self.task.terms), self.documents.body_length, self.documents.alive)

    @cached_property
    def _names_and_paths(self) -> tuple[Field, Field]:
        documents = self.documents
        postings, is_file = documents.postings(self.task.terms, NAME_PREFIX), documents.of_kind(Kind.FILE)
        names, paths = (
            Field(postings.where(part), documents.name_length, part & documents.alive) for part in (~is_file, is_file)
        )
        return names, paths

    @property
    def name(self) -> Field:
        return self._names_and_paths[0]

    @property
    def path(self) -> Field:
        return self._names_and_paths[1]

    @cached_property
    def whole_file(self) -> Field:
        return self._grouped(self.documents.file)

    @cached_property
    def whole_class(self) -> Field:
        return self._grouped(self.documents.class_or_itself)

    def _grouped(self, group_of: Numbers) -> Field:
        documents = self.documents
        lengths = np.bincount(group_of, documents.body_length, documents.count).astype(np.float64)
        return Field(self.body.postings.grouped(group_of), lengths, (group_of == documents.itself) & documents.alive)

    # What the task names.

    @cached_property
    def named(self) -> dict[int, float]:
        return self._named(list(self.task.mentions))

    @cached_property
    def named_in_title(self) -> dict[int, float]:
        return self._named([mention for mention, in_title in self.task.mentions.items() if in_title])

    def _named(self, mentions: list[str]) -> dict[int, float]:
        found: dict[int, float] = {}
        for name in {part for mention in mentions for part in mention.split(".")}:
            definitions = self.graph.definitions_named(name)
            rivals = sum(not is_test for _, _, _, is_test in definitions)
            if rivals <= _MAX_NAMESAKES:
                found.update((key, 1 / math.sqrt(max(rivals, 1))) for key, _, _, _ in definitions)
        return found

    @cached_property
    def named_with_owner(self) -> dict[int, float]:
        """`Cart.total`, or `cart.total` for a module's function or an instance's method."""
        found: dict[int, float] = {}
        for mention in self.task.mentions:
            parts = mention.split(".")
            for end in range(2, len(parts) + 1):
                pair = ".".join(parts[end - 2 : end]).lower()
                for key, path, qualified_name, _ in self.graph.definitions_named(parts[end - 1]):
                    if answers_to(path.lower(), qualified_name.lower(), pair):
                        found[key] = 1.0
        return found

    @cached_property
    def named_files(self) -> dict[int, float]:
        found: dict[int, float] = defaultdict(float)
        for path in {place.path for place in self.task.places}:
            files = files_ending(self.graph, path)
            for file in files:
                found[file.key] = max(found[file.key], 1 / len(files))
        dotted = [mention.split(".") for mention in self.task.mentions if "." in mention]
        modules = {".".join(parts[:end]) for parts in dotted for end in range(max(len(parts) - 2, 2), len(parts) + 1)}
        if modules:
            endings = tuple(f".{module}" for module in modules)
            keys = [key for key, path in self.graph.file_keys() if f".{module_name(path)}".endswith(endings)]
            found.update(dict.fromkeys(keys, 1.0))
        return found

    @cached_property
    def frames(self) -> list[Symbol]:
        """The project's functions in a stack trace, as listed. Lines go stale, so a name wins over a line."""
        found = []
        for place in self.task.places:
            files = files_ending(self.graph, place.path) if place.line or place.function else []
            if len(files) != 1 or not _is_same_file(files[0].path, place.path):
                continue
            file_id, line = files[0].file_id, place.line or 0
            if place.function is None:
                found += self.graph.symbols_at(file_id, [line])
            elif namesakes := [s for s in self.graph.symbols_of_file(file_id) if s.name == place.function]:
                found.append(min(namesakes, key=lambda s: max(s.start_line - line, line - s.end_line, 0)))
        return found

    # The graph around the best hits.

    @cached_property
    def matching(self) -> Mask:
        """Documents with any word or name of the task."""
        documents, terms = self.documents, self.task.terms
        by_word = self.body.matches(terms) + self.name.matches(terms) + self.path.matches(terms)[documents.file]
        by_name = self.spread(self.named | self.named_with_owner | {frame.key: 1.0 for frame in self.frames})
        return (by_word + by_name > 0) & documents.alive

    @cached_property
    def _best_by_text(self) -> list[tuple[Symbol, float]]:
        return self.best(self.text_score, _SHORTLIST, self.matching)

    @cached_property
    def shortlist(self) -> list[Symbol]:
        return [symbol for symbol, _ in self._best_by_text]

    @cached_property
    def leaders(self) -> list[tuple[Symbol, float]]:
        return _by_rank(self._best_by_text[:_LEADERS])

    @cached_property
    def leading_tests(self) -> list[tuple[Symbol, float]]:
        return _by_rank(self.best(self.text_score, _LEADING_TESTS, self.matching & self.documents.is_test))

    def edges_from(self, symbol: Symbol, *kinds: EdgeKind) -> list[Edge]:
        return [edge for edge in self.graph.edges_from(symbol.key) if edge.kind in kinds]

    def edges_to(self, symbol: Symbol, kind: EdgeKind) -> list[Edge]:
        is_hub = self.graph.count_edges_to(symbol.key, kind) > _MAX_CALLERS
        return [] if is_hub else self.graph.edges_to(symbol.key, kind)


def _by_rank(best: list[tuple[Symbol, float]]) -> list[tuple[Symbol, float]]:
    return [(symbol, 1 / math.sqrt(rank)) for rank, (symbol, _) in enumerate(best, 1)]


def _is_same_file(ours: str, written: str) -> bool:
    """A shared file name is not enough: a library in the trace has its `utils.py` too."""
    return ours.split("/")[-2:] == written.split("/")[-2:] or "/" not in ours or "/" not in written
