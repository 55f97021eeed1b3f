"""A project's records, with their paths as they read from its root in this worktree.

A project sees its own records and those of the projects inside it. Of the projects around it, it sees what is tied to
its files or to no file. It sees any project's claims on its files, so that no file is granted twice.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Generic, NamedTuple

from msgspec.structs import replace

from synapses.state.backend import Namespace, Rows
from synapses.state.checkout import Checkout
from synapses.state.links import LINKED, Link, has_own_fingerprint, links_of, path_of, seen_from, with_links
from synapses.state.location import Location
from synapses.state.paths import as_text, is_inside, joined, relative, with_parents
from synapses.state.project_keys import ProjectKeys, StoredProject
from synapses.state.records import Claim, Fingerprint, Fingerprints, Record, Target, Task, WorktreePhase
from synapses.state.rows import R, key_column, key_of


class Origin(NamedTuple, Generic[R]):
    """Where a record that has been read is stored, and as what."""

    keys: list[str]  # Any after the first hold an older copy.
    stored: R
    links: dict[Link, Link]  # Each as it was read, and as it is stored.
    hidden: list[Link]  # Those outside this project.


class View:
    def __init__(self, rows: Rows, location: Location, namespaces: Sequence[Namespace], checkout: Checkout) -> None:
        self.now = rows.now
        self._rows = rows
        self._location = location
        self._folder = location.project
        self._checkout = checkout
        self._keys = ProjectKeys(rows, location, namespaces)
        self._moves = self._keys.moves
        self._origins: dict[tuple[type[Record], str], Origin[Record]] = {}

    @property
    def moved_without_git(self) -> list[str]:
        """The keys of the projects that only this worktree can find, until a transaction notes where they are."""
        return [key for key, project in self._keys.projects.items() if project.is_moved_without_git]

    def all(self, kind: type[R], **equal: str) -> list[R]:
        keys = [key for key, project in self._keys.projects.items() if self._is_read(kind, project)]
        # Which copy of a record counts is settled before its fields are compared.
        can_filter = kind is not WorktreePhase and (len(keys) == 1 or kind not in LINKED)
        in_sql = {name: value for name, value in equal.items() if can_filter or name == "id"}
        found, outside = dict[str, R](), dict[str, R]()
        for key, stored in sorted(self._rows.all(kind, keys, **in_sql), key=self._precedence, reverse=True):
            self._read(key, stored, found, outside)
        pending = list(found.values())
        for record in pending:  # A task is blocked by those that it waits for, wherever their code is.
            for id in record.depends_on if isinstance(record, Task) else ():
                if id in outside and id not in found:
                    pending.append(found.setdefault(id, outside[id]))
        wanted = [r for r in found.values() if all(getattr(r, name) == value for name, value in equal.items())]
        return sorted(wanted, key=key_of)

    def get(self, kind: type[R], key: str) -> R | None:
        return next(iter(self.all(kind, **{key_column(kind): key})), None)

    def renamed(self, target: Target) -> Target:
        """Return a target under the name that git knows it by here, which is mostly its own."""
        path = joined(self._folder, path_of(target))
        found = None if target.kind == "task" or self._moves.exists(path) else self._moves.by_git(path)
        seen = seen_from(self._folder, target, found, self._folder) if found is not None else []
        return next((each for each in seen if isinstance(each, Target)), target)

    def is_this_checkout(self, checkout: str) -> bool:
        """Whether `HOST:FOLDER` names this project in this worktree, by its present name or a former one."""
        host, _, folder = checkout.partition(":")
        if host != self._checkout.host or folder == self._checkout.root:
            return host == self._checkout.host
        if not self._location.repositories:
            return not os.path.exists(folder)
        path = relative(Path(folder).as_posix(), as_text(self._location.repositories[-1].top.as_posix()))
        if not path or not self._checkout.is_same_worktree(host, folder):
            return False
        is_first = any(each[:2] == (path, self._folder) for each in self._keys.projects.values())
        return is_first or (not self._moves.exists(path) and self._moves.by_git(path) == self._folder)

    def _is_read(self, kind: type[Record], project: StoredProject) -> bool:
        if kind not in LINKED:
            return project.folder == self._folder
        return kind is Claim or is_inside(project.folder, self._folder) or is_inside(self._folder, project.folder)

    def _precedence(self, row: tuple[str, Record]) -> tuple[bool, str, str]:
        key, record = row
        return self._keys.projects[key].folder == self._folder, getattr(record, "saved_at", ""), key

    def _read(self, key: str, stored: R, found: dict[str, R], outside: dict[str, R]) -> None:
        kind, folder = type(stored), self._keys.projects[key].folder
        seen = {link: self._seen(key, stored, link) for link in links_of(stored)}
        links = {each: link for link, readings in seen.items() for each in readings}
        origin = Origin[Record]([key], stored, links, [link for link, readings in seen.items() if not readings])
        is_visible = bool(links) if seen else is_inside(folder, self._folder) or is_inside(self._folder, folder)
        if isinstance(stored, Claim):
            # A glob may read as several, and two projects may have used one id.
            for parts in ([[link] for link in links] or [[]]) if is_visible else ():
                id = stored.id
                while id in found:
                    id += "-"
                found[id], self._origins[kind, id] = replace(with_links(stored, parts), id=id), origin
            return
        record = with_links(stored, list(links))
        if isinstance(record, WorktreePhase) and self._checkout.is_on_server and self.is_this_checkout(record.worktree):
            record = replace(record, worktree=self._checkout.phase_key)
        if (id := key_of(record)) in found:
            self._origins[kind, id].keys.append(key)
        elif is_visible or isinstance(record, Task):
            (found if is_visible else outside)[id], self._origins[kind, id] = record, origin

    def _seen(self, key: str, record: Record, link: Link) -> list[Link]:
        project = self._keys.projects[key]
        path = joined(project.folder, path_of(link))
        found = path if not path_of(link) or self._moves.exists(path) else self._followed(key, record, link)
        if found == path and project.folder == self._folder:
            return [link]
        seen = seen_from(self._folder, link, found, project.folder)
        # What has been moved out of the project is missing here, as if it had been deleted.
        return seen or seen_from(self._folder, link, path, project.folder)

    def _followed(self, key: str, record: Record, link: Link) -> str:
        project, written = self._keys.projects[key], path_of(link)
        known = None if has_own_fingerprint(link) else self._fingerprints(key, record).get(written)
        for path in with_parents(written):  # A file that git never had moves with its folder.
            names = [joined(project.folder, path), joined(project.first_folder, path)]
            if self._moves.exists(names[0]):
                break
            if (found := self._moves.follow(names, known if path == written else None)) is not None:
                return joined(found, written[len(path) + 1 :])
            if known and known.unrelated:
                break
        return joined(project.folder, written)

    def _fingerprints(self, key: str, record: Record) -> dict[str, Fingerprint]:
        rows = self._rows.all(Fingerprints, [key], id=fingerprints_id(record))
        return {each.path: each for _, row in rows for each in row.paths}


def fingerprints_id(record: Record) -> str:
    return f"{record.table}:{key_of(record)}"
