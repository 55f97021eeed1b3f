"""`project.adrs`."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from synapses.knowledge.adrs import drafts
from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.record import Record
from synapses.knowledge.adrs.status import ACCEPTED, DRAFT
from synapses.knowledge.adrs.suggestions import suggested_draft
from synapses.knowledge.adrs.upsert import Fields, Upsert, existing
from synapses.knowledge.adrs.wording import draft_line, record_line
from synapses.output.lists import listing, reply
from synapses.output.user_text import MAX_NAME_CHARS, checked, checked_names, quotation
from synapses.services import Paths, Services, split_list
from synapses.state.records import AdrDraft, now
from synapses.state.store import Store
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError, quoted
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
        """List the records, then the drafts that wait. `status` keeps only those that have it."""
        log = self._log()
        items = [(f"- {record_line(log, record)}", log.to_json(record)) for record in log.records]
        warnings = log.warnings() + [problem for record in log.records for problem in self._lost_links(record)]
        try:
            waiting = sorted(self._services.store().all(AdrDraft, state="waiting"), key=lambda draft: draft.saved_at)
        except SynapsesError as error:
            waiting, warnings = [], [f"the drafts are left out: {error}", *warnings]
        items += [(f"- {draft_line(draft)}", drafts.draft_json(draft)) for draft in waiting]
        items = [item for item in items if not status or str(item[1]["status"]).lower() == status.lower()]
        head = f"{counted(len(items), 'ADR')}. New ones go in {one_line(log.folder)}."
        return listing(head, "adrs", items, budget, {"folder": log.folder}, warnings)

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
        """Write a record, or change what is given of the one with this id or title. A new `draft` is no file yet."""
        fields = self._checked(Fields(id, title, status, context, decision, consequences), linked_files, supersedes)
        store = self._services.store()
        with store.editing_files():
            log = self._log(to_edit=True)
            draft = self._draft_meant(store, log, fields)
            is_open = draft is not None and (draft.state == "waiting" or draft.id == fields.id)
            if (fields.status or (DRAFT if is_open else "")).lower() == DRAFT and (draft or not existing(log, fields)):
                return _proposed(drafts.propose(store, fields, checked("agent", agent, MAX_NAME_CHARS), draft))
            return self._accept(store, log, draft, fields, agent) if draft and is_open else self._write(log, fields)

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
        """Make a draft a record, with any changes that are given, or accept a proposed record."""
        given = Fields(id, title, status or ACCEPTED, context, decision, consequences)
        fields, store = self._checked(given, linked_files, supersedes), self._services.store()
        with store.editing_files():
            log, name = self._log(to_edit=True), fields.id or fields.title or ""
            if not log.matches(name) and (draft := self._draft(store, fields)):
                return self._accept(store, log, draft, fields, agent)
            return self._write(log, replace(fields, id=log.one(name).path))

    def dismiss(self, id: str, *, agent: str = "") -> Reply:
        """Turn down a draft, by its id or title. It is not proposed again."""
        store = self._services.store()
        with store.editing_files():
            draft = self._draft(store, self._checked(Fields(id), None, None))
            if draft is None:
                path = self._log().one(id).path
                raise SynapsesError(f"{path} is a record and not a draft: give it the status `rejected` instead")
            draft = _settle(store, draft, "dismissed", agent)
        return reply(f"Dismissed {draft_line(draft)}", drafts.draft_json(draft))

    def _draft(self, store: Store, fields: Fields) -> AdrDraft | None:
        """Return the stored draft that is named, or else the model's suggestion."""
        name = fields.id or fields.title or ""
        draft = drafts.find_draft(store.all(AdrDraft), fields) or suggested_draft(self._root, name)
        if draft is None and name.startswith(drafts.PREFIX) and not self._log().matches(name):
            raise SynapsesError(f"no draft has the id {quoted(name)}; if a packet suggested it, ask for that again")
        return draft

    def _draft_meant(self, store: Store, log: Log, fields: Fields) -> AdrDraft | None:
        """A title alone does not take up a suggestion, which the writer may never have seen."""
        if log.matches(fields.id or fields.title or ""):
            return None
        if (fields.id or "").startswith(drafts.PREFIX):
            return self._draft(store, fields)
        with suppress(SynapsesError):  # A record can be written without the database.
            return drafts.find_draft(store.all(AdrDraft), fields)
        return None

    def _accept(self, store: Store, log: Log, draft: AdrDraft, fields: Fields, agent: str) -> Reply:
        """The file comes first, so that a fault in between loses nothing."""
        _require_waiting(draft)
        changed = drafts.as_fields(drafts.changed_by(draft, fields), fields.status)
        written = self._write(log, self._checked(changed, changed.linked_files, changed.supersedes))
        _settle(store, draft, "accepted", agent)
        return written

    def _write(self, log: Log, fields: Fields) -> Reply:
        outcome = Upsert(log, self._services.settings().adr.format).run(fields)
        log = self._log()
        record = log.one(outcome.path)
        replaced = {field: mask_secrets(record.path, old) for field, old in outcome.replaced.items()}
        verb = "Created" if outcome.is_new else "Updated" if outcome.changed else "Unchanged:"
        text = f"{verb} {record_line(log, record)}"
        text += "".join(f"\nAlso updated {path}." for path in outcome.changed if path != record.path)
        text += "".join(f"\nReplaced in {field}:{quotation(old, 500)}" for field, old in replaced.items())
        data = log.to_json(record) | {
            "created": outcome.is_new,
            "changed": outcome.changed,
            "replaced": replaced,
        }
        return reply(text, data, [*log.warnings(), *self._lost_links(record)])

    def _log(self, *, to_edit: bool = False) -> Log:
        return Log(self._root, self._services.settings().adr.folder, to_edit=to_edit)

    def _lost_links(self, record: Record) -> Sequence[str]:
        paths = [link.partition("::")[0] for link in record.linked_files if not re.search(r"[*?\0]|^/|\.\.", link)]
        lost = [path for path in paths if ("/" in path or is_code(path)) and not os.path.exists(self._root / path)]
        return [f"{record.path} is linked to {quoted(path)}, which does not exist" for path in lost]

    def _checked(self, fields: Fields, linked_files: Paths | None, supersedes: Paths | None) -> Fields:
        def line(what: str, text: str | None, limit: int) -> str | None:
            return checked(what, one_line(checked(what, text or ""), limit + 1), limit) or None

        # Markdown drops the hashes that close a heading.
        title = re.sub(r"(?:^|\s)[#\s]+$", "", line("title", fields.title, MAX_NAME_CHARS) or "")
        if not title and not (fields.id or "").strip():
            raise SynapsesError("an ADR needs a `title`, or the `id` of one that exists")
        texts = {name: getattr(fields, name) for name in ("context", "decision", "consequences")}
        links = checked_names("linked_files", split_list(linked_files or ()))
        return Fields(
            id=line("id", fields.id, 1000),
            title=title.replace("<!--", "&lt;!--") or None,
            status=(line("status", fields.status, _MAX_STATUS_CHARS) or "").lstrip("#`~<") or None,
            linked_files=None if linked_files is None else tuple(map(self._linked, links)),
            supersedes=checked_names("supersedes", split_list(supersedes or ())) or None,
            **{name: text and checked(name, text) for name, text in texts.items()},
        )

    def _linked(self, written: str) -> str:
        if not written.isprintable() or "`" in written:
            raise SynapsesError(f"`linked_files`: {quoted(written)} is not a path, a pattern or a symbol's id")
        path, separator, name = written.partition("::")
        return (relative_path(self._root, path) or "**") + separator + name


def _proposed(draft: AdrDraft) -> Reply:
    text = f"Saved {draft_line(draft)}\nIt becomes a file when it is accepted."
    if draft.state != "waiting":
        text = f"Not saved, as it was {draft.state} before: {draft_line(draft)}"
    return reply(text, drafts.draft_json(draft) | {"saved": draft.state == "waiting"})


def _require_waiting(draft: AdrDraft) -> None:
    if draft.state != "waiting":
        raise SynapsesError(f"{draft.id} was {draft.state} already; `upsert_adr` with a title writes a record anyway")


def _settle(store: Store, draft: AdrDraft, outcome: Literal["accepted", "dismissed"], agent: str) -> AdrDraft:
    if draft.state != outcome:
        _require_waiting(draft)
        draft = replace(draft, state=outcome, agent=checked("agent", agent, MAX_NAME_CHARS), saved_at=now())
        with store.writing() as state:
            state.put(draft)
    return draft
