"""Tell whether a title is about some symbols: whether its words fit them about as well as they fit any code."""

from collections.abc import Sequence

import numpy as np

from synapses_graph.index.fulltext.segment import NAME_PREFIX
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.model import Kind, Symbol
from synapses_graph.search.documents import SCORE_DIGITS, Documents, Mask, Postings, Scores, documents_of

# What a word counts for, next to one in the symbol's name, class or path. These are judgements, and are not fitted.
_IN_ITS_TEXT = 0.5
_IN_ITS_FILE = 0.3
_LEAST_COVERED = 0.33  # Of the title's words, by their rarity.
_LEAST_NEXT_TO_THE_BEST = 0.75

Word = frozenset[str]  # The terms that count as one word.


class Affinity:
    def __init__(self, graph: Graph, symbols: Sequence[Symbol]) -> None:
        self._graph = graph
        self._names = {symbol: set(count_terms(f"{symbol.path} {symbol.qualified_name}")) for symbol in symbols}

    def of(self, words: Sequence[Word]) -> list[Symbol]:
        """Return the symbols that the words are about. One of them has to be in the name or the path."""
        terms = frozenset().union(*words)
        named = [symbol for symbol, names in self._names.items() if not terms.isdisjoint(names)]
        if not named:
            return []
        graph, documents = self._graph, documents_of(self._graph)
        fit = _fit(documents, words, documents.postings(graph, terms, NAME_PREFIX), documents.postings(graph, terms))
        best = fit[documents.is_main & documents.alive].max(initial=0.0)
        least = max(_LEAST_COVERED, best * _LEAST_NEXT_TO_THE_BEST)
        scores = fit[documents.numbers([symbol.key for symbol in named])].round(SCORE_DIGITS)
        return [symbol for symbol, score in zip(named, scores, strict=True) if score >= least]


def _fit(documents: Documents, words: Sequence[Word], names: Postings, bodies: Postings) -> Scores:
    """Return the share of the words that each symbol has, by their rarity among files."""
    files = documents.of_kind(Kind.FILE) & documents.alive
    fit, whole = np.zeros(documents.count), 0.0
    for word in words:
        in_name, in_text = (_having(documents, postings, word) for postings in (names, bodies))
        in_file = np.bincount(documents.file[in_text | in_name], minlength=documents.count) > 0
        rarity = np.log1p(files.sum() / max(int((in_file & documents.is_product).sum()), 1))
        is_named = in_name | in_name[documents.class_or_itself] | in_name[documents.file]
        fit += rarity * np.select([is_named, in_text, in_file[documents.file]], [1.0, _IN_ITS_TEXT, _IN_ITS_FILE])
        whole += rarity
    return fit / whole


def _having(documents: Documents, postings: Postings, word: Word) -> Mask:
    """Prose does not count, as the title's own record would."""
    found = np.zeros(documents.count, np.bool_)
    numbers = [number for number, term in enumerate(postings.terms) if term in word]
    found[postings.document[np.isin(postings.term, numbers)]] = True
    return found & ~documents.of_kind(Kind.SECTION)
