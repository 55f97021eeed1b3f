"""Find the project's names that are nearest to a word: a misspelling, another inflection or a part of a compound."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from synapses_graph.index.fulltext.segment import NAME_TERM_PREFIX
from synapses_graph.index.fulltext.words import WORD, split_identifier, stem, terms_of_word
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import FileRole

_MIN_CHARS_FOR_ONE_EDIT, _MIN_CHARS_FOR_TWO_EDITS = 6, 9
_MIN_PART_CHARS = 4
_MIN_SHARED_START = 5
_MAX_TERMS_TRIED = 12
_MAX_DEFINITIONS_READ = 200
_MAX_NAMES = 3


class NearNames(NamedTuple):
    names: list[str]
    spelling: str  # This is the code's spelling if the word looks like a slip of it, and is otherwise empty.


def near_names(e: TaskEvidence, word: str) -> NearNames:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    vocabulary, term, whole = _name_terms(e), terms_of_word(word)[-1], "".join(split_identifier(word))
    edits = (len(whole) >= _MIN_CHARS_FOR_ONE_EDIT - 1) + (len(whole) >= _MIN_CHARS_FOR_TWO_EDITS)
    # A slip can change where the stemmer cuts, so the stems only propose and the words as spelt decide.
    alike = [other for other in vocabulary if other[0] == term[0]] if edits else []
    close = process.extract(term, alike, scorer=OSA.distance, score_cutoff=edits + 1, limit=None)
    starts = [other for other in alike if len(other) >= _MIN_SHARED_START and other[:-1] == whole[: len(other) - 1]]
    proposed = [other for other, _, _ in sorted(close, key=lambda found: (found[1], found[0]))]
    slips = []
    for other, symbols in (_first_defined(e, proposed) | _first_defined(e, starts)).items():
        for symbol in symbols:
            spelling = _spelling_in(symbol, other)
            letters = "".join(split_identifier(spelling))
            endings = ("", "s", "ed", "ing") if spelling.isalpha() and spelling.islower() else ("",)
            distance = min(OSA.distance(whole, letters + ending) for ending in endings)
            if distance <= (len(letters) >= _MIN_CHARS_FOR_ONE_EDIT) + (
                min(len(letters), len(whole)) >= _MIN_CHARS_FOR_TWO_EDITS
            ):
                slips.append((distance, -len(symbols), spelling, other))
                break
    if slips:
        _, _, spelling, other = min(slips)
        return NearNames(_names(_definitions(e, other)), spelling)
    if len(split_identifier(word)) > 1:
        return NearNames(_names_with_parts(e, word), "")
    related = sorted(
        (other for other in vocabulary if _is_related(term, other)), key=lambda o: (abs(len(o) - len(term)), o)
    )
    return NearNames(_names([symbols[0] for symbols in _first_defined(e, related).values()]), "")


def _first_defined(e: TaskEvidence, terms: list[str]) -> dict[str, list[Symbol]]:
    """The postings keep the terms of deleted files for a while, and those must not change which are tried."""
    defined = ((term, symbols) for term in terms if (symbols := _definitions(e, term)))
    return dict(islice(defined, _MAX_TERMS_TRIED))


def _names_with_parts(e: TaskEvidence, identifier: str) -> list[str]:
    """Return the names that have most of an identifier's parts, as one that was renamed or misremembered does."""
    parts = set(terms_of_word(identifier)[:-1])
    shared = e.name_field.count_matches(parts) * e.documents.is_core_code
    is_near = (shared >= 2) & (2 * shared >= len(parts))
    return _names(
        e.graph.symbols(
            e.documents.keys[e.top_documents(shared - e.documents.name_term_count / 100, _MAX_NAMES, is_near)].tolist()
        )
    )


def _is_related(term: str, other: str) -> bool:
    """Return whether one is most of the other, as in `webauthn` and `authn`, or `deliver` and `deliveri`."""
    short, long = sorted((term, other), key=len) if term in other or other in term else ("", "")
    is_enough = len(short) >= _MIN_PART_CHARS and (short is term or 2 * len(short) > len(long) + 1)
    # Two more letters in front make another word, as in `port` and `export`.
    return is_enough and (long.startswith(short) or (long.endswith(short) and len(long) > len(short) + 2))


def _name_terms(e: TaskEvidence) -> list[str]:
    cached = _cache_for(e.graph.cache_key)
    if not cached:
        query = """
            SELECT DISTINCT substr(term, 2) FROM postings
            WHERE segment IN (SELECT id FROM segments) AND term > ?1 || 'a' AND term < ?1 || '{'
        """
        cached += sorted(term for (term,) in e.graph.connection.execute(query, (NAME_TERM_PREFIX,)))
    return cached


@lru_cache(maxsize=1)
def _cache_for(_index: object) -> list[str]:
    return []


def _definitions(e: TaskEvidence, term: str) -> list[Symbol]:
    """Return the product's symbols that have a term in their names, shortest name first."""
    documents = e.documents
    ids = documents.read_postings(e.graph, [term], NAME_TERM_PREFIX).document_ids
    ids = ids[documents.is_core_code[ids] & e.has_role(FileRole.CODE, FileRole.SETTINGS)[ids]]
    ids = ids[~documents.has_kind(SymbolKind.FILE)[ids]]
    sizes = documents.name_term_count[ids]
    ids = ids if len(ids) <= _MAX_DEFINITIONS_READ else ids[sizes == sizes.min()]
    return sorted(e.graph.symbols(documents.keys[ids].tolist()), key=lambda symbol: (len(symbol.name), symbol.id))


def _spelling_in(symbol: Symbol, term: str) -> str:
    parts = (part for word in WORD.findall(symbol.name) for part in split_identifier(word))
    return next((part for part in parts if stem(part) == term), symbol.name)


def _names(symbols: list[Symbol]) -> list[str]:
    return list({symbol.name.lower(): symbol.name for symbol in symbols}.values())[:_MAX_NAMES]
