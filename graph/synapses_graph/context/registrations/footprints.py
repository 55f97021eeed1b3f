"""Tell from the postings alone which files have a name, so that hundreds of names can be compared cheaply."""

import re
from collections.abc import Iterable
from functools import reduce

import numpy as np

from synapses_graph.context.registrations.names import Name
from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS
from synapses_graph.search.documents import IntArray, load_documents

LOCALE = r"[a-z]{2}(?:[a-z]?[-_]r?[A-Z]\w+(?:-\w+)?|[-_](?:[a-z]{2}|informal))?"
_IN_TRANSLATIONS = re.compile(
    r"(?i)(?:^|/)_?(?:i18n|l10n|intl|locales?|langs?|languages|translations?|messages)[/_.]|\.resx$|/values-"
)
_LOCALE_IN_PATH = re.compile(rf"(?:(?<=[/.])|(?<=values-)|(?<=essages_)){LOCALE}(?=/|\.\w+$)")
# A word that is in more places than this is a part of the project's vocabulary, and not the name of one thing.
_MAX_PLACES, _MAX_PLACES_IN_SMALL_PROJECT, _MAX_SHARE_OF_FILES = 40, 12, 0.1
_MAX_FILES = 200


def locale_in(path: str) -> re.Match[str] | None:
    """Find the language in the path of a translation."""
    folder = _IN_TRANSLATIONS.search(path)
    return folder and _LOCALE_IN_PATH.search(path, 0 if path.endswith(".resx") else folder.start())


def place_of(path: str) -> str:
    """The translations of one file are one place, which has a star for the language."""
    found = locale_in(path)
    return f"{path[: found.start()]}*{path[found.end() :]}" if found else path


class Footprints:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.documents = load_documents(graph)
        self.paths = {key >> ORDINAL_BITS: path for key, path in graph.file_keys()}
        self._max_places = min(max(len(self.paths) * _MAX_SHARE_OF_FILES, _MAX_PLACES_IN_SMALL_PROJECT), _MAX_PLACES)
        self._documents_by_term: dict[str, IntArray] = {}
        self._places_by_term: dict[tuple[str, str | None], frozenset[str] | None] = {}
        self._place_of_file: dict[int, str] = {}

    def load(self, terms: Iterable[str]) -> None:
        missing = set(terms) - self._documents_by_term.keys()
        postings = self.documents.read_postings(self.graph, missing)
        bounds = np.searchsorted(postings.term_ids, np.arange(1, len(postings.terms)))
        self._documents_by_term |= dict.fromkeys(missing, postings.document_ids[:0])
        self._documents_by_term |= zip(postings.terms, np.split(postings.document_ids, bounds), strict=False)

    def _files(self, documents: IntArray) -> set[int]:
        return set((self.documents.keys[documents] >> ORDINAL_BITS).tolist())

    def files_with_identifier(self, name: Name) -> set[int]:
        return self._files(self._documents_by_term[name.term])

    def places(self, name: Name, beside: Name | None = None) -> frozenset[str] | None:
        """Return where product code has a name as a whole word, or None if it is too common to tell anything.

        With `beside`, only the files that have that name too are counted. The names' terms must be loaded.
        """
        key = name.term, beside.term if beside else None
        if key not in self._places_by_term:
            documents = self._documents_by_term[name.term]
            files = self._files(documents[~self.documents.is_test[documents]])
            files &= self.files_with_identifier(beside) if beside else files
            places = frozenset(map(self._place, files)) if len(files) <= _MAX_FILES else None
            self._places_by_term[key] = places if places and len(places) <= self._max_places else None
        return self._places_by_term[key]

    def _place(self, file_id: int) -> str:
        if file_id not in self._place_of_file:
            self._place_of_file[file_id] = place_of(self.paths[file_id])
        return self._place_of_file[file_id]

    def files_that_may_have(self, name: Name) -> set[int]:
        """Return the files that have the name, perhaps inside a longer one, and some that only have its words."""
        sets = name.term_sets()
        self.load(term for terms in sets for term in terms)
        found = (reduce(np.intersect1d, (self._documents_by_term[term] for term in terms)) for terms in sets)
        return set[int]().union(*map(self._files, found))
