"""The best symbols by the broad signals, with their words, source and edges at hand for a closer look."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from synapses_graph.index.fulltext.words import runs_of
from synapses_graph.model import CALLABLE_KINDS, CONTAINER_KINDS, Symbol
from synapses_graph.search.documents import Mask, Numbers, Scores, relative, summed
from synapses_graph.search.evidence import Evidence

_SIZE = 150
# How many of the best pass their odds along the graph, and how many of what they use join the list.
_LEADERS = 30
_JOINERS = 40
# The users of a symbol that has more than this say nothing about the task, and take long to read.
_MAX_USES = 150
_MAX_CODE_CHARS = 16_000  # Of one symbol. Hundreds can share one vast line.


class Uses(NamedTuple):
    """Distinct pairs of documents, of which the first calls or refers to the second. Tests are no users."""

    user: Numbers
    used: Numbers


class Shortlist:
    def __init__(self, evidence: Evidence, broad: Scores, among: Mask) -> None:
        self.evidence = evidence
        self.documents = documents = evidence.documents
        best = evidence.best(broad, _SIZE, among)
        self.odds = evidence.zeros()  # Each leader's chance of being the answer.
        leaders = best[:_LEADERS]
        odds = np.exp(broad[leaders] - broad[leaders].max(initial=-np.inf))
        self.odds[leaders] = odds / odds.sum()
        self.reached = self.passed_on(self.odds, self._uses_by(leaders))
        outside = among & (self.reached > 0)
        outside[best] = False
        self.numbers: Numbers = np.concatenate([best, evidence.best(self.reached, _JOINERS, outside)])
        self.symbols = evidence.graph.symbols(documents.keys[self.numbers].tolist())
        self.broad = broad

    # Words. A table has a row for each symbol, and a column for each term of the task.

    @cached_property
    def in_body(self) -> Scores:
        return self.evidence.body.table(self.numbers, self.evidence.terms)

    @cached_property
    def in_names(self) -> Scores:
        return self._in_names(self.numbers)

    def _in_names(self, numbers: Numbers) -> Scores:
        """Their own, and their classes'."""
        e, documents = self.evidence, self.documents
        in_class = e.name.table(documents.parent[numbers], e.terms) * documents.in_class[numbers, None]
        return e.name.table(numbers, e.terms) + in_class

    def _in_paths(self, numbers: Numbers) -> Scores:
        return self.evidence.path.table(self.documents.file[numbers], self.evidence.terms)

    @cached_property
    def in_address(self) -> Scores:
        """An address is a symbol's name, its class's and its path."""
        return self.in_names + self._in_paths(self.numbers)

    @cached_property
    def in_address_or_users(self) -> Scores:
        return np.maximum(self.in_address > 0, self._in_addresses_of(self.inward.user, self.inward.used))

    @cached_property
    def in_addresses_used(self) -> Scores:
        return self._in_addresses_of(self.outward.used, self.outward.user)

    def _in_addresses_of(self, neighbours: Numbers, ends: Numbers) -> Scores:
        """Give each end, which is on the list, from 0 to 1 for a term. One neighbour among many counts for little."""
        distinct, columns = np.unique(neighbours, return_inverse=True)
        order = np.argsort(self.numbers)
        shares = np.zeros((len(self.numbers), len(distinct)))
        shares[order[np.searchsorted(self.numbers, ends, sorter=order)], columns] = 1 / np.sqrt(degree(ends))
        return np.tanh(shares @ (self._in_names(distinct) + self._in_paths(distinct) > 0))

    def relative(self, scores: Scores) -> Scores:
        return relative(scores, self.documents.is_product[self.numbers])

    @cached_property
    def code(self) -> list[list[bytes]]:
        """The words of each, as spelt, without its signature and doc."""
        return [[] if symbol.kind in CONTAINER_KINDS else runs_of(self._code_of(symbol)) for symbol in self.symbols]

    def _code_of(self, symbol: Symbol) -> str:
        is_one_line = symbol.end_line <= symbol.header_end
        first = symbol.body_line if symbol.kind in CALLABLE_KINDS and not is_one_line else symbol.start_line
        return " ".join(self.evidence.graph.lines(symbol.file_id)[first - 1 : symbol.end_line])[:_MAX_CODE_CHARS]

    @cached_property
    def spelt_as_in_the_task(self) -> list[set[bytes]]:
        words = set(self.evidence.words)
        return [words.intersection(code) for code in self.code]

    # Edges.

    @cached_property
    def outward(self) -> Uses:
        return self._uses_by(self.numbers)

    @cached_property
    def inward(self) -> Uses:
        users = self.evidence.graph.users_of([symbol.key for symbol in self.symbols], _MAX_USES)
        return self._distinct(self._numbers(users), np.repeat(self.numbers, [len(keys) for keys in users]))

    def _uses_by(self, numbers: Numbers) -> Uses:
        documents = self.documents
        numbers = numbers[documents.is_main[numbers]]
        used = self.evidence.graph.used_by(documents.key_ranges(numbers))
        return self._distinct(np.repeat(numbers, [len(keys) for keys in used]), self._numbers(used))

    def _numbers(self, keys: list[list[int]]) -> Numbers:
        return self.documents.numbers([key for group in keys for key in group])

    def _distinct(self, user: Numbers, used: Numbers) -> Uses:
        count = max(self.documents.count, 1)
        kept = (user != used) & self.documents.is_main[user]
        pairs = np.sort(user[kept] * count + used[kept])  # A plain np.unique would import all of numpy.ma.
        return Uses(*np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], count))

    def passed_on(self, values: Scores, uses: Uses) -> Scores:
        """Give each document the values of its users. One that uses much gives less to each."""
        return summed(uses.used, values[uses.user] / degree(uses.user) ** 0.25, self.documents.count)


def degree(ends: Numbers) -> Scores:
    """Return, for each edge, how many share this end of it."""
    _, position, counts = np.unique(ends, return_inverse=True, return_counts=True)
    return counts[position].astype(np.float64)
