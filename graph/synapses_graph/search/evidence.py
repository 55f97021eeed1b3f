"""What the index says about one task. Signals read from here, and each part is worked out once."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from synapses_graph.index.fulltext.segment import NAME_PREFIX
from synapses_graph.index.fulltext.words import runs_of
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.documents import SCORE_DIGITS, Field, Mask, Numbers, Scores, documents_of
from synapses_graph.search.emphasis import Emphasis
from synapses_graph.search.lookup import answers_to, files_ending, modules_named
from synapses_graph.search.task import Task

# A name with more definitions than this, such as `__init__`, points nowhere.
_MAX_NAMESAKES = 60
_TITLE_TERMS = 16


class Evidence:
    def __init__(self, graph: Graph, task: Task) -> None:
        self.graph = graph
        self.task = task
        self.emphasis = Emphasis(task)
        self.words = runs_of(task.text)
        self.documents = documents = documents_of(graph)
        in_bodies, in_names = (documents.postings(graph, task.terms, prefix) for prefix in ("", NAME_PREFIX))
        self.body = Field(in_bodies, documents.bodies)
        self.name = Field(in_names.where(documents.names.members), documents.names)
        self.path = Field(in_names.where(documents.paths.members), documents.paths)
        self.whole_file = Field(in_bodies.by_file(documents.file), documents.files)
        self.terms = sorted(task.terms)
        self.signals: dict[str, Scores] = {}  # Those worked out so far.

    def zeros(self) -> Scores:
        return np.zeros(self.documents.count)

    def spread(self, by_key: dict[int, float]) -> Scores:
        """Turn values for a few symbols into one for each document."""
        scores = self.zeros()
        np.maximum.at(scores, self.documents.numbers(list(by_key)), list(by_key.values()))
        return scores

    def spread_over_files(self, by_key: dict[int, float]) -> Scores:
        return self.spread(by_key)[self.documents.file] if by_key else self.zeros()

    def best(self, scores: Scores, count: int, among: Mask) -> Numbers:
        """Ties break on the symbol's id, so the cut takes in all that tie before it is made."""
        numbers = np.flatnonzero(among)
        rounded = scores[numbers].round(SCORE_DIGITS)
        if len(numbers) > count:
            kept = rounded >= np.partition(rounded, -count)[-count]
            numbers, rounded = numbers[kept], rounded[kept]
        ids = [symbol.id for symbol in self.graph.symbols(self.documents.keys[numbers].tolist())]
        order = sorted(zip((-rounded).tolist(), ids, numbers.tolist(), strict=True))
        return np.array([number for *_, number in order[:count]], np.int64)

    @cached_property
    def rarity(self) -> dict[str, float]:
        """Of each term of the task that the code has at all."""
        return dict(sorted((self.path.idf | self.name.idf | self.body.idf).items()))

    def rarity_times(self, weights: Mapping[str, float]) -> Scores:
        return np.array([self.rarity.get(term, 0.0) * weights.get(term, 0.0) for term in self.terms], np.float64)

    @cached_property
    def title_cover(self) -> tuple[Scores, Scores]:
        """The weight of the title's terms in each document's name, class and path, and in those or its body."""
        documents, title = self.documents, self.emphasis.title
        weights = {term: self.rarity[term] * title[term] for term in self.rarity if term in title}
        # Each term is a bit, and `sums` has the weight of each set of them.
        (in_address, in_body), sums = np.zeros((2, documents.count), np.uint16), np.zeros(1)
        heaviest_first = sorted(weights, key=lambda term: -round(weights[term], SCORE_DIGITS))
        for bit, term in enumerate(heaviest_first[:_TITLE_TERMS]):
            for found, field in ((in_address, self.name), (in_address, self.path), (in_body, self.body)):
                found[field.having(term)] |= 1 << bit
            sums = np.concatenate([sums, sums + weights[term]])
        in_address |= in_address[documents.class_or_itself] | in_address[documents.file]
        return np.take(sums, in_address), np.take(sums, in_address | in_body)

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
        found.update(dict.fromkeys(modules_named(self.graph, modules), 1.0))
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

    @cached_property
    def matching(self) -> Mask:
        """Documents with any word or name of the task."""
        found = np.zeros(self.documents.count, np.bool_)
        found[self.path.postings.document] = True
        found = found[self.documents.file]
        found[self.body.postings.document] = found[self.name.postings.document] = True
        found[self.documents.numbers([*self.named, *self.named_with_owner, *(f.key for f in self.frames)])] = True
        return found


def _is_same_file(ours: str, written: str) -> bool:
    """A shared file name is not enough: a library in the trace has its `utils.py` too."""
    return ours.split("/")[-2:] == written.split("/")[-2:] or "/" not in ours or "/" not in written
