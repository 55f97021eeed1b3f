"""Keep the receipts of `connect` beside the state database, and find them after the same moves."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from synapses.files.text_file import write_whole
from synapses.state.former_locations import FormerFile, former_files
from synapses.state.location import RECEIPTS, Location, enclosing_location, locate
from synapses.state.mirror import mirror_of, update_mirror
from synapses.state.moves import Moves
from synapses.state.paths import joined, relative
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json
from synapses_graph.private import restrict_to_owner

Key = tuple[str, str, str]  # The worktree, the project's folder, and the path of the file that was changed.


class ReceiptFile:
    """A damaged one counts as empty."""

    def __init__(self, root: Path) -> None:
        self._location = location = locate(root)
        restrict_to_owner(location.folder)
        if location.repositories:
            adopt_receipts(location, former_files(location))
        update_mirror(location, RECEIPTS, has_changed=False)
        file = location.folder / RECEIPTS
        self._stored = _read(file if location.repositories or file.exists() else mirror_of(root) / RECEIPTS)
        if (around := enclosing_location(location)) and not file.exists():
            for (worktree, project, path), receipt in _read(around.folder / RECEIPTS).items():
                if worktree == around.worktree and (inner := relative(project, around.project)) is not None:
                    self._stored["", inner, path] = receipt

    def read(self) -> Json:
        """Return this project's receipts in this worktree, by path."""
        return {key[2]: self._stored[key] for key in self._own_keys()}

    def write(self, receipts: Json) -> None:
        location, own = self._location, self._own_keys()
        self._stored = {key: receipt for key, receipt in self._stored.items() if key not in own}
        self._stored |= {(location.worktree, location.project, path): receipt for path, receipt in receipts.items()}
        _write(location, self._stored)

    def _own_keys(self) -> list[Key]:
        """Those under the project's present name come last, and so count."""
        location, file = self._location, self._location.folder / RECEIPTS
        keys = [key for key in self._stored if key[0] == location.worktree]
        moves = Moves(location, int(file.stat().st_mtime) if file.exists() else 0)
        gone = {project for _, project, _ in keys if not moves.exists(project)}
        former = {project for project in gone if moves.by_git(project) == location.project}
        return [key for key in keys if key[1] in former] + [key for key in keys if key[1] == location.project]


def adopt_receipts(location: Location, formers: Iterable[FormerFile]) -> None:
    for former in formers:
        if former.file.name == RECEIPTS:
            moved = {
                (worktree or former.owner.worktree, joined(former.owner.project, project), path): receipt
                for (worktree, project, path), receipt in _read(former.file).items()
            }
            with suppress(OSError, SynapsesError):  # They stay where they are, for the next time.
                _write(location, moved | _read(location.folder / RECEIPTS))
                former.retire()


def _read(file: Path) -> dict[Key, object]:
    with suppress(OSError, ValueError, AttributeError):
        rows = [(key.split("|", 2), receipt) for key, receipt in json.loads(file.read_bytes()).items()]
        return {(worktree, project, path): receipt for (worktree, project, path), receipt in rows}
    return {}


def _write(location: Location, receipts: dict[Key, object]) -> None:
    with suppress(OSError):
        location.prepare()
    # By `json`, as a path may not be valid Unicode. TOML has dates, which JSON lacks.
    text = json.dumps({"|".join(key): receipt for key, receipt in receipts.items()}, default=str)
    write_whole(location.folder / RECEIPTS, text.encode(), is_private=True)
    update_mirror(location, RECEIPTS, has_changed=True)
