"""Read a project's records, with their paths relative to its root in this worktree.

A project sees its own records and those of the projects inside it. Of the projects around it, it sees what refers to
its files or to no file. It sees any project's claims on its files, so that no file is granted twice.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Generic, NamedTuple

from msgspec.structs import replace

from synapses.state.backend import KeyNamespace, RowReader
from synapses.state.checkout import Checkout
from synapses.state.fingerprints import needs_fingerprint, read_fingerprints
from synapses.state.path_refs import TYPES_WITH_PATHS, PathRef, get_path_refs, rebase_ref, ref_base_path, with_path_refs
from synapses.state.paths import is_inside, join_paths, path_and_parents, relative_to, valid_unicode
from synapses.state.project_keys import StoredProject, StoredProjects
from synapses.state.records import Claim, ClaimTarget, StateRecord, TeamTask, WorktreePhase
from synapses.state.rows import R, key_column, record_key


class StoredRow(NamedTuple, Generic[R]):
    project_keys: list[str]  # Any key after the first holds an older copy of the record.
    stored_record: R
    stored_path_refs: dict[PathRef, PathRef]  # This maps each reference as it was read to its stored form.
    refs_outside_project: list[PathRef]  # These references are outside this project.


class StateView:
    def __init__(self, rows: RowReader, namespaces: Sequence[KeyNamespace], checkout: Checkout) -> None:
        self.now = rows.now
        self._rows = rows
        self._location = checkout.location
        self._project_path = checkout.location.project_path
        self.checkout = checkout
        self._project_keys = StoredProjects(rows, checkout.location, namespaces)
        self._projects = self._project_keys.projects
        self._moves = self._project_keys.moves
        self._origins: dict[tuple[type[StateRecord], str], StoredRow[StateRecord]] = {}

    @property
    def keys_moved_without_git(self) -> list[str]:
        """The keys of moved projects that only this worktree can find, until a transaction records where they are."""
        return [key for key, project in self._projects.items() if project.is_moved_without_git]

    def all(self, kind: type[R], **equal: str) -> list[R]:
        keys = [key for key, project in self._projects.items() if self._should_read_project(kind, project)]
        # SQL cannot filter a record that may have several copies, as the copy that counts is chosen first.
        can_filter = kind is not WorktreePhase and (len(keys) == 1 or kind not in TYPES_WITH_PATHS)
        in_sql = {name: value for name, value in equal.items() if can_filter or name == "id"}
        visible, outside = dict[str, R](), dict[str, R]()
        for key, stored in sorted(self._rows.select(kind, keys, **in_sql), key=self._copy_precedence, reverse=True):
            self._localize_and_collect(key, stored, visible, outside)
        pending = list(visible.values())
        for record in pending:  # A task is blocked by its dependencies, even those outside this project.
            for id in record.depends_on if isinstance(record, TeamTask) else ():
                if id in outside and id not in visible:
                    pending.append(visible.setdefault(id, outside[id]))
        matches = [r for r in visible.values() if all(getattr(r, name) == value for name, value in equal.items())]
        return sorted(matches, key=record_key)

    def get(self, kind: type[R], key: str) -> R | None:
        return next(iter(self.all(kind, **{key_column(kind): key})), None)

    def with_current_name(self, target: ClaimTarget) -> ClaimTarget:
        """Return a target under the name that git knows it by in this worktree, which is usually unchanged."""
        path = self._repo_path(target)
        moved = None if target.kind == "task" or self._moves.exists(path) else self._moves.follow_git_renames(path)
        refs = rebase_ref(self._project_path, target, moved, self._project_path) if moved is not None else []
        return next((ref for ref in refs if isinstance(ref, ClaimTarget)), target)

    def is_this_checkout(self, checkout: str) -> bool:
        """Return whether `HOST:FOLDER` names this project in this worktree, by its present path or a former one."""
        host, _, folder = checkout.partition(":")
        if host != self.checkout.host or folder == self.checkout.root:
            return host == self.checkout.host
        if not self._location.repositories:
            return not os.path.exists(folder)
        path = relative_to(Path(folder).as_posix(), valid_unicode(self._location.repositories[-1].top.as_posix()))
        if not path or not self.checkout.is_same_worktree(host, folder):
            return False
        is_first = any(project[:2] == (path, self._project_path) for project in self._projects.values())
        return is_first or (not self._moves.exists(path) and self._moves.follow_git_renames(path) == self._project_path)

    def _repo_path(self, ref: PathRef) -> str:
        return join_paths(self._project_path, ref_base_path(ref))

    def _should_read_project(self, kind: type[StateRecord], project: StoredProject) -> bool:
        if kind not in TYPES_WITH_PATHS:
            return project.current_folder == self._project_path
        return kind is Claim or self._is_nested_with(project.current_folder)

    def _is_nested_with(self, folder: str) -> bool:
        return is_inside(folder, self._project_path) or is_inside(self._project_path, folder)

    def _copy_precedence(self, row: tuple[str, StateRecord]) -> tuple[bool, str, str]:
        key, record = row
        return (self._projects[key].current_folder == self._project_path, getattr(record, "saved_at", ""), key)

    def _localize_and_collect(self, key: str, stored: R, visible: dict[str, R], outside: dict[str, R]) -> None:
        kind, folder = type(stored), self._projects[key].current_folder
        rebased = {ref: self._localize_ref(key, stored, ref) for ref in get_path_refs(stored)}
        refs = {local: ref for ref, local_refs in rebased.items() for local in local_refs}
        origin = StoredRow[StateRecord]([key], stored, refs, [ref for ref in rebased if not rebased[ref]])
        is_visible = bool(refs) if rebased else self._is_nested_with(folder)
        if isinstance(stored, Claim):
            # One glob may become several claims, and two projects may have used the same id.
            for parts in ([[ref] for ref in refs] or [[]]) if is_visible else ():
                id = stored.id
                while id in visible:
                    id += "-"
                visible[id], self._origins[kind, id] = replace(with_path_refs(stored, parts), id=id), origin
            return
        record = with_path_refs(stored, list(refs))
        if isinstance(record, WorktreePhase) and self.checkout.uses_server and self.is_this_checkout(record.worktree):
            record = replace(record, worktree=self.checkout.phase_key)
        if (id := record_key(record)) in visible:
            self._origins[kind, id].project_keys.append(key)
        elif is_visible or isinstance(record, TeamTask):
            (visible if is_visible else outside)[id], self._origins[kind, id] = record, origin

    def _localize_ref(self, key: str, record: StateRecord, ref: PathRef) -> list[PathRef]:
        folder, stored_path = self._projects[key].current_folder, ref_base_path(ref)
        path = join_paths(folder, stored_path)
        current = path if not stored_path or self._moves.exists(path) else self._follow_moved_ref(key, record, ref)
        if current == path and folder == self._project_path:
            return [ref]
        # A file that was moved out of the project counts as missing, as if it had been deleted.
        return rebase_ref(self._project_path, ref, current, folder) or rebase_ref(self._project_path, ref, path, folder)

    def _follow_moved_ref(self, key: str, record: StateRecord, ref: PathRef) -> str:
        project, stored_path = self._projects[key], ref_base_path(ref)
        fingerprint = read_fingerprints(self._rows, key, record).get(stored_path) if needs_fingerprint(ref) else None
        for path in path_and_parents(stored_path):  # A file that git never had moves with its folder.
            names = [join_paths(project.current_folder, path), join_paths(project.original_folder, path)]
            if self._moves.exists(names[0]):
                break
            if (moved := self._moves.find_moved_path(names, fingerprint if path == stored_path else None)) is not None:
                return join_paths(moved, stored_path[len(path) + 1 :])
            if fingerprint and fingerprint.unrelated_paths:
                break
        return join_paths(project.current_folder, stored_path)
