"""Turn documents' texts into each term's postings. The counting is numpy's, as there are millions of words."""

from array import array
from collections import defaultdict
from itertools import chain, count, pairwise
from typing import Final

from synapses_graph.index.fulltext.words import runs_of, terms_of_run

COUNT_BITS: Final = 8  # A posting is a document's number in its segment, followed by the term's count.
MAX_COUNT: Final = (1 << COUNT_BITS) - 1


class Inversion:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._run_numbers = defaultdict[bytes, int](count().__next__)
        self._runs = array("i")  # Of all documents, in a row.
        self._run_counts: list[int] = []

    def add(self, text: str) -> None:
        runs = runs_of(text)
        self._runs.fromlist(list(map(self._run_numbers.__getitem__, runs)))
        self._run_counts.append(len(runs))

    def finish(self) -> tuple[list[tuple[str, bytes]], list[int]]:
        """Return the postings in the order of their terms, and how many terms each document has."""
        import numpy as np

        by_run = list(map(terms_of_run, self._run_numbers))
        terms = sorted(set(chain.from_iterable(by_run)))
        numbers = dict(zip(terms, count()))
        terms_in_a_row = np.fromiter(map(numbers.__getitem__, chain.from_iterable(by_run)), np.int32)
        sizes, runs = np.fromiter(map(len, by_run), np.int32), np.frombuffer(self._runs, np.int32)

        # Replace each run by its terms.
        repeats, documents = sizes[runs], max(len(self._run_counts), 1)
        shifts = np.cumsum(sizes, dtype=np.int32)[runs] - np.cumsum(repeats, dtype=np.int32)
        term = terms_in_a_row[np.repeat(shifts, repeats) + np.arange(repeats.sum(), dtype=np.int32)]
        document = np.repeat(np.repeat(np.arange(len(self._run_counts), dtype=np.int32), self._run_counts), repeats)

        pairs, counts = np.unique(term * np.int64(documents) + document, return_counts=True)
        entries = ((pairs % documents) << COUNT_BITS | np.minimum(counts, MAX_COUNT)).astype(np.uint32).tobytes()
        bounds = (4 * np.searchsorted(pairs, np.arange(len(terms) + 1) * documents)).tolist()
        spans = zip(terms, pairwise(bounds), strict=True)
        postings = [(self._prefix + name, entries[start:end]) for name, (start, end) in spans]
        return postings, np.bincount(document, minlength=len(self._run_counts)).tolist()
