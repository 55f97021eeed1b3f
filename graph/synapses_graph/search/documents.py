"""All searchable symbols as columns, and BM25 over their postings.

Statistics are taken over live documents when asked for, so scores do not depend on the index's history.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from synapses_graph.index.graph import Graph
from synapses_graph.index.segment import COUNT_BITS, KINDS, MAX_COUNT, Columns
from synapses_graph.model import CLASS_KINDS, ORDINAL_BITS, Kind

Scores = NDArray[np.float64]
Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# The usual BM25 constants: how fast repeats stop counting, and how much length is held against a document.
_SATURATION = 1.2
_LENGTH_NORMALISATION = 0.75


class Documents:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._starts: dict[int, int] = {}
        tables, alive, count = [np.empty((0, len(Columns._fields)), np.int32)], [np.empty(0, np.bool_)], 0
        for segment, dead_files, rows in graph.segments():
            table = np.frombuffer(rows, np.int32).reshape(-1, len(Columns._fields))
            tables.append(table)
            alive.append(~np.isin(table[:, 0], np.frombuffer(dead_files, "<u4")))
            self._starts[segment], count = count, count + len(table)
        column = dict(zip(Columns._fields, np.concatenate(tables).T.astype(np.int64, order="C"), strict=True))
        self.count = count
        self.alive: Mask = np.concatenate(alive)
        self.keys: Numbers = np.where(self.alive, column["file_id"] << ORDINAL_BITS | column["ordinal"], -1)
        self.is_test: Mask = column["is_test"] > 0
        self.is_side: Mask = column["is_side"] > 0
        self.code_lines: Numbers = column["code_lines"]
        self.body_length: Numbers = column["body_length"]
        self.name_length: Numbers = column["name_length"]
        self._kind: Numbers = column["kind"]
        self.is_product: Mask = ~self.is_test & ~self.of_kind(Kind.SECTION)
        self._by_key = np.argsort(self.keys, kind="stable")

        # These hold document numbers.
        self.itself: Numbers = np.arange(count)
        self.parent: Numbers = self.itself - column["parent_distance"]
        self.file: Numbers = np.maximum.accumulate(np.where(column["ordinal"] == 0, self.itself, 0))
        self.in_class: Mask = self.of_kind(*CLASS_KINDS, Kind.TYPE)[self.parent]
        self.class_or_itself: Numbers = np.where(self.in_class, self.parent, self.itself)

    def of_kind(self, *kinds: Kind) -> Mask:
        return np.array([kind in kinds for kind in KINDS])[self._kind]

    def numbers(self, keys: Sequence[int]) -> Numbers:
        """Return the document of each key. A nested symbol's is that of the function before it, its outer one."""
        return self._by_key[np.searchsorted(self.keys, keys, side="right", sorter=self._by_key) - 1]

    def postings(self, terms: Iterable[str], prefix: str = "") -> "Postings":
        rows = sorted(self._graph.postings(prefix + term for term in terms), key=lambda row: (row[1], row[0]))
        found = list(dict.fromkeys(row[1] for row in rows))
        term_numbers = {term: number for number, term in enumerate(found)}
        sizes = np.array([len(row[2]) // 4 for row in rows], np.int64)
        entries = np.frombuffer(b"".join(row[2] for row in rows), np.uint32).astype(np.int64)
        documents = (entries >> COUNT_BITS) + np.repeat(np.array([self._starts[r[0]] for r in rows], np.int64), sizes)
        term = np.repeat(np.array([term_numbers[row[1]] for row in rows], np.int64), sizes)
        live = self.alive[documents]
        return Postings([t.removeprefix(prefix) for t in found], term[live], documents[live], entries[live] & MAX_COUNT)


class Postings:
    """Parallel arrays, sorted by term and then by document."""

    def __init__(self, terms: list[str], term: Numbers, document: Numbers, count: Numbers) -> None:
        self.terms = terms
        self.term = term
        self.document = document
        self.count = count

    def grouped(self, group_of: Numbers) -> "Postings":
        """Treat each group, such as a file, as one document."""
        order = np.argsort(self.term * len(group_of) + group_of[self.document], kind="stable")
        group = group_of[self.document[order]]
        starts = np.flatnonzero(np.diff(group, prepend=-1) | np.diff(self.term, prepend=-1))
        counts = np.add.reduceat(self.count[order], starts) if len(starts) else self.count
        return Postings(self.terms, self.term[starts], group[starts], counts)

    def where(self, documents: Mask) -> "Postings":
        kept = documents[self.document]
        return Postings(self.terms, self.term[kept], self.document[kept], self.count[kept])


class Field:
    """One kind of text, such as bodies or names, scored against any weighting of the task's terms."""

    def __init__(self, postings: Postings, lengths: Numbers | Scores, members: Mask) -> None:
        self.postings = postings
        self._size = len(lengths)
        population = max(int(members.sum()), 1)
        frequency = np.bincount(postings.term, minlength=len(postings.terms))
        idf = np.log1p(np.maximum(population - frequency + 0.5, 0.5) / (frequency + 0.5))
        self.idf = {term: float(idf[number]) for number, term in enumerate(postings.terms) if frequency[number]}
        relative_length = lengths[postings.document] / max(float(lengths[members].sum()) / population, 1.0)
        damping = _SATURATION * (1 - _LENGTH_NORMALISATION + _LENGTH_NORMALISATION * relative_length)
        self._impact = idf[postings.term] * postings.count / (postings.count + damping)

    def score(self, terms: Mapping[str, int]) -> Scores:
        repeats = np.array([terms.get(term, 0) for term in self.postings.terms], np.float64)
        return self._sum(self._impact * np.sqrt(repeats)[self.postings.term])

    def matches(self, terms: Mapping[str, int]) -> Scores:
        """Return how many of these terms each document has."""
        return self._sum(np.array([term in terms for term in self.postings.terms], np.float64)[self.postings.term])

    def has(self, term: str) -> Mask:
        found = np.zeros(self._size, np.bool_)
        if term in self.idf:
            number = self.postings.terms.index(term)
            start, end = np.searchsorted(self.postings.term, [number, number + 1])
            found[self.postings.document[start:end]] = True
        return found

    def _sum(self, per_posting: Scores) -> Scores:
        return np.bincount(self.postings.document, per_posting, self._size).astype(np.float64)
