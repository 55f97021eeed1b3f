"""The public `project.adrs` API, which lists, writes, accepts and dismisses ADRs and their drafts."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from synapses.knowledge.adrs import drafts
from synapses.knowledge.adrs.log import AdrLog
from synapses.knowledge.adrs.record import AdrRecord
from synapses.knowledge.adrs.status import ACCEPTED, DRAFT
from synapses.knowledge.adrs.suggestions import find_cached_suggestion
from synapses.knowledge.adrs.upsert import AdrFields, AdrUpsert, adr_to_update
from synapses.output.lists import list_reply, make_reply
from synapses.output.user_text import MAX_NAME_CHARS, quotation, validate_names, validate_text
from synapses.services import Paths, Services
from synapses.state.records import AdrDraft, now
from synapses.state.store import StateStore
from synapses_graph.context.reply import Reply, count_noun, split_list
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.hints import Hint
from synapses_graph.languages import is_code
from synapses_graph.search.lookup import relative_path
from synapses_graph.sources.redaction import mask_secrets
from synapses_graph.text import one_line

_MAX_STATUS_CHARS = 400


class Adrs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._root = services.root

    def list(self, *, status: str | None = None, budget: int | None = None) -> Reply:
        """List the ADRs, then the waiting drafts. If `status` is given, list only those that have it."""
        log = self._read_log()
        items = [(f"- {log.describe_adr(record)}", log.to_json(record)) for record in log.records]
        warnings = log.warnings() + [text for record in log.records for text in self._missing_path_warnings(record)]
        try:
            waiting = sorted(self._services.store().all(AdrDraft, state="waiting"), key=lambda draft: draft.saved_at)
        except SynapsesError as error:
            waiting, warnings = [], [f"the drafts are left out: {error}", *warnings]
        items += [(f"- {drafts.describe_draft(draft)}", drafts.adr_draft_json(draft)) for draft in waiting]
        items = [item for item in items if not status or str(item[1]["status"]).lower() == status.lower()]
        head = f"{count_noun(len(items), 'ADR')}. New ones go in {one_line(log.main_folder)}."
        return list_reply(head, "adrs", items, budget, {"folder": log.main_folder}, warnings)

    def upsert(
        self,
        title: str | None = None,
        *,
        id: str | None = None,
        status: str | None = None,
        context: str | None = None,
        decision: str | None = None,
        consequences: str | None = None,
        linked_files: Paths | None = None,
        supersedes: Paths | None = None,
        agent: str = "",
    ) -> Reply:
        """Create an ADR, or update the given fields of the one with this id or title. A `draft` gets no file yet."""
        fields = self._validate(AdrFields(id, title, status, context, decision, consequences), linked_files, supersedes)
        store = self._services.store()
        with store.editing_files():
            log = self._read_log(to_edit=True)
            draft = self._draft_to_update(store, log, fields)
            is_open = draft is not None and (draft.state == "waiting" or draft.id == fields.id)
            wants_draft = fields.status.lower() == DRAFT if fields.status else is_open
            if wants_draft and (draft or not adr_to_update(log, fields)):
                agent = validate_text("agent", agent, MAX_NAME_CHARS)
                return _adr_draft_saved_reply(drafts.save_draft(store, fields, agent, draft))
            if draft and is_open:
                return self._accept_draft(store, log, draft, fields, agent)
            return self._write_adr(log, fields)

    def accept(
        self,
        id: str | None = None,
        *,
        title: str | None = None,
        status: str | None = None,
        context: str | None = None,
        decision: str | None = None,
        consequences: str | None = None,
        linked_files: Paths | None = None,
        supersedes: Paths | None = None,
        agent: str = "",
    ) -> Reply:
        """Turn a draft into an ADR file, with any changes that are given, or accept a proposed ADR."""
        raw = AdrFields(id, title, status or ACCEPTED, context, decision, consequences)
        fields, store = self._validate(raw, linked_files, supersedes), self._services.store()
        with store.editing_files():
            log, name = self._read_log(to_edit=True), fields.id or fields.title or ""
            if not log.find_by_name(name) and (draft := self._find_draft(store, fields)):
                return self._accept_draft(store, log, draft, fields, agent)
            return self._write_adr(log, replace(fields, id=log.find_one(name).path))

    def dismiss(self, id: str, *, agent: str = "") -> Reply:
        """Dismiss a draft by its id or title, so that it is not proposed again."""
        store = self._services.store()
        with store.editing_files():
            draft = self._find_draft(store, self._validate(AdrFields(id), None, None))
            if draft is None:
                path = self._read_log().find_one(id).path
                raise SynapsesError(f"{path} is a record and not a draft: give it the status `rejected` instead")
            draft = _close_adr_draft(store, draft, "dismissed", agent)
        return make_reply(f"Dismissed {drafts.describe_draft(draft)}", drafts.adr_draft_json(draft))

    def _find_draft(self, store: StateStore, fields: AdrFields) -> AdrDraft | None:
        """Return the stored draft that the fields name, or else the model's cached suggestion."""
        name = fields.id or fields.title or ""
        draft = drafts.find_draft(store.all(AdrDraft), fields) or find_cached_suggestion(self._root, name)
        if draft is None and name.startswith(drafts.DRAFT_ID_PREFIX) and not self._read_log().find_by_name(name):
            raise SynapsesError(f"no draft has the id {quoted(name)}; if a packet suggested it, ask for that again")
        return draft

    def _draft_to_update(self, store: StateStore, log: AdrLog, fields: AdrFields) -> AdrDraft | None:
        """Return the draft that an upsert refers to. A title alone never picks a suggestion, which may be unseen."""
        if log.find_by_name(fields.id or fields.title or ""):
            return None
        if (fields.id or "").startswith(drafts.DRAFT_ID_PREFIX):
            return self._find_draft(store, fields)
        with suppress(SynapsesError):  # A record can be written without the database.
            return drafts.find_draft(store.all(AdrDraft), fields)
        return None

    def _accept_draft(self, store: StateStore, log: AdrLog, draft: AdrDraft, fields: AdrFields, agent: str) -> Reply:
        """Write the ADR file before closing the draft, so that an error in between loses nothing."""
        _require_waiting_adr_draft(draft)
        changed = drafts.to_adr_fields(drafts.with_adr_fields(draft, fields), fields.status)
        answer = self._write_adr(log, self._validate(changed, changed.linked_files, changed.supersedes))
        _close_adr_draft(store, draft, "accepted", agent)
        return answer

    def _write_adr(self, log: AdrLog, fields: AdrFields) -> Reply:
        outcome = AdrUpsert(log, self._services.settings().adr.format).run(fields)
        log = self._read_log()
        record = log.find_one(outcome.path)
        replaced = {field: mask_secrets(record.path, old) for field, old in outcome.replaced_text.items()}
        verb = "Created" if outcome.is_new else "Updated" if outcome.changed_paths else "Unchanged:"
        text = f"{verb} {log.describe_adr(record)}"
        text += "".join(f"\nAlso updated {path}." for path in outcome.changed_paths if path != record.path)
        text += "".join(f"\nReplaced in {field}:{quotation(old, 500)}" for field, old in replaced.items())
        data = log.to_json(record) | {"created": outcome.is_new, "changed": outcome.changed_paths, "replaced": replaced}
        return make_reply(text, data, [*log.warnings(), *self._missing_path_warnings(record)])

    def _read_log(self, *, to_edit: bool = False) -> AdrLog:
        return AdrLog(self._root, self._services.settings().adr.folder, to_edit=to_edit)

    def _missing_path_warnings(self, record: AdrRecord) -> Sequence[str]:
        paths = [link.partition("::")[0] for link in record.linked_files if not re.search(r"[*?\0]|^/|\.\.", link)]
        missing = [path for path in paths if ("/" in path or is_code(path)) and not os.path.exists(self._root / path)]
        return [f"{record.path} is linked to {quoted(path)}, which does not exist" for path in missing]

    def _validate(self, fields: AdrFields, linked_files: Paths | None, supersedes: Paths | None) -> AdrFields:
        def line(argument: str, text: str | None, limit: int) -> str | None:
            return validate_text(argument, one_line(validate_text(argument, text or ""), limit + 1), limit) or None

        # Markdown drops the hashes that close a heading.
        title = re.sub(r"(?:^|\s)[#\s]+$", "", line("title", fields.title, MAX_NAME_CHARS) or "")
        if not title and not (fields.id or "").strip():
            raise SynapsesError("an ADR needs a `title`, or the `id` of one that exists")
        texts = {name: getattr(fields, name) for name in ("context", "decision", "consequences")}
        links = validate_names("linked_files", split_list(linked_files or ()))
        return AdrFields(
            id=line("id", fields.id, 1000),
            title=title.replace("<!--", "&lt;!--") or None,
            status=(line("status", fields.status, _MAX_STATUS_CHARS) or "").lstrip("#`~<") or None,
            linked_files=None if linked_files is None else tuple(map(self._normalize_link, links)),
            supersedes=validate_names("supersedes", split_list(supersedes or ())) or None,
            **{name: validate_text(name, text) for name, text in texts.items() if text is not None},
        )

    def _normalize_link(self, link: str) -> str:
        if not link.isprintable() or "`" in link:
            raise SynapsesError(f"`linked_files`: {quoted(link)} is not a path, a pattern or a symbol's id")
        path, separator, name = link.partition("::")
        return (relative_path(self._root, path) or "**") + separator + name


def _adr_draft_saved_reply(draft: AdrDraft) -> Reply:
    text = f"Saved {drafts.describe_draft(draft)}\nIt becomes a file when it is accepted."
    if draft.state != "waiting":
        text = f"Not saved, as it was {draft.state} before: {drafts.describe_draft(draft)}"
    return make_reply(text, drafts.adr_draft_json(draft) | {"saved": draft.state == "waiting"})


def _require_waiting_adr_draft(draft: AdrDraft) -> None:
    if draft.state != "waiting":
        upsert = Hint("the action `upsert_adr`", "`synapses rules upsert-adr`")
        raise SynapsesError(f"{draft.id} was {draft.state} already; {upsert} with a title writes a record anyway")


def _close_adr_draft(
    store: StateStore, draft: AdrDraft, outcome: Literal["accepted", "dismissed"], agent: str
) -> AdrDraft:
    if draft.state != outcome:
        _require_waiting_adr_draft(draft)
        draft = replace(draft, state=outcome, agent=validate_text("agent", agent, MAX_NAME_CHARS), saved_at=now())
        with store.writing() as state:
            state.put(draft)
    return draft
