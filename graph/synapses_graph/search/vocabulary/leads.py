"""Lead to the code from a word that only translations, templates, documents or tests have."""

import re
from collections import Counter
from collections.abc import Iterator

from synapses_graph.index.fulltext.segment import NAME_TERM_PREFIX
from synapses_graph.index.fulltext.words import WORD, count_terms, split_identifier, stem
from synapses_graph.model import CALLABLE_KINDS, Symbol, SymbolKind
from synapses_graph.search.documents import Bm25Field, BoolArray
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import FileRole
from synapses_graph.search.phrases.catalogue_keys import CatalogueKey, key_at, users_of_key
from synapses_graph.search.phrases.finder import TextPlace
from synapses_graph.search.settings import users_of_setting
from synapses_graph.search.vocabulary.ordinary_words import is_ordinary

_MAX_DOCUMENTS_READ = 24
_MAX_KEYS_FOLLOWED = 16
_MAX_PLACES = 8
_MAX_TESTS = 3
_LEAD_STRENGTH = 0.5
_CODE_SPAN = re.compile(r"(?:`|<code>)(?:[\w.]+\.)?(\w{4,})(?:\(\))?(?:`|</code>)")


class WordLeads:
    def __init__(self, e: TaskEvidence, word: str, term: str) -> None:
        self._e, self._word, self._term = e, word, term
        self._has_word = e.zero_scores() > 0
        self._has_word[e.body_field.documents_with(term)] = True
        in_catalogue = self._lines(e.has_role(FileRole.BASE_CATALOGUE) & ~e.documents.is_test)
        keys = (
            key_at(e.graph, symbol.path, e.graph.lines(symbol.file_id)[:line], text.lower().rfind(term[:-1]))
            for symbol, line, text in in_catalogue
        )
        self._keys: list[CatalogueKey] = list({key.name: key for key in keys if key}.values())

    def _lines(self, among: BoolArray) -> Iterator[tuple[Symbol, int, str]]:
        e, is_wanted = self._e, among & self._has_word
        ids = e.top_documents(e.body_field.score({self._term: 1.0}), _MAX_DOCUMENTS_READ, is_wanted)
        for symbol in e.graph.symbols(e.documents.keys[ids].tolist()):
            lines = e.graph.lines(symbol.file_id)
            for number in symbol.line_numbers:
                if self._term[:-1] in (text := lines[number - 1]).lower() and self._term in count_terms(text):
                    yield symbol, number, text

    def code_word(self) -> str:
        """Return the word that the code's names seem to have for it: one that goes with it and with little else."""
        e = self._e
        if self._keys:
            contexts = [key.name for key in self._keys]
        else:
            contexts = [text for _, _, text in self._lines(~e.has_role(FileRole.OTHER_CATALOGUE))]
        words = [{part for word in WORD.findall(text) for part in split_identifier(word)} for text in set(contexts)]
        counts = Counter(word for group in words for word in group if len(word) > 2 and not is_ordinary(word))
        shared = [w for w, n in counts.items() if n >= max(2, len(words) / 3) and stem(w) not in e.task.terms]
        terms = set(map(stem, shared))
        named = e.documents.read_postings(e.graph, terms, NAME_TERM_PREFIX)
        named = named.restrict_to(e.documents.is_core_code & e.has_role(FileRole.CODE))
        in_names = {named.terms[number] for number in named.term_ids.tolist()}
        totals = self._count_keys_with(in_names) if self._keys else self._count_texts_with(in_names)
        scored = [
            (counts[word] * share, word)
            for word in shared
            if stem(word) in in_names
            and (share := min(counts[word] / max(totals[stem(word)], 1), 1)) >= (1 / 3 if self._keys else 2 / 3)
        ]
        return max(scored)[1] if scored else ""

    def _count_keys_with(self, terms: set[str]) -> Counter[str]:
        files = {key.setting.file_id for key in self._keys if key.setting} if terms else set()
        symbols = (symbol for file in files for symbol in self._e.graph.symbols_of_file(file, with_joined=True))
        names = (symbol.name for symbol in symbols if symbol.kind is SymbolKind.SETTING)
        return Counter(term for name in names for term in count_terms(name).keys() & terms) or self._count_texts_with(
            terms
        )

    def _count_texts_with(self, terms: set[str]) -> Counter[str]:
        e = self._e
        is_text = (e.documents.is_test | ~e.has_role(FileRole.CODE)) & ~e.has_role(FileRole.OTHER_CATALOGUE)
        field = Bm25Field(e.documents.read_postings(e.graph, terms).restrict_to(is_text), e.documents.body_stats)
        return Counter({term: len(field.documents_with(term)) for term in terms})

    def places(self) -> list[TextPlace]:
        """Return the places by the surest way that leads anywhere."""
        found = list(self._on_screen()) or list(self._named_in_documents()) or list(self._called_by_tests())
        count = len({symbol.key for symbol, _, _ in found})
        strength = _LEAD_STRENGTH / count**0.5 if 0 < count <= _MAX_PLACES else 0.0
        return [TextPlace(symbol, lines, why, strength) for symbol, lines, why in found if strength]

    def _on_screen(self) -> Iterator[tuple[Symbol, list[int], str]]:
        for key in self._keys[:_MAX_KEYS_FOLLOWED]:
            yield from (
                (user, [line], f'{why}, which has "{self._word}"') for user, line, why in users_of_key(self._e, key)
            )
        for symbol, line, _ in self._lines(self._e.has_role(FileRole.TEMPLATE) & ~self._e.documents.is_test):
            yield symbol, [line], f"matches {self._word}"

    def _named_in_documents(self) -> Iterator[tuple[Symbol, list[int], str]]:
        e = self._e
        for document, _, text in self._lines(e.has_role(FileRole.PROSE) & ~e.documents.is_test):
            why = f'{document.path} names it beside "{self._word}"'
            for name in dict.fromkeys([*_CODE_SPAN.findall(text), document.name]):
                symbols = [s for s in e.graph.symbols_named(name) if not s.is_test and s.kind is not SymbolKind.SECTION]
                if len(symbols) == 1 and symbols[0].kind is SymbolKind.SETTING:
                    users = [(e.document_symbol(user), line) for user, line in users_of_setting(e.graph, symbols[0])]
                    yield from (
                        (user, [line], f"uses {name}; {why}")
                        for user, line in users
                        if user.kind is not SymbolKind.SECTION
                    )
                elif len(symbols) == 1:
                    yield e.document_symbol(symbols[0]), [symbols[0].name_line], why

    def _called_by_tests(self) -> Iterator[tuple[Symbol, list[int], str]]:
        e = self._e
        tests = dict.fromkeys(symbol for symbol, _, _ in self._lines(e.documents.is_test & e.documents.is_callable))
        for test in tests if len(tests) <= _MAX_TESTS else ():
            for callee in e.graph.symbols(sorted({edge.target for edge in e.graph.edges_leaving_body(test)})):
                if not callee.is_test and callee.kind in CALLABLE_KINDS:
                    yield (
                        e.document_symbol(callee),
                        [callee.name_line],
                        f'called by {test.name}, which has "{self._word}"',
                    )
