"""Recognise a file by its rarest words after it has been moved or renamed."""

from collections.abc import Sequence

import numpy as np

from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.documents import load_documents


class MovedFileFinder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._documents = load_documents(graph)

    def rarest_terms(self, file_id: int, count: int) -> tuple[str, ...]:
        terms = count_terms(self._graph.text(file_id))
        postings = self._documents.read_postings(self._graph, terms).merge_by_file(self._documents.file_document)
        files = np.bincount(postings.term_ids, minlength=len(postings.terms)).tolist()
        return tuple(term for _, term in sorted(zip(files, postings.terms, strict=True))[:count])

    def files_with_most_terms(self, terms: Sequence[str]) -> list[tuple[float, Symbol]]:
        """Return each file that has over half of the terms, with the share that it has, best first."""
        documents = self._documents
        postings = documents.read_postings(self._graph, terms).merge_by_file(documents.file_document)
        shares = np.bincount(postings.document_ids) / max(len(terms), 1)
        matching = np.flatnonzero(shares > 0.5)
        files = self._graph.symbols(documents.keys[matching].tolist())
        return sorted(zip(shares[matching].tolist(), files, strict=True), key=lambda pair: (-pair[0], pair[1].path))
