"""Know a file again by its rarest words."""

from collections.abc import Sequence

import numpy as np

from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.documents import documents_of


class Likeness:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._documents = documents_of(graph)

    def rarest_terms(self, file_id: int, count: int) -> tuple[str, ...]:
        terms = count_terms(self._graph.text(file_id))
        postings = self._documents.postings(self._graph, terms).by_file(self._documents.file)
        files = np.bincount(postings.term, minlength=len(postings.terms)).tolist()
        return tuple(term for _, term in sorted(zip(files, postings.terms, strict=True))[:count])

    def files_with_most_of(self, terms: Sequence[str]) -> list[tuple[float, Symbol]]:
        """Return each file that has over half of them, with its share."""
        documents = self._documents
        postings = documents.postings(self._graph, terms).by_file(documents.file)
        shares = np.bincount(postings.document) / max(len(terms), 1)
        found = np.flatnonzero(shares > 0.5)
        files = self._graph.symbols(documents.keys[found].tolist())
        return sorted(zip(shares[found].tolist(), files, strict=True), key=lambda pair: (-pair[0], pair[1].path))
