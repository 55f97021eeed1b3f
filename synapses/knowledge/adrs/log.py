"""All of a repository's records, and which supersedes which."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from synapses.knowledge.adrs.folders import DEFAULT_FOLDER, named_folders, read_folder, usual_folders
from synapses.knowledge.adrs.record import Record, same_title
from synapses.knowledge.adrs.status import ACCEPTED, DEPRECATED, SUPERSEDED
from synapses.output.user_text import some
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json

_NUMBER = re.compile(r"(?i)(?:[a-z]?adr[-_ #]*)?(\d{1,6})")


def number_in(written: str) -> int | None:
    return int(match[1]) if (match := _NUMBER.fullmatch(written.strip())) else None


class Log:
    def __init__(self, root: Path, folder_setting: str, *, to_edit: bool = False) -> None:
        self.root = root
        self.problems: list[str] = []
        named = named_folders(root, folder_setting)
        folders = named or usual_folders(root)
        found = {folder: list(read_folder(root, folder, self.problems, to_edit=to_edit)) for folder in folders}
        records = {folder: [item for item in items if isinstance(item, Record)] for folder, items in found.items()}
        self.records = list({record.path: record for group in records.values() for record in group}.values())
        self.paths = frozenset(
            item if isinstance(item, str) else item.path for items in found.values() for item in items
        )
        # A folder of such a name with other things in it, and no record, may be a package of the code.
        fit = [folder for folder in found if found[folder] or folder.lower().startswith("doc")]
        self.folder = named[0] if named else max(fit, key=lambda folder: len(records[folder]), default=DEFAULT_FOLDER)

    def matches(self, written: str, beside: Record | None = None) -> list[Record]:
        """A record is named by its id, path, number, slug or title. A link is read from the record that has it."""
        name = re.sub(r"(?i)\.(?:md|markdown|mdx)$", "", written.strip().replace("\\", "/"))
        linked = posixpath.normpath(posixpath.join(posixpath.dirname(beside.path), name)) if beside else ""
        stem = name.rpartition("/")[2]
        keys = (linked, name.removeprefix(f"{self.root.as_posix()}/").removeprefix("./"), stem, number_in(stem))
        found = next((self._by_name[key] for key in keys if key in self._by_name), None) or self.titled(written)
        near = [r for r in found if beside and posixpath.dirname(r.path) == posixpath.dirname(beside.path)]
        return near or found

    @cached_property
    def _by_name(self) -> dict[str | int | None, list[Record]]:
        names = defaultdict(list)
        for record in self.records:
            start = record.stem.removesuffix(record.slug).rstrip("-_. ") if record.numbered else ""
            own = {record.path.rpartition(".")[0], record.id, record.stem, record.slug, start, record.number}
            for name in own - {"", None}:
                names[name].append(record)
        return dict(names)

    def titled(self, title: str) -> list[Record]:
        """With or without its number."""
        wanted = same_title(title)
        found = [record for record in self.records if same_title(record.title) == wanted]
        return found or [r for r in self.records if same_title(r.full_title) == wanted]

    def one(self, written: str) -> Record:
        if not (found := self.matches(written)):
            raise SynapsesError(f"no ADR has the id {quoted(written)}: `list_adrs` gives the ids")
        return only(found, written)

    @cached_property
    def _successions(self) -> list[tuple[Record, Record]]:
        """Older and newer. Either record's word is enough, once the newer is in force."""
        pairs = []
        for record in self.records:
            for is_newer, name, _ in record.relations:
                found = self.matches(name, record)
                if len(found) == 1 and found[0] is not record:
                    pairs.append((record, found[0]) if is_newer else (found[0], record))
        return list(dict.fromkeys(pairs))

    def older(self, record: Record) -> list[Record]:
        return [old for old, new in self._successions if new is record]

    def newer(self, record: Record) -> list[Record]:
        return [new for old, new in self._successions if old is record]

    def ancestors(self, record: Record) -> list[Record]:
        found = self.older(record)
        for old in found:
            found += [older for older in self.older(old) if older not in found]
        return found

    def status(self, record: Record) -> str | None:
        is_replaced = any(new.own_status in (ACCEPTED, SUPERSEDED, DEPRECATED, None) for new in self.newer(record))
        return SUPERSEDED if is_replaced else record.own_status

    def warnings(self) -> list[str]:
        by_number = defaultdict(list)
        for record in self.records:
            if record.number is not None:
                by_number[posixpath.dirname(record.path), record.number].append(record.path)
        return self.problems + [
            f"duplicate ADR number {number}: {some(paths)}" for (_, number), paths in by_number.items() if paths[1:]
        ]

    def to_json(self, record: Record) -> Json:
        return {
            "id": record.id,
            "number": record.number,
            "title": record.title,
            "status": self.status(record),
            "path": record.path,
            "linked_files": record.linked_files,
            "supersedes": [old.id for old in self.older(record)],
            "superseded_by": [new.id for new in self.newer(record)],
        }


def only(records: list[Record], written: str) -> Record:
    if len(records) > 1:
        raise SynapsesError(f"{quoted(written)} could mean {some([r.path for r in records])}: give one as the `id`")
    return records[0]
