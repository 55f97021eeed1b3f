"""Find the ADRs that are relevant to a packet, by their linked files, the code that they mention, or their words."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from posixpath import dirname
from typing import NamedTuple

from synapses.knowledge.adrs.drafts import adr_draft_json, describe_draft
from synapses.knowledge.adrs.log import AdrLog
from synapses.knowledge.adrs.record import AdrRecord
from synapses.knowledge.adrs.status import DEPRECATED, REJECTED, SUPERSEDED
from synapses.knowledge.mentions import CodeMentions
from synapses.knowledge.packet_subjects import PacketSubjects, WeightedNote
from synapses.knowledge.patterns import CodeSelection
from synapses.knowledge.words import TopicWords, cached_words
from synapses.state.records import AdrDraft
from synapses_graph.model import Symbol
from synapses_graph.search.title_similarity import TitleSymbolMatcher
from synapses_graph.text import one_line

_MAX_DECISION_CHARS = 400
_MAX_MATCHED_CHARS = 6_000
# ADR tools write a first record about using ADRs, which concerns no code.
_TITLE_ABOUT_ADRS = re.compile(r"(?i)\badrs\b|\barchitectur\w+ decisions\b|\bdecision records\b")
# These weights are relative to a match by a linked file, which has 1.
_MENTION_WEIGHT, _WORD_MATCH_WEIGHT, _REJECTED_WEIGHT = 0.9, 0.6, 0.6


class _AdrText(NamedTuple):
    title: str
    linked_files: Sequence[str]
    reasoning: str  # An ADR's reasoning is its decision and its context.
    prose: str
    folder: str = ""


class _AdrRelevance(NamedTuple):
    weight: float
    why: str
    symbols: list[Symbol]


def match_adrs(subjects: PacketSubjects, log: AdrLog, drafts: Sequence[AdrDraft]) -> Iterator[WeightedNote]:
    matcher, weights = _AdrMatcher(subjects), subjects.weights
    reasons = {record: reason for record in log.records if (reason := matcher.find_reason(_adr_text_to_match(record)))}
    for record in log.records if reasons else ():
        status = log.status(record)
        # An ADR is also relevant to the code that the ADRs which it supersedes were about.
        old = next((old for old in log.all_predecessors(record) if old in reasons), None)
        inherited = reasons[old]._replace(why=f"supersedes {old.id}") if old else None
        weight = weights.inactive_adr if status in (SUPERSEDED, DEPRECATED) else weights.adr
        if weight and (reason := reasons.get(record) or inherited):
            data = log.to_json(record) | {"decision": one_line(record.summary(), _MAX_DECISION_CHARS)}
            weight *= reason.weight * (_REJECTED_WEIGHT if status == REJECTED else 1)
            text = log.describe_adr(record, reason.why, _MAX_DECISION_CHARS)
            yield subjects.make_note("adrs", text, data | {"why": reason.why}, weight, reason.symbols)
    for draft in drafts:
        text = f"{draft.context}\n{draft.decision}"
        if reason := matcher.find_reason(_AdrText(draft.title, draft.linked_files, text, text)):
            data, weight = adr_draft_json(draft) | {"why": reason.why}, weights.inactive_adr * reason.weight
            yield subjects.make_note("adrs", describe_draft(draft, reason.why), data, weight, reason.symbols)


@lru_cache(maxsize=2_000)
def _adr_text_to_match(record: AdrRecord) -> _AdrText:
    reasoning = f"{record.section_text('decision')}\n{record.section_text('context')}".strip() or record.summary()
    prose = "\n".join(record.document.prose)
    return _AdrText(record.title, record.linked_files, reasoning[:_MAX_MATCHED_CHARS], prose, dirname(record.path))


class _AdrMatcher:
    def __init__(self, subjects: PacketSubjects) -> None:
        self._subjects = subjects
        self._title_similarity = TitleSymbolMatcher(subjects.graph, subjects.leading)

    def find_reason(self, adr: _AdrText) -> _AdrRelevance | None:
        return self._by_linked_files(adr) or self._by_mentions(adr) or self._by_words(adr)

    def _by_linked_files(self, adr: _AdrText) -> _AdrRelevance | None:
        subjects, code = self._subjects, CodeSelection(self._subjects.graph, adr.linked_files)
        main = subjects.main_scores
        symbols = [s for s in subjects.scores if (s in main and code.has(s)) or s.key in code.symbols]
        return _AdrRelevance(1.0, f"linked to {symbols[0].path}", symbols) if symbols else None

    def _by_mentions(self, adr: _AdrText) -> _AdrRelevance | None:
        subjects, mentions = self._subjects, CodeMentions(self._subjects.graph, adr.prose, adr.folder)
        owners = ((symbol, owner) for symbol in subjects.main_scores for owner in subjects.with_enclosing(symbol))
        names = {symbol: name for symbol, owner in owners if (name := mentions.find_symbol_mention(owner))}
        for file, symbols in subjects.main_by_file.items():
            names |= dict.fromkeys(symbols, name) if (name := mentions.mention_of_file(file)) else {}
        if not names:
            return None
        best = max(names, key=subjects.main_scores.__getitem__)
        return _AdrRelevance(_MENTION_WEIGHT, f"names {one_line(names[best])}", list(names))

    def _by_words(self, adr: _AdrText) -> _AdrRelevance | None:
        if _TITLE_ABOUT_ADRS.search(adr.title):
            return None
        subjects, title, reasoning = self._subjects, cached_words(adr.title), cached_words(adr.reasoning)
        symbols = self._title_similarity.symbols_about(list(title.terms.values()))
        if symbols := symbols or [s for s in subjects.leading if self._has_name_phrase(s, title, reasoning)]:
            return _AdrRelevance(_WORD_MATCH_WEIGHT, f"its words match {symbols[0].qualified_name}", symbols)
        matches_task = subjects.text_matches_task(title, reasoning)
        return _AdrRelevance(_WORD_MATCH_WEIGHT, "its words match the task", []) if matches_task else None

    def _has_name_phrase(self, symbol: Symbol, title: TopicWords, reasoning: TopicWords) -> bool:
        """Look for two adjacent words of the symbol's name. That can be chance, so the title or task must agree too."""
        shared = reasoning.shared_with(self._subjects.name_words[symbol])
        pairs = ((a, b) for (a, _), (b, _) in pairwise(reasoning.term_sequence if len(shared) > 1 else ()))
        phrases = {frozenset(pair) for pair in pairs if shared.issuperset(pair) and pair[0] != pair[1]}
        if not phrases:
            return False
        in_task = reasoning.shared_with(self._subjects.task_words)
        source = "\n".join(self._subjects.graph.lines(symbol.file_id)[symbol.doc_start_line - 1 : symbol.end_line])
        has_the_title = 2 * len(title.shared_with(TopicWords(source[:_MAX_MATCHED_CHARS]))) >= max(len(title.terms), 1)
        return has_the_title or any(phrase <= in_task for phrase in phrases)
