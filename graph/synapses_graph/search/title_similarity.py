"""Tell whether a title is about some symbols, by whether its words match them about as well as they match any code."""

from collections.abc import Sequence

import numpy as np

from synapses_graph.index.fulltext.segment import NAME_TERM_PREFIX
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.documents import SCORE_DIGITS, BoolArray, DocumentTable, Postings, Scores, load_documents

# A word in the symbol's name, class or path has a weight of 1. These weights are chosen by judgement, and not fitted.
_BODY_MATCH_WEIGHT = 0.5
_FILE_MATCH_WEIGHT = 0.3
_MIN_TITLE_COVERAGE = 0.33  # This is a share of the title's words, weighted by their rarity.
_MIN_FRACTION_OF_BEST = 0.75

WordForms = frozenset[str]  # These terms all count as the same word.


class TitleSymbolMatcher:
    def __init__(self, graph: Graph, symbols: Sequence[Symbol]) -> None:
        self._graph = graph
        self._name_terms = {symbol: set(count_terms(f"{symbol.path} {symbol.qualified_name}")) for symbol in symbols}

    def symbols_about(self, words: Sequence[WordForms]) -> list[Symbol]:
        """Return the symbols that the words are about. At least one word has to be in a symbol's name or path."""
        terms = frozenset().union(*words)
        named = [symbol for symbol, names in self._name_terms.items() if not terms.isdisjoint(names)]
        if not named:
            return []
        graph, documents = self._graph, load_documents(self._graph)
        in_names, in_bodies = (documents.read_postings(graph, terms, prefix) for prefix in (NAME_TERM_PREFIX, ""))
        coverage = _word_coverage(documents, words, in_names, in_bodies)
        best = coverage[documents.is_core_code & documents.is_live].max(initial=0.0)
        threshold = max(_MIN_TITLE_COVERAGE, best * _MIN_FRACTION_OF_BEST)
        scores = coverage[documents.ids_for_keys([symbol.key for symbol in named])].round(SCORE_DIGITS)
        return [symbol for symbol, score in zip(named, scores, strict=True) if score >= threshold]


def _word_coverage(documents: DocumentTable, words: Sequence[WordForms], names: Postings, bodies: Postings) -> Scores:
    """Return the share of the words that each document has, with each word weighted by its rarity among files."""
    files = documents.has_kind(SymbolKind.FILE) & documents.is_live
    coverage, total = np.zeros(documents.count), 0.0
    for word in words:
        in_name, in_text = (_documents_with_word(documents, postings, word) for postings in (names, bodies))
        in_file = np.bincount(documents.file_document[in_text | in_name], minlength=documents.count) > 0
        rarity = np.log1p(files.sum() / max(int((in_file & documents.is_non_test_code).sum()), 1))
        is_named = in_name | in_name[documents.class_or_own_id] | in_name[documents.file_document]
        matches = [is_named, in_text, in_file[documents.file_document]]
        coverage += rarity * np.select(matches, [1.0, _BODY_MATCH_WEIGHT, _FILE_MATCH_WEIGHT])
        total += rarity
    return coverage / total


def _documents_with_word(documents: DocumentTable, postings: Postings, word: WordForms) -> BoolArray:
    """Sections of prose are left out, as the document that the title comes from would always match."""
    has_word = np.zeros(documents.count, np.bool_)
    numbers = [number for number, term in enumerate(postings.terms) if term in word]
    has_word[postings.document_ids[np.isin(postings.term_ids, numbers)]] = True
    return has_word & ~documents.has_kind(SymbolKind.SECTION)
