"""Find the places that hold a text which a task repeats, and the places that show it by its key."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from synapses_graph.index.fulltext.words import STOP_WORDS, tokenize
from synapses_graph.model import CALLABLE_KINDS, Symbol, SymbolKind
from synapses_graph.search.documents import Bm25Field, BoolArray, IntArray, Scores
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import CATALOGUE_ROLES, FileRole, role_of
from synapses_graph.search.phrases.alignment import Alignment, alignments
from synapses_graph.search.phrases.catalogue_keys import key_at, users_of_key
from synapses_graph.search.phrases.passages import Passage, passages_of
from synapses_graph.search.resources import renderers_of

# A shorter text, such as "Add user", counts only where it is quoted or has its capital inside a sentence.
_MIN_UNQUOTED_WORDS, _MIN_TELLING_WORDS = 4, 2
_MIN_WORDS_OF_PART = 7  # So many words in a row are no coincidence, even if both sides go on differently.
_WEAK, _RENDERER_STRENGTH = 0.4, 0.7
_STRENGTH_WEIGHT = 3.0  # This is in log-odds, and is judged, not fitted.
_MAX_TERMS_SKIPPED = 3  # The value in a hole interrupts a run of terms.
_MIN_SHARE_OF_BEST_RUN = 0.35
_CANDIDATES_PER_LINE, _CANDIDATES_PER_QUOTATION = 6, 24
_FEW_PLACES, _MAX_PLACES_PER_TEXT = 3, 12
_HAS_TEXT = "has a text of the task"
_MAX_DOCUMENT_CHARS = 200_000
_COMMENT = re.compile(r"\s*(?:#(?!\{)|//|/?\*|--|<!--|\{#|\{\{--|<%#)|[^\"'`]*\s(?:#|//) ")


class TextPlace(NamedTuple):
    symbol: Symbol
    lines: list[int]
    why: str
    strength: float  # It is 1 for one of the few places of a text that the task surely means.
    is_sure: bool = False
    is_catalogue: bool = False


class _Match(NamedTuple):
    symbol: Symbol
    lines: list[int]
    column: int
    alignment: Alignment
    strength: float


def find_text_places(e: TaskEvidence) -> tuple[list[TextPlace], set[str]]:
    """Return the places of each text, surest first and catalogues last, and the task's words that those explain."""
    passages = passages_of(e.task.text)
    terms = {term for passage in passages for term in passage.terms}
    is_read = terms <= e.task.terms.keys()
    field = e.body_field if is_read else Bm25Field(e.documents.read_postings(e.graph, terms), e.documents.body_stats)
    places: dict[tuple[int, int], TextPlace] = {}
    explained: set[str] = set()
    for passage in passages:
        symbols = e.graph.symbols(e.documents.keys[_candidates(e, field, passage)].tolist())
        for group in _best_by_text([match for symbol in symbols for match in _matches(e, passage, symbol)]):
            if group[0].strength == 1:
                found = group[0].alignment
                explained.update(passage.words[found.first : found.last + 1])
            for place in _places_of_text(e, group):
                known = places.get(key := (place.symbol.key, place.lines[0]))
                places[key] = known if known and known.strength >= place.strength else place
    return sorted(places.values(), key=lambda p: (p.is_catalogue, -p.strength, p.symbol.id, p.lines)), explained


def lift_texts(scores: Scores, strengths: Scores, candidates: BoolArray) -> None:
    """Raise the places of the task's texts, in place. The surest come first, but only just, so no other hit is lost."""
    ids = np.flatnonzero(candidates & (strengths > 0))
    best, own, strength = scores[candidates].max(), scores[ids], strengths[ids]
    raised = np.maximum(own + _STRENGTH_WEIGHT * strength, best - 2 * _STRENGTH_WEIGHT * (1 - strength))
    just_below = best - 0.01 * (best - own)
    scores[ids] = np.where(strength == 1, best + 0.5 / (1 + best - own), np.minimum(raised, just_below))


def _candidates(e: TaskEvidence, field: Bm25Field, passage: Passage) -> IntArray:
    """Return the documents that have the rarest run of the passage's terms, as the postings have no positions."""
    terms = [term for term in passage.terms if term in field.idf]
    run, best, last = e.zero_scores(), e.zero_scores(), np.zeros(e.documents.count, np.int64)
    for position, term in enumerate(terms):
        ids = field.documents_with(term)
        skipped = position - 1 - last[ids]
        run[ids] = values = run[ids] * (skipped <= _MAX_TERMS_SKIPPED) / (1 + skipped.clip(0)) + field.idf[term]
        best[ids], last[ids] = np.maximum(best[ids], values), position
    ids = np.flatnonzero(best)
    ids = ids[~e.documents.is_test[ids] & ~e.has_role(FileRole.PROSE)[ids]]
    ids = ids[best[ids] >= _MIN_SHARE_OF_BEST_RUN * best[ids].max(initial=0.0)]
    best[ids] += 0.01 / (1 + e.documents.body_term_count[ids])  # A short document has the words less by chance.
    count = _CANDIDATES_PER_QUOTATION if passage.may_be_a_text else _CANDIDATES_PER_LINE
    is_candidate = np.zeros(e.documents.count, np.bool_)
    is_candidate[ids] = True
    # Each language's catalogue has the words of the keys, and together they would crowd out the code.
    base, other = (e.has_role(role) for role in CATALOGUE_ROLES)
    groups = ((~base & ~other, count), (base, count), (other, _CANDIDATES_PER_LINE))
    return np.concatenate([ids[:0], *(e.top_documents(best, n, is_candidate & g) for g, n in groups if g[ids].any())])


def _matches(e: TaskEvidence, passage: Passage, symbol: Symbol) -> Iterator[_Match]:
    lines = e.graph.lines(symbol.file_id)
    source = "\n".join(lines[symbol.start_line - 1 : symbol.end_line])[:_MAX_DOCUMENT_CHARS].lower()
    if not _shares_neighbouring_words(passage, source):
        return
    role = role_of(symbol.path)
    for found in alignments(passage, source):
        if strength := _strength(passage, found, role):
            first = symbol.start_line + source.count("\n", 0, found.start)
            numbers = list(range(first, first + source.count("\n", found.start, found.end) + 1))
            holder = e.graph.symbols_at(symbol.file_id, [first])[0]
            is_doc = holder.kind is not SymbolKind.SECTION and holder.header_end < first < holder.body_line
            before = source[source.rfind("\n", 0, found.start) + 1 : found.start]
            if not is_doc and not _COMMENT.match(before):
                yield _Match(e.document_symbol(holder), numbers, len(before), found, strength)


def _shares_neighbouring_words(passage: Passage, source: str) -> bool:
    """This test is many times quicker than the alignment, and few candidates pass it."""
    if len(passage.words) < _MIN_UNQUOTED_WORDS or not passage.text.isascii():
        return True
    text = b" ".join(tokenize(source)).decode()
    return any(f"{first} {second}" in text for first, second in pairwise(passage.words))


def _strength(passage: Passage, found: Alignment, role: FileRole) -> float:
    """Judge from 0 to 1 how sure it is that the task means this text."""
    is_on_screen = role is FileRole.TEMPLATE or role in CATALOGUE_ROLES
    is_all = passage.may_be_a_text and found.first == 0 and found.last == len(passage.words) - 1
    words = [word[0] for word in passage.written[found.first : found.last + 1]]
    if found.length < 2:
        return _WEAK if is_all and found.is_whole and is_on_screen and not words[0].islower() else 0.0
    if is_all and (found.is_whole or found.length >= _MIN_UNQUOTED_WORDS - 1):
        return 1.0
    if not is_all and sum(word.lower() not in STOP_WORDS for word in words) < _MIN_TELLING_WORDS:
        return 0.0
    if found.length >= (_MIN_UNQUOTED_WORDS - found.has_hole if found.is_whole else _MIN_WORDS_OF_PART):
        return 1.0
    if found.is_whole and passage.is_quoted and found.length == _MIN_UNQUOTED_WORDS - 1:
        return 1.0
    before = passage.text[: passage.written[found.first].start()].rstrip()
    is_label = words[0].istitle() and bool(before) and before[-1] not in ".!?-*"
    return _WEAK if is_all or (found.is_whole and is_label) else 0.0


def _best_by_text(matches: list[_Match]) -> list[list[_Match]]:
    """Group the matches by the words that they explain. A line may have several texts, as a wrapped error does."""
    groups: list[list[_Match]] = []

    def quality(match: _Match) -> tuple[float, float, bool]:
        return match.strength, match.alignment.length, match.alignment.is_whole

    for match in sorted(matches, key=quality, reverse=True):
        own = match.alignment
        rival = next((g for g in groups if g[0].alignment.first <= own.last and own.first <= g[0].alignment.last), None)
        if rival is None:
            groups.append([match])
        elif quality(rival[0]) == quality(match):
            rival.append(match)
    return groups


def _places_of_text(e: TaskEvidence, matches: list[_Match]) -> list[TextPlace]:
    matches = sorted(matches, key=lambda m: (role_of(m.symbol.path), m.symbol.id, m.lines))
    strength, keys = matches[0].strength, set[str]()
    places, entries = [], []
    for symbol, lines, column, _, _ in matches[:_MAX_PLACES_PER_TEXT]:
        if role_of(symbol.path) not in CATALOGUE_ROLES:
            places.append((symbol, lines, _HAS_TEXT))
        elif (key := key_at(e.graph, symbol, lines[0], column)) and key.name not in keys:
            keys.add(key.name)
            places += [(user, [line], why) for user, line, why in users_of_key(e, key)]
            if key.setting is None or key.setting.path != symbol.path:
                entries.append((symbol, lines, _HAS_TEXT))
            if key.setting:
                entries.append((key.setting, [key.setting.name_line], _HAS_TEXT))
    # A text that stands in many places says little about any of them.
    share = max(len({symbol.key for symbol, _, _ in places}) / _FEW_PLACES, 1) ** -0.5
    found = [TextPlace(*place, strength * share, strength == 1) for place in places[:_MAX_PLACES_PER_TEXT]]
    found += [TextPlace(*entry, strength * share, strength == 1, is_catalogue=True) for entry in entries]
    templates = [symbol for symbol, _, _ in places if role_of(symbol.path) is FileRole.TEMPLATE]
    renderers = [user for part in templates for user in renderers_of(e.graph, part) if user[0].kind in CALLABLE_KINDS]
    if strength * share == 1 and len(renderers) <= _FEW_PLACES:
        found += [TextPlace(e.document_symbol(user), [line], why, _RENDERER_STRENGTH) for user, line, why in renderers]
    return found
