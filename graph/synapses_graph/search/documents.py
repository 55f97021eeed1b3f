"""Hold all searchable symbols as columns of documents, and score them by BM25 over their postings.

Statistics are computed on demand over the live documents, so scores do not depend on the index's history.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from synapses_graph.index.fulltext.inverted_index import MAX_TERM_COUNT, TERM_COUNT_BITS
from synapses_graph.index.fulltext.segment import SYMBOL_KINDS, DocumentRow
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, TYPE_KINDS, SymbolKind

Scores = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]

# These are BM25's usual values. K1 sets how fast repeats stop counting, and B how much a long document is penalised.
_BM25_K1 = 1.2
_BM25_B = 0.75
# Scores are rounded to this. Finer differences come from the order of a sum, which depends on the index's history.
SCORE_DIGITS = 6


def saturate_counts(counts: Scores) -> Scores:
    return counts / (counts + _BM25_K1)


def scale_to_best(scores: Scores, is_non_test_code: BoolArray) -> Scores:
    """Scale scores so that the best code outside the tests gets 1, however long the task is. Tests are capped at 1."""
    best = (scores * is_non_test_code).max(initial=0.0) or scores.max(initial=0.0)
    return np.minimum(scores / best, 1.0) if best else scores


def sum_by_document(documents: IntArray, values: Scores, count: int) -> Scores:
    """Sum the values by the document that each belongs to, and return one total for each of `count` documents."""
    return np.bincount(documents, values, count).astype(np.float64, copy=False)


class FieldStatistics:
    """BM25's statistics over the documents that have one field, such as a body or a path."""

    def __init__(self, lengths: IntArray | Scores, has_field: BoolArray) -> None:
        self.has_field = has_field
        self.document_count = max(int(has_field.sum()), 1)
        mean_length = max(float(lengths[has_field].sum()) / self.document_count, 1.0)
        self.length_penalty: Scores = 1 - _BM25_B + _BM25_B * lengths / mean_length


class DocumentTable:
    def __init__(self, graph: Graph) -> None:
        self._segment_offsets: dict[int, int] = {}
        tables, alive, count = [np.empty((0, len(DocumentRow._fields)), np.int32)], [np.empty(0, np.bool_)], 0
        for segment, dead_files, rows in graph.fulltext_segments():
            table = np.frombuffer(rows, np.int32).reshape(-1, len(DocumentRow._fields))
            tables.append(table)
            dead = np.frombuffer(dead_files, "<u4")
            alive.append(~np.isin(table[:, 0], dead, kind="table") if dead_files else np.ones(len(table), np.bool_))
            self._segment_offsets[segment], count = count, count + len(table)
        column = dict(zip(DocumentRow._fields, np.concatenate(tables).T.astype(np.int64, order="C"), strict=True))
        self.count = count
        self.is_live: BoolArray = np.concatenate(alive)
        self._are_all_live = bool(self.is_live.all())
        self.keys: IntArray = np.where(self.is_live, column["file_id"] << ORDINAL_BITS | column["ordinal"], -1)
        self.is_test: BoolArray = column["is_test"] > 0
        self.is_auxiliary: BoolArray = column["is_auxiliary"] > 0
        self.code_lines: IntArray = column["code_lines"]
        self.body_term_count: IntArray = column["body_term_count"]
        self.name_term_count: IntArray = column["name_term_count"]
        self._kind: IntArray = column["kind"]
        self.is_non_test_code: BoolArray = ~self.is_test & ~self.has_kind(SymbolKind.SECTION)
        self.is_core_code: BoolArray = self.is_non_test_code & ~self.is_auxiliary
        self.is_callable: BoolArray = self.has_kind(*CALLABLE_KINDS)
        self.static_signal_cache: dict[str, Scores] = {}
        self.file_roles: IntArray | None = None  # They are worked out when first needed.
        self.role_mask_cache: dict[tuple[int, ...], BoolArray] = {}
        self._ids_in_key_order = np.argsort(self.keys, kind="stable")
        self._sorted_keys = self.keys[self._ids_in_key_order]

        # `parent_id`, `file_document` and `class_or_own_id` hold document ids, which are positions in this table.
        itself = np.arange(count)
        self.parent_id: IntArray = itself - column["parent_distance"]
        self.file_document: IntArray = np.maximum.accumulate(np.where(column["ordinal"] == 0, itself, 0))
        self.is_member: BoolArray = self.has_kind(*TYPE_KINDS)[self.parent_id]
        self.class_or_own_id: IntArray = np.where(self.is_member, self.parent_id, itself)

    def has_kind(self, *kinds: SymbolKind) -> BoolArray:
        return np.array([kind in kinds for kind in SYMBOL_KINDS])[self._kind]

    @cached_property
    def body_stats(self) -> FieldStatistics:
        return FieldStatistics(self.body_term_count, self.is_live)

    @cached_property
    def name_stats(self) -> FieldStatistics:
        return FieldStatistics(self.name_term_count, self.is_live & ~self.has_kind(SymbolKind.FILE))

    @cached_property
    def path_stats(self) -> FieldStatistics:
        return FieldStatistics(self.name_term_count, self.is_live & self.has_kind(SymbolKind.FILE))

    @cached_property
    def file_stats(self) -> FieldStatistics:
        lengths = np.bincount(self.file_document, self.body_term_count, self.count)
        return FieldStatistics(lengths, self.path_stats.has_field)

    def ids_for_keys(self, keys: Sequence[int]) -> IntArray:
        """Return the document id for each symbol key. A nested symbol belongs to the document of its outer function."""
        return self._ids_in_key_order[np.searchsorted(self._sorted_keys, keys, side="right") - 1]

    def key_ranges(self, ids: IntArray) -> list[tuple[int, int]]:
        """Return the first and last symbol key of each document, including the symbols nested in it."""
        first, after = self.keys[ids], np.minimum(ids + 1, self.count - 1)
        has_next = (after > ids) & (self.file_document[after] == self.file_document[ids])
        last = np.where(has_next, self.keys[after] - 1, first | (MAX_SYMBOLS_PER_FILE - 1))
        return list(zip(first.tolist(), last.tolist(), strict=True))

    def read_postings(self, graph: Graph, terms: Iterable[str], prefix: str = "") -> "Postings":
        rows = sorted(graph.postings(prefix + term for term in terms))
        stored_terms = list(dict.fromkeys(row[0] for row in rows))
        term_ids = {term: number for number, term in enumerate(stored_terms)}
        sizes = np.array([len(row[2]) // 4 for row in rows], np.int64)
        entries = np.frombuffer(b"".join([row[2] for row in rows]), np.uint32).astype(np.int64)
        offsets = np.array([self._segment_offsets[row[1]] for row in rows], np.int64)
        documents = (entries >> TERM_COUNT_BITS) + np.repeat(offsets, sizes)
        term = np.repeat(np.array([term_ids[row[0]] for row in rows], np.int64), sizes)
        postings = Postings([t.removeprefix(prefix) for t in stored_terms], term, documents, entries & MAX_TERM_COUNT)
        return postings if self._are_all_live else postings.restrict_to(self.is_live)


_document_table_cache: dict[tuple[Path, int], DocumentTable] = {}


def load_documents(graph: Graph) -> DocumentTable:
    """Loading takes a tenth of a query's time, so the last table is cached until the index is written again."""
    key = graph.cache_key
    documents = _document_table_cache.get(key) or DocumentTable(graph)
    _document_table_cache.clear()
    _document_table_cache[key] = documents
    return documents


class Postings(Struct):
    """The postings of some terms as parallel arrays, sorted by term and then by document."""

    terms: list[str]
    term_ids: IntArray  # Each is a position in `terms`.
    document_ids: IntArray
    counts: IntArray

    def merge_by_file(self, file_of: IntArray) -> "Postings":
        """Treat each file as one document. This relies on a file's documents having consecutive ids."""
        file = file_of[self.document_ids]
        starts = np.flatnonzero(np.diff(file, prepend=-1) | np.diff(self.term_ids, prepend=-1))
        counts = np.add.reduceat(self.counts, starts) if len(starts) else self.counts
        return Postings(self.terms, self.term_ids[starts], file[starts], counts)

    def restrict_to(self, documents: BoolArray) -> "Postings":
        rows = np.flatnonzero(documents[self.document_ids])
        return Postings(self.terms, self.term_ids[rows], self.document_ids[rows], self.counts[rows])


class Bm25Field:
    """One field, such as bodies or names, which can be scored against any weighting of the task's terms."""

    def __init__(self, postings: Postings, stats: FieldStatistics) -> None:
        self.postings = postings
        self._length_penalty = stats.length_penalty
        self._table_size = len(stats.has_field)
        self._term_ids = {term: number for number, term in enumerate(postings.terms)}
        self._term_offsets = np.searchsorted(postings.term_ids, np.arange(len(postings.terms) + 1))
        self._doc_frequency = frequency = np.diff(self._term_offsets)
        self._idf_array = np.log1p(np.maximum(stats.document_count - frequency + 0.5, 0.5) / (frequency + 0.5))
        self.idf = {term: float(self._idf_array[i]) for term, i in self._term_ids.items() if frequency[i]}

    @cached_property
    def _saturated_counts(self) -> Scores:
        return saturate_counts(self.postings.counts / self._length_penalty[self.postings.document_ids])

    def score(self, weights: Mapping[str, float]) -> Scores:
        by_term = self._idf_array * [weights.get(term, 0.0) for term in self.postings.terms]
        by_posting = self._saturated_counts * np.repeat(by_term, self._doc_frequency)
        return sum_by_document(self.postings.document_ids, by_posting, self._table_size)

    def count_matches(self, terms: Collection[str]) -> Scores:
        by_term = np.array([term in terms for term in self.postings.terms], np.float64)
        return sum_by_document(self.postings.document_ids, np.repeat(by_term, self._doc_frequency), self._table_size)

    def documents_with(self, term: str) -> IntArray:
        i = self._term_ids.get(term)
        return self.postings.document_ids[slice(0, 0) if i is None else slice(*self._term_offsets[i : i + 2])]

    def count_matrix(self, documents: IntArray, terms: Sequence[str]) -> Scores:
        """Return the count of each term in each of these documents. `terms` must include all of the field's terms."""
        distinct, position = np.unique(documents, return_inverse=True)
        is_wanted = np.zeros(self._table_size, np.bool_)
        is_wanted[distinct] = True
        rows = np.flatnonzero(is_wanted[self.postings.document_ids])
        column_of = {term: column for column, term in enumerate(terms)}
        columns = np.array([column_of[term] for term in self.postings.terms], np.int64)[self.postings.term_ids[rows]]
        table = np.zeros((len(distinct), len(terms)))
        table[np.searchsorted(distinct, self.postings.document_ids[rows]), columns] = self.postings.counts[rows]
        return table[position]
