"""Write or update one record, and link it both ways with those that it supersedes."""

import os
import posixpath
from itertools import count

from msgspec import Struct

from synapses.files.text_file import TextFile
from synapses.knowledge.adrs.editing import Edit
from synapses.knowledge.adrs.log import Log, number_in, only
from synapses.knowledge.adrs.record import SECTIONS, Record, same_title
from synapses.knowledge.adrs.relations import named_in
from synapses.knowledge.adrs.status import ACCEPTED, PROPOSED, SUPERSEDED, standard, successors_in
from synapses.knowledge.adrs.style import slug_of, style_for
from synapses_graph.errors import SynapsesError, quoted


class Fields(Struct, frozen=True):
    """None leaves a part as it is."""

    id: str | None = None
    title: str | None = None
    status: str | None = None
    context: str | None = None
    decision: str | None = None
    consequences: str | None = None
    linked_files: tuple[str, ...] | None = None
    supersedes: tuple[str, ...] | None = None


class Outcome(Struct, frozen=True):
    path: str
    is_new: bool
    changed: list[str]  # The files.
    replaced: dict[str, str]


def existing(log: Log, fields: Fields) -> Record | None:
    """Of several with one title, the one in force is meant, unless this is to supersede it."""
    replaced = [log.one(name) for name in fields.supersedes or ()]
    namesakes = log.titled(fields.title) if fields.title else []
    titled = [record for record in namesakes if record not in replaced]
    is_successor = len(titled) < len(namesakes)
    titled = [record for record in titled if log.status(record) != SUPERSEDED] or ([] if is_successor else titled)
    if not fields.id or (fields.title and not log.matches(fields.id)):
        return only(titled, fields.title or "") if titled else None
    record = log.one(fields.id)
    if titled and same_title(record.title) != same_title(titled[0].title):
        raise SynapsesError(f"{titled[0].path} has the title {quoted(titled[0].title)} already")
    return record


class Upsert:
    def __init__(self, log: Log, format_setting: str) -> None:
        self._log = log
        self._format = format_setting
        self._edits: dict[str, Edit] = {}

    def run(self, fields: Fields) -> Outcome:
        found = existing(self._log, fields)
        record = found or self._blank(fields)
        edit = self._edit(record)
        if found and fields.title and found not in self._log.titled(fields.title):
            edit.set_title(fields.title)
        for field in SECTIONS:
            if (text := getattr(fields, field)) is not None:
                edit.set_section(field, text)
        if fields.linked_files is not None:
            edit.set_linked_files(fields.linked_files)
        if status := fields.status or (None if found else ACCEPTED if fields.supersedes else PROPOSED):
            self._set_status(record, status)
        named_before = self._log.older(record) if standard(status or "") == ACCEPTED else []
        for older in dict.fromkeys([*named_before, *map(self._log.one, fields.supersedes or ())]):
            self._link(older, record, is_in_force=edit.record.own_status == ACCEPTED)
        return Outcome(record.path, found is None, self._save(), edit.replaced)

    def _edit(self, record: Record) -> Edit:
        return self._edits.setdefault(record.path, Edit(record))

    def _blank(self, fields: Fields) -> Record:
        log, style = self._log, style_for(self._log, self._format)
        assert fields.title
        asked = number_in(fields.id or "")
        number = asked or max((r.number or 0 for r in log.records if r.folder == log.folder), default=0) + 1
        slug = slug_of(fields.id if fields.id and asked is None else fields.title)
        names = (style.file_name(number, slug + f"-{attempt}" * (attempt > 1)) for attempt in count(1))
        paths = (posixpath.normpath(f"{log.folder}/{name}") for name in names)
        path = next(path for path in paths if not os.path.lexists(log.root / path))
        return Record(log.folder, path, style.blank(number, fields.title, style.status_word(PROPOSED)))

    def _set_status(self, record: Record, status: str) -> None:
        if names := successors_in(status).strip(" :"):
            for name in [names] if self._log.matches(names) else named_in(names) or [names]:
                self._link(record, self._log.one(name), is_in_force=True)
            return
        self._edit(record).set_status(standard(status) if len(status.split()) == 1 else status)
        if standard(status) != SUPERSEDED and self._log.status(record) == SUPERSEDED:
            for newer in self._log.newer(record):
                for one, other in ((record, newer), (newer, record)):
                    self._edit(one).drop_relations(self._names_for(other, one))

    def _names_for(self, other: Record, record: Record, *, newer: bool | None = None) -> list[str]:
        """Return the names under which a record links to another."""
        relations = self._edit(record).record.relations
        named = [name for is_newer, name, _ in relations if newer in (None, is_newer)]
        return [name for name in named if self._log.matches(name, record) == [other]]

    def _link(self, older: Record, newer: Record, *, is_in_force: bool) -> None:
        """A proposal says what it would supersede, and that stays in force until the proposal is accepted."""
        if older is newer or newer in self._log.ancestors(older):
            raise SynapsesError(f"{newer.path} cannot supersede {older.path}: it would then supersede itself")
        old, new = self._edit(older), self._edit(newer)
        if not self._names_for(older, newer, newer=False):
            new.set_supersedes(old.record)
        if is_in_force and not self._names_for(newer, older, newer=True):
            old.set_superseded_by(new.record)

    def _save(self) -> list[str]:
        files = [(TextFile(self._log.root, path), edit.record.document.text) for path, edit in self._edits.items()]
        for file, text in files:  # One that cannot take its text stops them all.
            if text != file.text:
                file.encoded(text)
        return [file.path for file, text in files if file.save(text)]
