"""Find the texts in the index that a passage of a task repeats."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from synapses_graph.index.fulltext.words import STOP_WORDS
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.documents import Bm25Field, IntArray
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import CATALOGUE_ROLES, FileRole, role_of
from synapses_graph.search.phrases.alignment import Alignment, alignments
from synapses_graph.search.phrases.passages import Passage

# A shorter text, such as "Add user", counts only where it is quoted or has its capital inside a sentence.
_MIN_UNQUOTED_WORDS, _MIN_TELLING_WORDS = 4, 2
# So many words in a row are no coincidence, even if both sides go on differently.
_MIN_WORDS_OF_PART, _MIN_TELLING_WORDS_OF_PART = 7, 4
_WEAK = 0.4
_MAX_TERMS_SKIPPED = 3  # The value in a hole interrupts a run of terms.
_MIN_SHARE_OF_BEST_RUN = 0.35
_CANDIDATES_PER_LINE, _CANDIDATES_PER_FAULT, _CANDIDATES_PER_QUOTATION = 4, 16, 24
_MAX_WINDOWS = 40
_MAX_DOCUMENT_CHARS = 200_000
_COMMENT = re.compile(r"\s*(?:#(?!\{)|//|/?\*|--|<!--|\{#|\{\{--|<%#)|[^\"'`]*\s(?:#|//) ")


class Match(NamedTuple):
    symbol: Symbol
    lines: list[int]
    column: int
    alignment: Alignment
    strength: float


def matches_by_text(e: TaskEvidence, field: Bm25Field, passage: Passage) -> list[list[Match]]:
    symbols = e.graph.symbols(e.documents.keys[_candidates(e, field, passage)].tolist())
    return _best_by_text([match for symbol in symbols for match in _matches(e, passage, symbol)])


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
    count = _CANDIDATES_PER_FAULT if passage.reports_a_fault else _CANDIDATES_PER_LINE
    count = _CANDIDATES_PER_QUOTATION if passage.may_be_a_text else count
    is_candidate = np.zeros(e.documents.count, np.bool_)
    is_candidate[ids] = True
    # Each language's catalogue has the words of the keys, and together they would crowd out the code.
    base, other = (e.has_role(role) for role in CATALOGUE_ROLES)
    groups = ((~base & ~other, count), (base, count), (other, _CANDIDATES_PER_LINE))
    return np.concatenate([ids[:0], *(e.top_documents(best, n, is_candidate & g) for g, n in groups if g[ids].any())])


def _matches(e: TaskEvidence, passage: Passage, symbol: Symbol) -> Iterator[Match]:
    lines = e.graph.lines(symbol.file_id)
    source = "\n".join(lines[symbol.start_line - 1 : symbol.end_line])[:_MAX_DOCUMENT_CHARS].lower()
    for start, end in _windows(passage, source):
        role = role_of(symbol.path)
        for found in alignments(passage, source[start:end]):
            offset = start + found.start
            before = source[source.rfind("\n", 0, offset) + 1 : offset]
            if (strength := strength_of(passage, found, role)) and not _COMMENT.match(before):
                first = symbol.start_line + source.count("\n", 0, offset)
                numbers = list(range(first, first + source.count("\n", offset, start + found.end) + 1))
                holder = e.graph.symbols_at(symbol.file_id, [first])[0]
                if holder.kind is SymbolKind.SECTION or not holder.header_end < first < holder.body_line:
                    yield Match(e.document_symbol(holder), numbers, len(before), found, strength)


def _windows(passage: Passage, source: str) -> list[tuple[int, int]]:
    """Return the stretches of whole lines that have an anchor, each with the lines above and below."""
    spans: set[tuple[int, int]] = set()
    for anchor in passage.anchors:
        offset = source.find(anchor)
        while offset >= 0 and len(spans) < _MAX_WINDOWS:
            start, end = source.rfind("\n", 0, offset) + 1, _line_end(source, offset)
            if not _COMMENT.match(source[start:offset]):
                spans.add((source.rfind("\n", 0, max(start - 1, 0)) + 1, _line_end(source, end + 1)))
            offset = source.find(anchor, end)
    windows: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        joins = bool(windows) and start <= windows[-1][1] + 1
        windows.append((windows.pop()[0] if joins else start, end))
    return windows


def _line_end(source: str, offset: int) -> int:
    return end if (end := source.find("\n", offset)) >= 0 else len(source)


def strength_of(passage: Passage, found: Alignment, role: FileRole) -> float:
    """Judge from 0 to 1 how sure it is that the task means this text."""
    is_on_screen = role is FileRole.TEMPLATE or role in CATALOGUE_ROLES
    is_all = passage.may_be_a_text and found.first == 0 and found.last == len(passage.words) - 1
    words = [word[0] for word in passage.written[found.first : found.last + 1]]
    if found.length < 2:
        return _WEAK if is_all and found.is_whole and is_on_screen and not words[0].islower() else 0.0
    if is_all and (found.is_whole or found.length >= _MIN_UNQUOTED_WORDS - 1):
        return 1.0
    telling = sum(word.lower() not in STOP_WORDS for word in words)
    if not is_all and telling < _MIN_TELLING_WORDS:
        return 0.0
    if found.is_whole and found.length >= _MIN_UNQUOTED_WORDS - (found.has_hole or passage.is_quoted):
        return 1.0
    if found.length >= _MIN_WORDS_OF_PART:
        return 1.0 if telling >= _MIN_TELLING_WORDS_OF_PART else _WEAK
    before = passage.text[: passage.written[found.first].start()].rstrip()
    is_label = words[0].istitle() and bool(before) and before[-1] not in ".!?-*"
    return _WEAK if is_all or (found.is_whole and is_label) else 0.0


def _best_by_text(matches: list[Match]) -> list[list[Match]]:
    """Group the matches by the words that they explain. A line may have several texts, as a wrapped error does."""
    groups: list[list[Match]] = []

    def quality(match: Match) -> tuple[float, float, bool]:
        return match.strength, match.alignment.length, match.alignment.is_whole

    for match in sorted(matches, key=quality, reverse=True):
        own = match.alignment
        rival = next((g for g in groups if g[0].alignment.first <= own.last and own.first <= g[0].alignment.last), None)
        if rival is None:
            groups.append([match])
        elif quality(rival[0]) == quality(match):
            rival.append(match)
    return groups
