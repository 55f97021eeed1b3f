"""Write a project's records. One that was read from another project, or under another name, goes back as it was."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses.state.backend import Namespace
from synapses.state.checkout import Checkout
from synapses.state.file_identity import identity_of
from synapses.state.links import Link, has_own_fingerprint, links_of, path_of, seen_from, with_links
from synapses.state.location import Location
from synapses.state.paths import is_inside, joined
from synapses.state.project_keys import FOLDER_FINGERPRINT
from synapses.state.records import Claim, Fingerprint, Fingerprints, Record, Task, stamp
from synapses.state.rows import key_column, key_of
from synapses.state.view import Origin, View, fingerprints_id

if TYPE_CHECKING:
    from synapses.state.database import WritableRows


class Transaction(View):
    def __init__(
        self, rows: "WritableRows", location: Location, namespaces: Sequence[Namespace], checkout: Checkout
    ) -> None:
        super().__init__(rows, location, namespaces, checkout)
        self._writable = rows
        for key in self.moved_without_git:
            self._fingerprint_project(key)

    def put(self, record: Record, *, is_imported: bool = False) -> None:
        """An imported record was not written about the files as they are now, so they get no fingerprints."""
        old = self._origin(type(record), key_of(record))
        key = self._key_for(record, old)
        kept = old if old and old.keys[0] == key else Origin([key], record, {}, [])
        links = {link: kept.links.get(link) or self._as_stored(link, key) for link in links_of(record)}
        stored = with_links(record, [*links.values(), *kept.hidden])
        if isinstance(stored, Claim):
            stored = replace(stored, id=key_of(kept.stored))
        fingerprints = self._fingerprints(key, stored) if kept is old and links else {}
        if old:
            self.delete(type(record), key_of(record))
        self._writable.put(key, stored)
        self._origins[type(record), key_of(record)] = Origin([key], stored, links, kept.hidden)
        if not is_imported:
            fingerprints |= self._new_fingerprints(links, fingerprints)
        if current := [fingerprints[path] for path in map(path_of, links_of(stored)) if path in fingerprints]:
            self._writable.put(key, Fingerprints(fingerprints_id(stored), tuple(current), stamp(self.now)))
        self._fingerprint_project(key)

    def delete(self, kind: type[Record], key: str) -> None:
        if (old := self._origin(kind, key)) is None:
            return
        for project in old.keys:
            self._writable.delete(project, kind, key_of(old.stored))
            if links_of(old.stored):
                self._writable.delete(project, Fingerprints, fingerprints_id(old.stored))
        del self._origins[kind, key]

    def _origin(self, kind: type[Record], key: str) -> Origin[Record] | None:
        if (kind, key) not in self._origins:
            self.all(kind, **{key_column(kind): key})
        return self._origins.get((kind, key))

    def _key_for(self, record: Record, old: Origin[Record] | None) -> str:
        """A record stays with its project while that holds its files. A lease is stored with its task."""
        if old is None and isinstance(record, Claim) and record.target.kind == "task":
            task = self._origin(Task, record.task)
            return task.keys[0] if task else self._keys.own
        if old is None:
            return self._keys.own
        folder = self._keys.projects[old.keys[0]].folder
        added = [joined(self._folder, path_of(link)) for link in links_of(record) if link not in old.links]
        return old.keys[0] if all(is_inside(path, folder) for path in added) else self._keys.own

    def _as_stored(self, link: Link, key: str) -> Link:
        folder = self._keys.projects[key].folder
        if folder == self._folder:
            return link
        return seen_from(folder, link, joined(self._folder, path_of(link)), self._folder)[0]

    def _new_fingerprints(self, links: dict[Link, Link], known: dict[str, Fingerprint]) -> dict[str, Fingerprint]:
        """A file that is missing here keeps the one that it has."""
        found = {}
        for seen, stored in links.items():
            path, stored_as = joined(self._folder, path_of(seen)), path_of(stored)
            if path_of(seen) and not has_own_fingerprint(seen) and (stored_as not in known or self._moves.exists(path)):
                found[stored_as] = self._moves.fingerprint(path, stored_as)
        return found

    def _fingerprint_project(self, key: str) -> None:
        """The row also keeps the time of the project's first record, which says which renames came after it."""
        project = self._keys.projects[key]
        known = self._keys.fingerprints.get(key)
        if not project.first_folder or (known and not self._moves.exists(project.folder)):
            return
        moved_to = project.folder if project.is_moved_without_git else known.path if known else ""
        if not known or (known.identity, known.path) != (identity_of(self._location.on_disk(project.folder)), moved_to):
            self._keys.fingerprints[key] = known = self._moves.fingerprint(project.folder, moved_to)
            self._writable.put(key, Fingerprints(FOLDER_FINGERPRINT, (known,), project.oldest))
