"""Hold all of a repository's ADRs, find them by name, and work out which supersedes which."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from synapses.knowledge.adrs.folders import DEFAULT_ADR_DIR, configured_folders, find_conventional_folders, read_adrs
from synapses.knowledge.adrs.record import AdrRecord, normalize_title
from synapses.knowledge.adrs.status import ACCEPTED, DEPRECATED, SUPERSEDED
from synapses.output.user_text import join_names, quotation
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.hints import Hint
from synapses_graph.model import Json
from synapses_graph.text import one_line

_MAX_STATUS_CHARS = 60
_ADR_NUMBER = re.compile(r"(?i)(?:[a-z]?adr[-_ #]*)?(\d{1,6})")


def parse_adr_number(reference: str) -> int | None:
    return int(match[1]) if (match := _ADR_NUMBER.fullmatch(reference.strip())) else None


class AdrLog:
    def __init__(self, root: Path, folder_setting: str, *, to_edit: bool = False) -> None:
        self.root = root
        self.problems: list[str] = []
        configured = configured_folders(root, folder_setting)
        folders = configured or find_conventional_folders(root)
        contents = {folder: list(read_adrs(root, folder, self.problems, to_edit=to_edit)) for folder in folders}
        records = {folder: [x for x in items if isinstance(x, AdrRecord)] for folder, items in contents.items()}
        self.records = list({record.path: record for group in records.values() for record in group}.values())
        self.paths = frozenset(x if isinstance(x, str) else x.path for items in contents.values() for x in items)
        # A folder with a conventional name and no ADR in it may be a package of the code.
        usable = configured[:1] or [f for f in contents if contents[f] or f.lower().startswith("doc")]
        self.main_folder = max(usable, key=lambda folder: len(records[folder]), default=DEFAULT_ADR_DIR)

    def find_by_name(self, reference: str, origin: AdrRecord | None = None) -> list[AdrRecord]:
        """Return the ADRs with this id, path, number, slug or title. A relative link is resolved from `origin`."""
        name = re.sub(r"(?i)\.(?:md|markdown|mdx)$", "", reference.strip().replace("\\", "/"))
        linked = posixpath.normpath(posixpath.join(posixpath.dirname(origin.path), name)) if origin else ""
        stem = name.rpartition("/")[2]
        keys = (linked, name.removeprefix(f"{self.root.as_posix()}/").removeprefix("./"), stem, parse_adr_number(stem))
        records = next(filter(None, map(self._by_name.get, keys)), None) or self.find_by_title(reference)
        near = [r for r in records if origin and posixpath.dirname(r.path) == posixpath.dirname(origin.path)]
        return near or records

    @cached_property
    def _by_name(self) -> dict[str | int | None, list[AdrRecord]]:
        names = defaultdict(list)
        for record in self.records:
            start = record.stem.removesuffix(record.slug).rstrip("-_. ") if record.number_prefix else ""
            aliases = {record.path.rpartition(".")[0], record.id, record.stem, record.slug, start, record.number}
            for name in aliases - {"", None}:
                names[name].append(record)
        return dict(names)

    def find_by_title(self, title: str) -> list[AdrRecord]:
        """Return the ADRs that have this title, which may include the ADR's number."""
        key = normalize_title(title)
        records = [record for record in self.records if normalize_title(record.title) == key]
        return records or [r for r in self.records if normalize_title(r.full_title) == key]

    def find_one(self, reference: str) -> AdrRecord:
        if not (records := self.find_by_name(reference)):
            listing = Hint("the action `list_adrs`", "`synapses rules list-adrs`")
            raise SynapsesError(f"no ADR has the id {quoted(reference)}: {listing} gives the ids")
        return require_single(records, reference)

    @cached_property
    def _superseding_pairs(self) -> list[tuple[AdrRecord, AdrRecord]]:
        """The pairs of an older ADR and the newer one that supersedes it. Either of the two may state the link."""
        pairs = []
        for record in self.records:
            for is_newer, name, _ in record.relations:
                named = self.find_by_name(name, record)
                if len(named) == 1 and named[0] is not record:
                    pairs.append((record, named[0]) if is_newer else (named[0], record))
        return list(dict.fromkeys(pairs))

    def predecessors(self, record: AdrRecord) -> list[AdrRecord]:
        return [old for old, new in self._superseding_pairs if new is record]

    def successors(self, record: AdrRecord) -> list[AdrRecord]:
        return [new for old, new in self._superseding_pairs if old is record]

    def all_predecessors(self, record: AdrRecord) -> list[AdrRecord]:
        records = self.predecessors(record)
        for old in records:
            records += [older for older in self.predecessors(old) if older not in records]
        return records

    def status(self, record: AdrRecord) -> str | None:
        """Return an ADR's effective status. It counts as superseded once a successor has come into force."""
        is_replaced = any(r.stated_status in (ACCEPTED, SUPERSEDED, DEPRECATED, None) for r in self.successors(record))
        return SUPERSEDED if is_replaced else record.stated_status

    def warnings(self) -> list[str]:
        by_number = defaultdict(list)
        for record in self.records:
            if record.number is not None:
                by_number[posixpath.dirname(record.path), record.number].append(record.path)
        duplicates = [(number, paths) for (_, number), paths in by_number.items() if len(paths) > 1]
        return self.problems + [f"duplicate ADR number {number}: {join_names(paths)}" for number, paths in duplicates]

    def describe_adr(self, record: AdrRecord, why: str = "", decision_chars: int = 0) -> str:
        """Return a line with the ADR's path and status, and below it quote its title and, if asked, its decision."""
        status = self.status(record)
        label = one_line(status or "no status", _MAX_STATUS_CHARS)
        if newer := [other.id for other in self.successors(record)]:
            label += f" by {join_names(newer)}" if status == SUPERSEDED else f"; {join_names(newer)} would supersede it"
        text = f"{record.path} ({label}){f': {why}' if why else ''}{quotation(record.title, 200)}"
        return text + (quotation(record.summary(), decision_chars) if decision_chars else "")

    def to_json(self, record: AdrRecord) -> Json:
        return {
            "id": record.id,
            "number": record.number,
            "title": record.title,
            "status": self.status(record),
            "path": record.path,
            "linked_files": record.linked_files,
            "supersedes": [old.id for old in self.predecessors(record)],
            "superseded_by": [new.id for new in self.successors(record)],
        }


def require_single(records: list[AdrRecord], name: str) -> AdrRecord:
    if len(records) > 1:
        raise SynapsesError(f"{quoted(name)} could mean {join_names([r.path for r in records])}: give one as the `id`")
    return records[0]
