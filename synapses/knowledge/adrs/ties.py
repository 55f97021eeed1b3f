"""The records that bear on a packet: by their linked files, by the code that they name, or by their words."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from synapses.knowledge.adrs.drafts import draft_json
from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.record import Record
from synapses.knowledge.adrs.status import DEPRECATED, REJECTED, SUPERSEDED
from synapses.knowledge.adrs.wording import draft_line, gist, record_line
from synapses.knowledge.mentions import Mentions
from synapses.knowledge.packet_subjects import PacketSubjects, Tie
from synapses.knowledge.patterns import Code
from synapses.knowledge.words import Words, words_in
from synapses.state.records import AdrDraft
from synapses_graph.model import Symbol
from synapses_graph.search.affinity import Affinity
from synapses_graph.text import one_line

_DECISION_CHARS = 400
_TEXT_CHARS = 6_000
# The tools write a first record of their own, which is about no code.
_ABOUT_RECORDS = re.compile(r"(?i)\badrs\b|\barchitectur\w+ decisions\b|\bdecision records\b")
# Next to a linked file's 1.
_NAMED, _WORDED, _TURNED_DOWN = 0.9, 0.6, 0.6


class _Topic(NamedTuple):
    title: str
    linked_files: Sequence[str]
    reasoning: str  # The context and the decision.
    prose: str
    folder: str = ""


class _Reason(NamedTuple):
    worth: float
    why: str
    about: list[Symbol]


def adr_ties(scene: PacketSubjects, log: Log, drafts: Sequence[AdrDraft]) -> Iterator[Tie]:
    matching, emphasis = _Matching(scene), scene.emphasis
    reasons = {record: reason for record in log.records if (reason := matching.reason(_topic(record)))}
    for record in log.records if reasons else ():
        status = log.status(record)
        # What was decided about some code is now decided by the record that took its place.
        earlier = [reasons[old]._replace(why=f"supersedes {old.id}") for old in log.ancestors(record) if old in reasons]
        worth = emphasis.unsettled_adr if status in (SUPERSEDED, DEPRECATED) else emphasis.adr
        if worth and (reason := reasons.get(record) or next(iter(earlier), None)):
            data = log.to_json(record) | {"decision": one_line(gist(record), _DECISION_CHARS), "why": reason.why}
            worth *= reason.worth * (_TURNED_DOWN if status == REJECTED else 1)
            yield scene.tie("adrs", record_line(log, record, reason.why, _DECISION_CHARS), data, worth, reason.about)
    for draft in drafts:
        text = f"{draft.context}\n{draft.decision}"
        if reason := matching.reason(_Topic(draft.title, draft.linked_files, text, text)):
            data, worth = draft_json(draft) | {"why": reason.why}, emphasis.unsettled_adr * reason.worth
            yield scene.tie("adrs", draft_line(draft, reason.why), data, worth, reason.about)


@lru_cache(maxsize=2_000)
def _topic(record: Record) -> _Topic:
    reasoning = f"{record.section('decision')}\n{record.section('context')}".strip() or gist(record)
    prose = "\n".join(record.document.prose)
    return _Topic(record.title, record.linked_files, reasoning[:_TEXT_CHARS], prose, posixpath.dirname(record.path))


class _Matching:
    def __init__(self, scene: PacketSubjects) -> None:
        self._scene = scene
        self._affinity = Affinity(scene.graph, scene.leading)

    def reason(self, topic: _Topic) -> _Reason | None:
        return self._linked(topic) or self._named(topic) or self._worded(topic)

    def _linked(self, topic: _Topic) -> _Reason | None:
        scene, code = self._scene, Code(self._scene.graph, topic.linked_files)
        about = [s for s in scene.all if (s in scene.main and code.has(s)) or s.key in code.symbols]
        return _Reason(1.0, f"linked to {about[0].path}", about) if about else None

    def _named(self, topic: _Topic) -> _Reason | None:
        scene, mentions = self._scene, Mentions(self._scene.graph, topic.prose, topic.folder)
        names = {
            symbol: name for symbol in scene.main for s in scene.with_owners(symbol) if (name := mentions.name_for(s))
        }
        names |= {
            s: name for file, symbols in scene.files.items() if (name := mentions.place_of(file)) for s in symbols
        }
        if not names:
            return None
        return _Reason(_NAMED, f"names {one_line(names[max(names, key=scene.main.__getitem__)])}", list(names))

    def _worded(self, topic: _Topic) -> _Reason | None:
        if _ABOUT_RECORDS.search(topic.title):
            return None
        scene, title, reasoning = self._scene, words_in(topic.title), words_in(topic.reasoning)
        about = self._affinity.of(list(title.terms.values()))
        if about := about or [s for s in scene.leading if self._shares_a_phrase(s, title, reasoning)]:
            return _Reason(_WORDED, f"its words match {about[0].qualified_name}", about)
        return _Reason(_WORDED, "its words match the task", []) if scene.is_asked_about(title, reasoning) else None

    def _shares_a_phrase(self, symbol: Symbol, title: Words, reasoning: Words) -> bool:
        """Two words in a row spell its name. A long text does that by chance, so it takes one more sign."""
        shared = reasoning.found_in(self._scene.names[symbol])
        pairs = ((a, b) for (a, _), (b, _) in pairwise(reasoning.in_order if len(shared) > 1 else ()))
        phrases = {frozenset(pair) for pair in pairs if shared.issuperset(pair) and pair[0] != pair[1]}
        if not phrases:
            return False
        in_task = reasoning.found_in(self._scene.task)
        source = "\n".join(self._scene.graph.lines(symbol.file_id)[symbol.doc_line - 1 : symbol.end_line])
        has_the_title = 2 * len(title.found_in(Words(source[:_TEXT_CHARS]))) >= max(len(title.terms), 1)
        return has_the_title or any(phrase <= in_task for phrase in phrases)
