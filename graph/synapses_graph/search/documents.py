"""All searchable symbols as columns, and BM25 over their postings.

Statistics are taken over live documents when asked for, so scores do not depend on the index's history.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from synapses_graph.index.fulltext.inversion import COUNT_BITS, MAX_COUNT
from synapses_graph.index.fulltext.segment import KINDS, Columns
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, TYPE_KINDS, Kind

Scores = NDArray[np.float64]
Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# The usual BM25 constants: how fast repeats stop counting, and how much length is held against a document.
_SATURATION = 1.2
_LENGTH_NORMALISATION = 0.75
# Scores are rounded to this. Finer differences come from the order of a sum, which depends on the index's history.
SCORE_DIGITS = 6


def saturated(counts: Scores) -> Scores:
    return counts / (counts + _SATURATION)


def relative(scores: Scores, is_product: Mask) -> Scores:
    """Scale to the best of the product code, so that short and long tasks weigh the same. No test gets more."""
    best = (scores * is_product).max(initial=0.0) or scores.max(initial=0.0)
    return np.minimum(scores / best, 1.0) if best else scores


def summed(documents: Numbers, values: Scores, count: int) -> Scores:
    """Return the sum of the values of each of `count` documents."""
    return np.bincount(documents, values, count).astype(np.float64, copy=False)


class Population:
    """The documents that have one kind of text."""

    def __init__(self, lengths: Numbers | Scores, members: Mask) -> None:
        self.members = members
        self.size = max(int(members.sum()), 1)
        usual = max(float(lengths[members].sum()) / self.size, 1.0)
        self.length_penalty: Scores = 1 - _LENGTH_NORMALISATION + _LENGTH_NORMALISATION * lengths / usual


class Documents:
    def __init__(self, graph: Graph) -> None:
        self._starts: dict[int, int] = {}
        tables, alive, count = [np.empty((0, len(Columns._fields)), np.int32)], [np.empty(0, np.bool_)], 0
        for segment, dead_files, rows in graph.segments():
            table = np.frombuffer(rows, np.int32).reshape(-1, len(Columns._fields))
            tables.append(table)
            dead = np.frombuffer(dead_files, "<u4")
            alive.append(~np.isin(table[:, 0], dead, kind="table") if dead_files else np.ones(len(table), np.bool_))
            self._starts[segment], count = count, count + len(table)
        column = dict(zip(Columns._fields, np.concatenate(tables).T.astype(np.int64, order="C"), strict=True))
        self.count = count
        self.alive: Mask = np.concatenate(alive)
        self._are_all_alive = bool(self.alive.all())
        self.keys: Numbers = np.where(self.alive, column["file_id"] << ORDINAL_BITS | column["ordinal"], -1)
        self.is_test: Mask = column["is_test"] > 0
        self.is_side: Mask = column["is_side"] > 0
        self.code_lines: Numbers = column["code_lines"]
        self.body_length: Numbers = column["body_length"]
        self.name_length: Numbers = column["name_length"]
        self._kind: Numbers = column["kind"]
        self.is_product: Mask = ~self.is_test & ~self.of_kind(Kind.SECTION)
        self.is_main: Mask = self.is_product & ~self.is_side
        self.is_callable: Mask = self.of_kind(*CALLABLE_KINDS)
        self.traits: dict[str, Scores] = {}
        self._by_key = np.argsort(self.keys, kind="stable")
        self._sorted_keys = self.keys[self._by_key]

        # These hold document numbers.
        itself = np.arange(count)
        self.parent: Numbers = itself - column["parent_distance"]
        self.file: Numbers = np.maximum.accumulate(np.where(column["ordinal"] == 0, itself, 0))
        self.in_class: Mask = self.of_kind(*TYPE_KINDS)[self.parent]
        self.class_or_itself: Numbers = np.where(self.in_class, self.parent, itself)

    def of_kind(self, *kinds: Kind) -> Mask:
        return np.array([kind in kinds for kind in KINDS])[self._kind]

    @cached_property
    def bodies(self) -> Population:
        return Population(self.body_length, self.alive)

    @cached_property
    def names(self) -> Population:
        return Population(self.name_length, self.alive & ~self.of_kind(Kind.FILE))

    @cached_property
    def paths(self) -> Population:
        return Population(self.name_length, self.alive & self.of_kind(Kind.FILE))

    @cached_property
    def files(self) -> Population:
        return Population(np.bincount(self.file, self.body_length, self.count), self.paths.members)

    def numbers(self, keys: Sequence[int]) -> Numbers:
        """Return the document of each key. A nested symbol's is that of the function before it, its outer one."""
        return self._by_key[np.searchsorted(self._sorted_keys, keys, side="right") - 1]

    def key_ranges(self, numbers: Numbers) -> list[tuple[int, int]]:
        """Return the first and last key of each, with what is nested in it."""
        first, after = self.keys[numbers], np.minimum(numbers + 1, self.count - 1)
        has_next = (after > numbers) & (self.file[after] == self.file[numbers])
        last = np.where(has_next, self.keys[after] - 1, first | (MAX_SYMBOLS_PER_FILE - 1))
        return list(zip(first.tolist(), last.tolist(), strict=True))

    def postings(self, graph: Graph, terms: Iterable[str], prefix: str = "") -> "Postings":
        rows = sorted(graph.postings(prefix + term for term in terms))
        found = list(dict.fromkeys(row[0] for row in rows))
        term_numbers = {term: number for number, term in enumerate(found)}
        sizes = np.array([len(row[2]) // 4 for row in rows], np.int64)
        entries = np.frombuffer(b"".join([row[2] for row in rows]), np.uint32).astype(np.int64)
        documents = (entries >> COUNT_BITS) + np.repeat(np.array([self._starts[r[1]] for r in rows], np.int64), sizes)
        term = np.repeat(np.array([term_numbers[row[0]] for row in rows], np.int64), sizes)
        postings = Postings([t.removeprefix(prefix) for t in found], term, documents, entries & MAX_COUNT)
        return postings if self._are_all_alive else postings.where(self.alive)


_last: dict[tuple[Path, int], Documents] = {}


def documents_of(graph: Graph) -> Documents:
    """They take a tenth of a query's time to read, so the last are kept until the index is written again."""
    state = graph.state
    documents = _last.get(state) or Documents(graph)
    _last.clear()
    _last[state] = documents
    return documents


class Postings(Struct):
    """Parallel arrays, sorted by term and then by document."""

    terms: list[str]
    term: Numbers  # Each is a position in `terms`.
    document: Numbers
    count: Numbers

    def by_file(self, file_of: Numbers) -> "Postings":
        """Treat each file, whose documents are in a row, as one document."""
        file = file_of[self.document]
        starts = np.flatnonzero(np.diff(file, prepend=-1) | np.diff(self.term, prepend=-1))
        counts = np.add.reduceat(self.count, starts) if len(starts) else self.count
        return Postings(self.terms, self.term[starts], file[starts], counts)

    def where(self, documents: Mask) -> "Postings":
        kept = np.flatnonzero(documents[self.document])
        return Postings(self.terms, self.term[kept], self.document[kept], self.count[kept])


class Field:
    """One kind of text, such as bodies or names, scored against any weighting of the task's terms."""

    def __init__(self, postings: Postings, population: Population) -> None:
        self.postings = postings
        self._length_penalty = population.length_penalty
        self._size = len(population.members)
        self._numbers = {term: number for number, term in enumerate(postings.terms)}
        self._bounds = np.searchsorted(postings.term, np.arange(len(postings.terms) + 1))
        self._frequency = frequency = np.diff(self._bounds)
        self._idf = np.log1p(np.maximum(population.size - frequency + 0.5, 0.5) / (frequency + 0.5))
        self.idf = {term: float(self._idf[number]) for term, number in self._numbers.items() if frequency[number]}

    @cached_property
    def _impact(self) -> Scores:
        return saturated(self.postings.count / self._length_penalty[self.postings.document])

    def score(self, weights: Mapping[str, float]) -> Scores:
        by_term = self._idf * [weights.get(term, 0.0) for term in self.postings.terms]
        return summed(self.postings.document, self._impact * np.repeat(by_term, self._frequency), self._size)

    def matches(self, terms: Collection[str]) -> Scores:
        """Return how many of these terms each document has."""
        by_term = np.array([term in terms for term in self.postings.terms], np.float64)
        return summed(self.postings.document, np.repeat(by_term, self._frequency), self._size)

    def having(self, term: str) -> Numbers:
        number = self._numbers.get(term)
        return self.postings.document[slice(0, 0) if number is None else slice(*self._bounds[number : number + 2])]

    def table(self, documents: Numbers, terms: Sequence[str]) -> Scores:
        """Return the count of each term in each of these documents. The terms include all of the field's."""
        distinct, position = np.unique(documents, return_inverse=True)
        is_wanted = np.zeros(self._size, np.bool_)
        is_wanted[distinct] = True
        found = np.flatnonzero(is_wanted[self.postings.document])
        column_of = {term: column for column, term in enumerate(terms)}
        columns = np.array([column_of[term] for term in self.postings.terms], np.int64)[self.postings.term[found]]
        table = np.zeros((len(distinct), len(terms)))
        table[np.searchsorted(distinct, self.postings.document[found]), columns] = self.postings.count[found]
        return table[position]
