"""Hold the best symbols by the broad signals, with the words, source and edges that the shortlist signals read."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from synapses_graph.index.fulltext.words import tokenize
from synapses_graph.model import CALLABLE_KINDS, CONTAINER_KINDS, Symbol
from synapses_graph.search.documents import BoolArray, IntArray, Scores, scale_to_best, sum_by_document
from synapses_graph.search.evidence import TaskEvidence

_SHORTLIST_SIZE = 150
# The top hits pass their odds on to the symbols that they use, and the best of those are added to the shortlist.
_TOP_HITS_TO_EXPAND = 30
_MAX_ADDED_CALLEES = 40
# If a symbol has more users than this, they say nothing about the task and take long to read.
_MAX_USERS_PER_SYMBOL = 150
_MAX_CODE_CHARS = 16_000  # This limit is for each symbol, as hundreds can share one very long line.


class UseEdges(NamedTuple):
    """Distinct pairs of documents in which the first calls or refers to the second. Only core code can be the first."""

    user: IntArray
    used: IntArray


class Shortlist:
    def __init__(self, evidence: TaskEvidence, broad: Scores, candidates: BoolArray) -> None:
        self.evidence = evidence
        self.documents = documents = evidence.documents
        best = evidence.top_documents(broad, _SHORTLIST_SIZE, candidates)
        self.top_hit_odds = evidence.zero_scores()  # This is each top hit's chance of being the answer.
        top_hits = best[:_TOP_HITS_TO_EXPAND]
        odds = np.exp(broad[top_hits] - broad[top_hits].max(initial=-np.inf))
        self.top_hit_odds[top_hits] = odds / odds.sum()
        self.propagated_odds = self.propagate(self.top_hit_odds, self._read_edges_from(top_hits))
        reached = candidates & (self.propagated_odds > 0)
        reached[best] = False
        callees = evidence.top_documents(self.propagated_odds, _MAX_ADDED_CALLEES, reached)
        self.ids: IntArray = np.concatenate([best, callees])  # These are the shortlist's document ids.
        self.symbols = evidence.graph.symbols(documents.keys[self.ids].tolist())
        self.broad_scores = broad

    # Each of these matrices has a row for each symbol, and a column for each term of the task.

    @cached_property
    def body_counts(self) -> Scores:
        return self.evidence.body_field.count_matrix(self.ids, self.evidence.terms)

    @cached_property
    def name_counts(self) -> Scores:
        return self._count_in_names(self.ids)

    def _count_in_names(self, ids: IntArray) -> Scores:
        """Count the task's terms in each document's own name and in the name of its class."""
        e, documents = self.evidence, self.documents
        in_class = e.name_field.count_matrix(documents.parent_id[ids], e.terms) * documents.is_member[ids, None]
        return e.name_field.count_matrix(ids, e.terms) + in_class

    def _count_in_paths(self, ids: IntArray) -> Scores:
        return self.evidence.path_field.count_matrix(self.documents.file_document[ids], self.evidence.terms)

    @cached_property
    def name_and_path_counts(self) -> Scores:
        return self.name_counts + self._count_in_paths(self.ids)

    @cached_property
    def own_or_caller_name_matches(self) -> Scores:
        return np.maximum(self.name_and_path_counts > 0, self.neighbour_matches(*self.incoming_edges))

    def neighbour_matches(self, neighbours: IntArray, ends: IntArray) -> Scores:
        """Score each term from 0 to 1 by its share of the neighbours' names and paths. `ends` are on the shortlist."""
        distinct, columns = np.unique(neighbours, return_inverse=True)
        order = np.argsort(self.ids)
        shares = np.zeros((len(self.ids), len(distinct)))
        shares[order[np.searchsorted(self.ids, ends, sorter=order)], columns] = 1 / np.sqrt(endpoint_degrees(ends))
        return np.tanh(shares @ (self._count_in_names(distinct) + self._count_in_paths(distinct) > 0))

    def scale_to_best(self, scores: Scores) -> Scores:
        return scale_to_best(scores, self.documents.is_non_test_code[self.ids])

    @cached_property
    def source_tokens(self) -> list[list[bytes]]:
        """The tokens of each symbol exactly as they are spelt, without its signature and doc comment."""
        return [[] if symbol.kind in CONTAINER_KINDS else tokenize(self._code_text(symbol)) for symbol in self.symbols]

    def _code_text(self, symbol: Symbol) -> str:
        is_one_line = symbol.end_line <= symbol.header_end
        first = symbol.body_line if symbol.kind in CALLABLE_KINDS and not is_one_line else symbol.start_line
        return " ".join(self.evidence.graph.lines(symbol.file_id)[first - 1 : symbol.end_line])[:_MAX_CODE_CHARS]

    @cached_property
    def tokens_in_task(self) -> list[set[bytes]]:
        words = set(self.evidence.task_tokens)
        return [words.intersection(code) for code in self.source_tokens]

    @cached_property
    def outgoing_edges(self) -> UseEdges:
        return self._read_edges_from(self.ids)

    @cached_property
    def incoming_edges(self) -> UseEdges:
        users = self.evidence.graph.users_of([symbol.key for symbol in self.symbols], _MAX_USERS_PER_SYMBOL)
        return self._distinct_edges(self._to_document_ids(users), np.repeat(self.ids, [len(keys) for keys in users]))

    def _read_edges_from(self, ids: IntArray) -> UseEdges:
        documents = self.documents
        ids = ids[documents.is_core_code[ids]]
        used = self.evidence.graph.targets_used_by(documents.key_ranges(ids))
        return self._distinct_edges(np.repeat(ids, [len(keys) for keys in used]), self._to_document_ids(used))

    def _to_document_ids(self, keys: list[list[int]]) -> IntArray:
        return self.documents.ids_for_keys([key for group in keys for key in group])

    def _distinct_edges(self, user: IntArray, used: IntArray) -> UseEdges:
        count = max(self.documents.count, 1)
        is_kept = (user != used) & self.documents.is_core_code[user]
        pairs = np.sort(user[is_kept] * count + used[is_kept])  # A plain np.unique would import all of numpy.ma.
        return UseEdges(*np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], count))

    def propagate(self, values: Scores, uses: UseEdges) -> Scores:
        """Give each document the values of its users. A user of many symbols gives less to each."""
        return sum_by_document(uses.used, values[uses.user] / endpoint_degrees(uses.user) ** 0.25, self.documents.count)


def endpoint_degrees(ends: IntArray) -> Scores:
    """Return, for each edge, how many edges share this endpoint with it."""
    _, position, counts = np.unique(ends, return_inverse=True, return_counts=True)
    return counts[position].astype(np.float64)
