"""A record or a draft in a line, with its words quoted below."""

import re

from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.record import Record
from synapses.knowledge.adrs.status import DRAFT, SUPERSEDED
from synapses.output.user_text import quotation, some
from synapses.state.records import AdrDraft
from synapses_graph.text import one_line

_MAX_STATUS_CHARS = 60
_DRAFT_CHARS = 400


def record_line(log: Log, record: Record, why: str = "", decision_chars: int = 0) -> str:
    status = one_line(log.status(record) or "no status", _MAX_STATUS_CHARS)
    if newer := [other.id for other in log.newer(record)]:
        status += f" by {some(newer)}" if log.status(record) == SUPERSEDED else f"; {some(newer)} would supersede it"
    text = f"{record.path} ({status}){why and ': '}{why}{quotation(record.title, 200)}"
    return text + (quotation(gist(record), decision_chars) if decision_chars else "")


def gist(record: Record) -> str:
    """Its decision, or else how it begins."""
    opening = record.document.prose[record.title_heading.end if record.title_heading else 0 :]
    return record.section("decision") or " ".join(
        line for line in opening if not re.match(r"#|\W*(?:Status|Date)", line)
    )


def draft_line(draft: AdrDraft, why: str = "") -> str:
    state = DRAFT if draft.state == "waiting" else draft.state
    return (
        f"{draft.id} ({state}){why and ': '}{why}{quotation(draft.title, 200)}{quotation(draft.decision, _DRAFT_CHARS)}"
    )
