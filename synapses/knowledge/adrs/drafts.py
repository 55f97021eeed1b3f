"""Store and find ADR drafts, which wait in the state database and are never files."""

import hashlib
import re
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from synapses.knowledge.adrs.record import normalize_title
from synapses.knowledge.adrs.status import DRAFT
from synapses.knowledge.adrs.upsert import AdrFields
from synapses.output.user_text import quotation
from synapses.state.records import AdrDraft, now
from synapses.state.store import StateStore
from synapses_graph.index.fulltext.words import stem
from synapses_graph.model import Json

DRAFT_ID_PREFIX = "draft-"
_CONTENT_FIELDS = ("title", "context", "decision", "consequences", "linked_files", "supersedes")
_TITLE_STOP_WORDS = frozenset({"a", "an", "the", "we", "our", "should", "will"})


def draft_id(title: str) -> str:
    """Derive an id that ignores the title's case, punctuation and inflection, to recognise a dismissed draft."""
    words = [stem(word) for word in re.findall(r"[\w+#]+", normalize_title(title)) if word not in _TITLE_STOP_WORDS]
    return DRAFT_ID_PREFIX + hashlib.sha256((" ".join(words) or title).encode()).hexdigest()[:8]


def find_draft(drafts: Iterable[AdrDraft], fields: AdrFields) -> AdrDraft | None:
    name = fields.id or fields.title or ""
    return next((d for d in drafts if name == d.id or draft_id(name) in (d.id, draft_id(d.title))), None)


def with_adr_fields(draft: AdrDraft, fields: AdrFields) -> AdrDraft:
    return replace(draft, **{name: value for name in _CONTENT_FIELDS if (value := getattr(fields, name)) is not None})


def save_draft(store: StateStore, fields: AdrFields, agent: str, initial: AdrDraft | None) -> AdrDraft:
    """Save a draft and return it. One that was already accepted or dismissed is returned unchanged."""
    with store.writing() as state:
        title = fields.title or ""
        draft = find_draft(state.all(AdrDraft), fields) or initial or AdrDraft(draft_id(title), title)
        if draft.state == "waiting":
            draft = replace(with_adr_fields(draft, fields), agent=agent, saved_at=now())
            state.put(draft)
    return draft


def to_adr_fields(draft: AdrDraft, status: str | None) -> AdrFields:
    return AdrFields(status=status, **{name: getattr(draft, name) or None for name in _CONTENT_FIELDS})


def describe_draft(draft: AdrDraft, why: str = "") -> str:
    head = f"{draft.id} ({DRAFT if draft.state == 'waiting' else draft.state}){f': {why}' if why else ''}"
    return head + quotation(draft.title, 200) + quotation(draft.decision, 400)


def adr_draft_json(draft: AdrDraft) -> Json:
    data = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(draft).items()}
    state = data.pop("state")
    return data | {"status": DRAFT if state == "waiting" else state, "path": None}
