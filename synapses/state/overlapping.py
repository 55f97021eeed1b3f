"""The claims of the projects that have some of this one's files, and a database of their own.

Those are a clone and the repository around it, and projects inside one another outside git. Two such projects grant
claims in turn, under a file lock in the inner one's state folder.
"""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from synapses.state.backend import Namespace
from synapses.state.checkout import Checkout
from synapses.state.links import path_of, seen_from
from synapses.state.location import Location, locate
from synapses.state.paths import joined, with_parents
from synapses.state.records import Claim, Target
from synapses.state.sqlite_file import reading_in_place
from synapses.state.view import View
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.discovery import TOOL_FOLDERS, is_foreign
from synapses_graph.sources.snapshot import INDEX_FOLDER

_log = logging.getLogger("synapses")


class OverlappingProjects:
    def __init__(self, location: Location, locks: ExitStack) -> None:
        """`locks` has to stay open until this project's own claims are committed."""
        self._location = location
        self._locks = locks
        self._locked: set[Path] = set()

    def claims_near(self, targets: Sequence[Target]) -> list[Claim]:
        """Return their claims, with paths from this project's root. Only those that the targets reach are asked."""
        own, targets = self._location, [target for target in targets if target.kind != "task"]
        top = own.repositories[-1].top if own.repositories else own.root
        outer = self._projects_at(top.parents if targets else ())
        inner = self._projects_at(sorted({folder for target in targets for folder in _folders_of(own.root, target)}))
        if outer:
            self._lock(own)
        found: list[Claim] = []
        for other in (*outer, *inner):
            try:
                if other in inner:
                    self._lock(other)
                found += self._claims_of(other)
            except SynapsesError as error:  # A fault in another project's state must not stop the work in this one.
                _log.warning("the claims of the project at %s were not read: %s", other.root, error)
        return found

    def _projects_at(self, folders: Iterable[Path]) -> list[Location]:
        """Return one for each other database. A claim is made on an index, so a project without one has none."""
        found: dict[Path, Location] = {}
        for folder in folders:
            if os.path.isdir(folder / INDEX_FOLDER) or os.path.exists(folder / ".git"):
                with suppress(SynapsesError):  # Nothing is stored in a repository that git refuses.
                    other = locate(folder)
                    if os.path.isdir(folder / INDEX_FOLDER) or os.path.exists(other.database):
                        found.setdefault(other.folder, other)
        return [other for folder, other in found.items() if folder != self._location.folder]

    def _lock(self, location: Location) -> None:
        if location.folder not in self._locked:
            self._locks.enter_context(location.locked("claims", "another process is granting claims"))
            self._locked.add(location.folder)

    def _claims_of(self, other: Location) -> Iterator[Claim]:
        with reading_in_place(other) as rows:
            claims = View(rows, other, (Namespace(),), Checkout(other, is_on_server=False)).all(Claim)
        outermost = min(other.root, self._location.root)
        here, there = ("/".join(root.relative_to(outermost).parts) for root in (self._location.root, other.root))
        for claim in (claim for claim in claims if claim.target.kind != "task"):
            for target in seen_from(here, claim.target, joined(there, path_of(claim.target)), there):
                yield replace(claim, target=target, task="")


def _folders_of(root: Path, target: Target) -> Iterator[Path]:
    """Yield the folders on the way to a target, and those that it takes in."""
    path = path_of(target)
    yield from (root / folder for folder in with_parents(path))
    for folder, names, _ in os.walk(root / path) if target.kind in ("folder", "glob") else ():
        names[:] = [name for name in names if name not in TOOL_FOLDERS and not is_foreign(f"{folder}/{name}/")]
        yield from (Path(folder, name) for name in names if not os.path.islink(Path(folder, name)))
