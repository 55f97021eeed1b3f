"""Create or update one ADR, and link it in both directions with the ADRs that it supersedes."""

import os
import posixpath
from itertools import count

from msgspec import Struct

from synapses.files.text_file import TextFile
from synapses.knowledge.adrs.editing import AdrEditor
from synapses.knowledge.adrs.log import AdrLog, parse_adr_number, require_single
from synapses.knowledge.adrs.record import ADR_HEADINGS, AdrRecord, normalize_title
from synapses.knowledge.adrs.relations import parse_adr_names
from synapses.knowledge.adrs.status import ACCEPTED, PROPOSED, SUPERSEDED, SUPERSEDED_BY, normalize_status
from synapses.knowledge.adrs.style import choose_style, slugify
from synapses_graph.errors import SynapsesError, quoted


class AdrFields(Struct, frozen=True):
    """The fields to write to an ADR. A field that is None is left as it is."""

    id: str | None = None
    title: str | None = None
    status: str | None = None
    context: str | None = None
    decision: str | None = None
    consequences: str | None = None
    linked_files: tuple[str, ...] | None = None
    supersedes: tuple[str, ...] | None = None


class UpsertResult(Struct, frozen=True):
    path: str
    is_new: bool
    changed_paths: list[str]
    replaced_text: dict[str, str]


def adr_to_update(log: AdrLog, fields: AdrFields) -> AdrRecord | None:
    """Return the ADR to update. Of several with one title it is the one in force, unless the fields supersede that."""
    replaced = [log.find_one(name) for name in fields.supersedes or ()]
    same_titled = log.find_by_title(fields.title) if fields.title else []
    titled = [record for record in same_titled if record not in replaced]
    is_successor = len(titled) < len(same_titled)
    titled = [record for record in titled if log.status(record) != SUPERSEDED] or ([] if is_successor else titled)
    if not fields.id or (fields.title and not log.find_by_name(fields.id)):
        return require_single(titled, fields.title or "") if titled else None
    record = log.find_one(fields.id)
    if titled and normalize_title(record.title) != normalize_title(titled[0].title):
        raise SynapsesError(f"{titled[0].path} has the title {quoted(titled[0].title)} already")
    return record


class AdrUpsert:
    def __init__(self, log: AdrLog, format_setting: str) -> None:
        self._log = log
        self._format_setting = format_setting
        self._editors: dict[str, AdrEditor] = {}

    def run(self, fields: AdrFields) -> UpsertResult:
        current = adr_to_update(self._log, fields)
        record = current or self._new_record(fields)
        editor = self._editor_for(record)
        if current and fields.title and current not in self._log.find_by_title(fields.title):
            editor.set_title(fields.title)
        for field in ADR_HEADINGS:
            if (text := getattr(fields, field)) is not None:
                editor.set_section(field, text)
        if fields.linked_files is not None:
            editor.set_linked_files(fields.linked_files)
        if status := fields.status or (None if current else ACCEPTED if fields.supersedes else PROPOSED):
            self._set_status(record, status)
        named_before = self._log.predecessors(record) if normalize_status(status or "") == ACCEPTED else []
        for older in dict.fromkeys([*named_before, *map(self._log.find_one, fields.supersedes or ())]):
            self._link_pair(older, record, is_in_force=editor.record.stated_status == ACCEPTED)
        return UpsertResult(record.path, current is None, self._save(), editor.replaced_text)

    def _editor_for(self, record: AdrRecord) -> AdrEditor:
        return self._editors.setdefault(record.path, AdrEditor(record))

    def _new_record(self, fields: AdrFields) -> AdrRecord:
        log, style = self._log, choose_style(self._log, self._format_setting)
        assert fields.title
        requested = parse_adr_number(fields.id or "")
        number = requested or max((r.number or 0 for r in log.records if r.folder == log.main_folder), default=0) + 1
        slug = slugify(fields.id if fields.id and requested is None else fields.title)
        names = (style.file_name(number, f"{slug}-{attempt}" if attempt > 1 else slug) for attempt in count(1))
        paths = (posixpath.normpath(f"{log.main_folder}/{name}") for name in names)
        path = next(path for path in paths if not os.path.lexists(log.root / path))
        return AdrRecord(log.main_folder, path, style.new_record_text(number, fields.title))

    def _set_status(self, record: AdrRecord, status: str) -> None:
        if (verb := SUPERSEDED_BY.match(status)) and (names := status[verb.end() :].strip(" :")):
            for name in [names] if self._log.find_by_name(names) else parse_adr_names(names) or [names]:
                self._link_pair(record, self._log.find_one(name), is_in_force=True)
            return
        self._editor_for(record).set_status(normalize_status(status) if len(status.split()) == 1 else status)
        if normalize_status(status) != SUPERSEDED and self._log.status(record) == SUPERSEDED:
            for newer in self._log.successors(record):
                for one, other in ((record, newer), (newer, record)):
                    self._editor_for(one).drop_relations(self._references_to_adr(other, one))

    def _references_to_adr(self, other: AdrRecord, record: AdrRecord, *, newer: bool | None = None) -> list[str]:
        relations = self._editor_for(record).record.relations
        named = [name for is_newer, name, _ in relations if newer in (None, is_newer)]
        return [name for name in named if self._log.find_by_name(name, record) == [other]]

    def _link_pair(self, older: AdrRecord, newer: AdrRecord, *, is_in_force: bool) -> None:
        """Link two ADRs. While the newer one is only proposed, the older one is not marked and stays in force."""
        if older is newer or newer in self._log.all_predecessors(older):
            raise SynapsesError(f"{newer.path} cannot supersede {older.path}: it would then supersede itself")
        old, new = self._editor_for(older), self._editor_for(newer)
        if not self._references_to_adr(older, newer, newer=False):
            new.add_supersedes(old.record)
        if is_in_force and not self._references_to_adr(newer, older, newer=True):
            old.set_superseded_by(new.record)

    def _save(self) -> list[str]:
        files = [(TextFile(self._log.root, path), edit.record.document.text) for path, edit in self._editors.items()]
        for file, text in files:  # Nothing is written if any file cannot hold its new text.
            if text != file.text:
                file.encoded(text)
        return [file.path for file, text in files if file.save(text)]
