"""Turn the texts of documents into postings for each term. numpy does the counting, as there are millions of words."""

from array import array
from collections import defaultdict
from itertools import chain, count, pairwise
from typing import Final

from synapses_graph.index.fulltext.words import terms_of_token, tokenize

TERM_COUNT_BITS: Final = 8  # A posting holds a document's number in its segment, and the count in these low bits.
MAX_TERM_COUNT: Final = (1 << TERM_COUNT_BITS) - 1


class PostingsBuilder:
    def __init__(self, prefix: str = "") -> None:
        self._term_prefix = prefix
        self._token_ids = defaultdict[bytes, int](count().__next__)
        self._all_tokens = array("i")  # This holds the token ids of all documents, one document after another.
        self._token_counts: list[int] = []

    def add_document(self, text: str) -> None:
        tokens = tokenize(text)
        self._all_tokens.fromlist(list(map(self._token_ids.__getitem__, tokens)))
        self._token_counts.append(len(tokens))

    def finish(self) -> tuple[list[tuple[str, bytes]], list[int]]:
        """Return the postings in the order of their terms, and how many terms each document has."""
        import numpy as np

        by_token = list(map(terms_of_token, self._token_ids))
        terms = sorted(set(chain.from_iterable(by_token)))
        numbers = dict(zip(terms, count()))
        flat_terms = np.fromiter(map(numbers.__getitem__, chain.from_iterable(by_token)), np.int32)
        sizes, tokens = np.fromiter(map(len, by_token), np.int32), np.frombuffer(self._all_tokens, np.int32)

        # Replace each token by its terms.
        repeats, documents = sizes[tokens], max(len(self._token_counts), 1)
        shifts = np.cumsum(sizes, dtype=np.int32)[tokens] - np.cumsum(repeats, dtype=np.int32)
        term = flat_terms[np.repeat(shifts, repeats) + np.arange(repeats.sum(), dtype=np.int32)]
        document = np.repeat(np.repeat(np.arange(len(self._token_counts), dtype=np.int32), self._token_counts), repeats)

        pairs, counts = np.unique(term * np.int64(documents) + document, return_counts=True)
        packed = (pairs % documents) << TERM_COUNT_BITS | np.minimum(counts, MAX_TERM_COUNT)
        entries = packed.astype(np.uint32).tobytes()
        bounds = (4 * np.searchsorted(pairs, np.arange(len(terms) + 1) * documents)).tolist()
        spans = zip(terms, pairwise(bounds), strict=True)
        postings = [(self._term_prefix + name, entries[start:end]) for name, (start, end) in spans]
        return postings, np.bincount(document, minlength=len(self._token_counts)).tolist()
