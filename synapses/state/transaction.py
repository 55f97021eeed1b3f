"""Write a project's records. A record goes back under the project key and the paths that it was stored with."""

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses.state.backend import KeyNamespace
from synapses.state.checkout import Checkout
from synapses.state.file_identity import file_identity
from synapses.state.fingerprints import fingerprint_row_id, needs_fingerprint, read_fingerprints
from synapses.state.path_refs import PathRef, get_path_refs, rebase_ref, ref_base_path, with_path_refs
from synapses.state.paths import is_inside
from synapses.state.project_keys import PROJECT_FINGERPRINT_ID
from synapses.state.records import Claim, FileFingerprint, FingerprintRecord, StateRecord, TeamTask, format_timestamp
from synapses.state.rows import key_column, record_key
from synapses.state.view import StateView, StoredRow

if TYPE_CHECKING:
    from synapses.state.database import RowWriter


class StateTransaction(StateView):
    def __init__(self, rows: "RowWriter", namespaces: Sequence[KeyNamespace], checkout: Checkout) -> None:
        super().__init__(rows, namespaces, checkout)
        self._writer = rows
        for key in self.keys_moved_without_git:
            self._fingerprint_project(key)

    def put(self, record: StateRecord, *, is_imported: bool = False) -> None:
        """Store a record. An imported record gets no fingerprints, as it is not about the files as they are now."""
        old = self._find_stored_row(type(record), record_key(record))
        key = self._choose_project_key(record, old)
        origin = old if old and old.project_keys[0] == key else StoredRow([key], record, {}, [])
        refs = {ref: origin.stored_path_refs.get(ref) or self._ref_as_stored(ref, key) for ref in get_path_refs(record)}
        stored = with_path_refs(record, [*refs.values(), *origin.refs_outside_project])
        if isinstance(stored, Claim):
            stored = replace(stored, id=record_key(origin.stored_record))
        fingerprints = read_fingerprints(self._rows, key, stored) if origin is old and refs else {}
        if old:
            self.delete(type(record), record_key(record))
        self._writer.put(key, stored)
        self._origins[type(record), record_key(record)] = StoredRow([key], stored, refs, origin.refs_outside_project)
        if not is_imported:
            fingerprints |= self._take_fingerprints(refs, fingerprints)
        paths = map(ref_base_path, get_path_refs(stored))
        if current := tuple(fingerprints[path] for path in paths if path in fingerprints):
            self._writer.put(key, FingerprintRecord(fingerprint_row_id(stored), current, format_timestamp(self.now)))
        self._fingerprint_project(key)

    def delete(self, kind: type[StateRecord], key: str) -> None:
        if (old := self._find_stored_row(kind, key)) is None:
            return
        for project in old.project_keys:
            self._writer.delete(project, kind, record_key(old.stored_record))
            if get_path_refs(old.stored_record):
                self._writer.delete(project, FingerprintRecord, fingerprint_row_id(old.stored_record))
        del self._origins[kind, key]

    def _find_stored_row(self, kind: type[StateRecord], key: str) -> StoredRow[StateRecord] | None:
        if (kind, key) not in self._origins:
            self.all(kind, **{key_column(kind): key})
        return self._origins.get((kind, key))

    def _choose_project_key(self, record: StateRecord, old: StoredRow[StateRecord] | None) -> str:
        """Keep a record with its project while that holds its files. A claim on a task is stored with the task."""
        if old is None and isinstance(record, Claim) and not get_path_refs(record):
            old = self._find_stored_row(TeamTask, record.task)
        if old is None:
            return self._project_keys.key_for_writes
        folder = self._projects[old.project_keys[0]].current_folder
        added = [self._repo_path(ref) for ref in get_path_refs(record) if ref not in old.stored_path_refs]
        can_stay = all(is_inside(path, folder) for path in added)
        return old.project_keys[0] if can_stay else self._project_keys.key_for_writes

    def _ref_as_stored(self, ref: PathRef, key: str) -> PathRef:
        folder, own_folder = self._projects[key].current_folder, self._project_path
        return ref if folder == own_folder else rebase_ref(folder, ref, self._repo_path(ref), own_folder)[0]

    def _take_fingerprints(self, refs: dict[PathRef, PathRef], known: Container[str]) -> dict[str, FileFingerprint]:
        """Fingerprint the referenced files. A file that is missing in this worktree keeps its old fingerprint."""
        taken = {}
        for ref, stored in refs.items():
            path, stored_as = self._repo_path(ref), ref_base_path(stored)
            if ref_base_path(ref) and needs_fingerprint(ref) and (stored_as not in known or self._moves.exists(path)):
                taken[stored_as] = self._moves.take_file_fingerprint(path, stored_as)
        return taken

    def _fingerprint_project(self, key: str) -> None:
        """The stored row also keeps the time of the project's first record, which tells which renames came later."""
        project = self._projects[key]
        folder, known = project.current_folder, self._project_keys.folder_fingerprints.get(key)
        if not project.original_folder or (known and not self._moves.exists(folder)):
            return
        moved_to = folder if project.is_moved_without_git else known.path if known else ""
        if not known or known.identity != file_identity(self._location.disk_path(folder)) or known.path != moved_to:
            self._project_keys.folder_fingerprints[key] = known = self._moves.take_file_fingerprint(folder, moved_to)
            self._writer.put(key, FingerprintRecord(PROJECT_FINGERPRINT_ID, (known,), project.oldest_row_time))
