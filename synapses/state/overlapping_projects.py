"""Read the claims of projects that share files with this one, but have a database of their own.

Those are a clone and the repository around it, and nested projects outside git. Two such projects grant claims one at a
time, under a file lock in the inner project's state folder.
"""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from synapses.state.backend import KeyNamespace
from synapses.state.checkout import Checkout
from synapses.state.location import StateLocation, locate_state
from synapses.state.path_refs import rebase_ref, ref_base_path
from synapses.state.paths import join_paths, path_and_parents
from synapses.state.records import Claim, ClaimTarget
from synapses.state.sqlite import read_other_database
from synapses.state.view import StateView
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.discovery import TOOL_FOLDERS, is_virtualenv_or_worktree
from synapses_graph.sources.snapshot import INDEX_FOLDER

_log = logging.getLogger("synapses")


class OverlappingProjects:
    def __init__(self, location: StateLocation, locks: ExitStack) -> None:
        """The caller has to keep `locks` open until this project's own claims are committed."""
        self._location = location
        self._lock_stack = locks
        self._locked_state_folders: set[Path] = set()

    def claims_near(self, targets: Sequence[ClaimTarget]) -> list[Claim]:
        """Return the claims of the other projects that the targets reach, with paths from this project's root."""
        location, targets = self._location, [target for target in targets if target.kind != "task"]
        top = location.repositories[-1].top if location.repositories else location.project_root
        outer = self._projects_at(top.parents if targets else ())
        inner = self._projects_at(sorted({path for t in targets for path in _target_folders(location.project_root, t)}))
        if outer:
            self._lock_claims(location)
        claims: list[Claim] = []
        for other in (*outer, *inner):
            try:
                if other in inner:
                    self._lock_claims(other)
                claims += self._read_claims(other)
            except SynapsesError as error:  # An error in another project's state must not stop the work in this one.
                _log.warning("the claims of the project at %s were not read: %s", other.project_root, error)
        return claims

    def _projects_at(self, folders: Iterable[Path]) -> list[StateLocation]:
        """Return one location for each other database. A project with no index has no claims, as claiming makes one."""
        locations: dict[Path, StateLocation] = {}
        for folder in folders:
            if os.path.isdir(folder / INDEX_FOLDER) or os.path.exists(folder / ".git"):
                with suppress(SynapsesError):  # Nothing is stored in a repository that git refuses to open.
                    other = locate_state(folder)
                    if os.path.isdir(folder / INDEX_FOLDER) or os.path.exists(other.database):
                        locations.setdefault(other.folder, other)
        return [other for folder, other in locations.items() if folder != self._location.folder]

    def _lock_claims(self, location: StateLocation) -> None:
        if location.folder not in self._locked_state_folders:
            self._lock_stack.enter_context(location.file_lock("claims", "another process is granting claims"))
            self._locked_state_folders.add(location.folder)

    def _read_claims(self, other: StateLocation) -> Iterator[Claim]:
        with read_other_database(other) as rows:
            claims = StateView(rows, (KeyNamespace(),), Checkout(other, uses_server=False)).all(Claim)
        roots = self._location.project_root, other.project_root
        here, there = ("/".join(root.relative_to(min(roots)).parts) for root in roots)
        for claim in (claim for claim in claims if claim.target.kind != "task"):
            for target in rebase_ref(here, claim.target, join_paths(there, ref_base_path(claim.target)), there):
                yield replace(claim, target=target, task="")


def _target_folders(root: Path, target: ClaimTarget) -> Iterator[Path]:
    """Yield the folders on the way to a target, and the folders that it covers."""
    path = ref_base_path(target)
    yield from (root / folder for folder in path_and_parents(path))
    for folder, names, _ in os.walk(root / path) if target.kind in ("folder", "glob") else ():
        others = (name for name in names if name not in TOOL_FOLDERS)
        names[:] = [name for name in others if not is_virtualenv_or_worktree(f"{folder}/{name}/")]
        yield from (Path(folder, name) for name in names if not os.path.islink(Path(folder, name)))
