"""Drafts, which wait in the state database and are never files."""

import hashlib
import re
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from synapses.knowledge.adrs.record import same_title
from synapses.knowledge.adrs.status import DRAFT
from synapses.knowledge.adrs.upsert import Fields
from synapses.state.records import AdrDraft, now
from synapses.state.store import Store
from synapses_graph.index.fulltext.words import stem
from synapses_graph.model import Json

PREFIX = "draft-"
_TEXT_FIELDS = ("title", "context", "decision", "consequences", "linked_files", "supersedes")
_FILLERS = frozenset({"a", "an", "the", "we", "our", "should", "will"})


def draft_id(title: str) -> str:
    """The same for a title in other case, punctuation or inflection, so that a dismissed draft is known again."""
    words = [stem(word) for word in re.findall(r"[\w+#]+", same_title(title)) if word not in _FILLERS]
    return PREFIX + hashlib.sha256((" ".join(words) or title).encode()).hexdigest()[:8]


def find_draft(drafts: Iterable[AdrDraft], fields: Fields) -> AdrDraft | None:
    wanted = fields.id or fields.title or ""
    return next((d for d in drafts if wanted == d.id or draft_id(wanted) in (d.id, draft_id(d.title))), None)


def changed_by(draft: AdrDraft, fields: Fields) -> AdrDraft:
    return replace(draft, **{name: value for name in _TEXT_FIELDS if (value := getattr(fields, name)) is not None})


def propose(store: Store, fields: Fields, agent: str, start: AdrDraft | None) -> AdrDraft:
    """Return the draft as it now stands. One that was accepted or dismissed does not wait again."""
    with store.writing() as state:
        title = fields.title or ""
        draft = find_draft(state.all(AdrDraft), fields) or start or AdrDraft(draft_id(title), title)
        if draft.state == "waiting":
            draft = replace(changed_by(draft, fields), agent=agent, saved_at=now())
            state.put(draft)
    return draft


def as_fields(draft: AdrDraft, status: str | None) -> Fields:
    return Fields(status=status, **{name: getattr(draft, name) or None for name in _TEXT_FIELDS})


def draft_json(draft: AdrDraft) -> Json:
    written = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(draft).items()}
    state = written.pop("state")
    return written | {"status": DRAFT if state == "waiting" else state, "path": None}
