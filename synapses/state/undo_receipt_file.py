"""Store the undo receipts of `connect` beside the state database, and follow the same moves of the project."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from synapses.files.text_file import write_atomically
from synapses.state.former_locations import FormerStateFile, find_former_state_files
from synapses.state.location import RECEIPTS_FILE, StateLocation, locate_state, state_location_in_outer_repo
from synapses.state.mirror import mirror_folder_of, update_mirror
from synapses.state.moves import MoveTracker
from synapses.state.paths import join_paths, relative_to
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json
from synapses_graph.private import restrict_to_owner

ReceiptKey = tuple[str, str, str]  # A key is the worktree, the project's folder, and the changed file's path.


class UndoReceiptFile:
    """The JSON file with the receipts of all a repository's projects. A damaged file counts as empty."""

    def __init__(self, root: Path) -> None:
        self._location = location = locate_state(root)
        restrict_to_owner(location.folder)
        if location.repositories:
            merge_former_receipts(location, find_former_state_files(location))
        update_mirror(location, RECEIPTS_FILE, has_changed=False)
        file = location.folder / RECEIPTS_FILE
        source = file if location.repositories or file.exists() else mirror_folder_of(root) / RECEIPTS_FILE
        self._receipts = _read_receipts(source)
        if (outer := state_location_in_outer_repo(location)) and not file.exists():
            for (worktree, project, path), receipt in _read_receipts(outer.folder / RECEIPTS_FILE).items():
                if worktree == outer.worktree_name and (inner := relative_to(project, outer.project_path)) is not None:
                    self._receipts["", inner, path] = receipt

    def read(self) -> Json:
        return {key[2]: self._receipts[key] for key in self._current_project_keys()}

    def write(self, receipts: Json) -> None:
        location, own_keys = self._location, self._current_project_keys()
        self._receipts = {key: receipt for key, receipt in self._receipts.items() if key not in own_keys}
        self._receipts |= {(location.worktree_name, location.project_path, path): r for path, r in receipts.items()}
        _write_receipts(location, self._receipts)

    def _current_project_keys(self) -> list[ReceiptKey]:
        """Put the keys under the project's present path last, so that they override those under a former path."""
        location, file = self._location, self._location.folder / RECEIPTS_FILE
        keys = [key for key in self._receipts if key[0] == location.worktree_name]
        moves = MoveTracker(location, int(file.stat().st_mtime) if file.exists() else 0)
        missing = {project for _, project, _ in keys if not moves.exists(project)}
        former = {project for project in missing if moves.follow_git_renames(project) == location.project_path}
        return [key for key in keys if key[1] in former] + [key for key in keys if key[1] == location.project_path]


def merge_former_receipts(location: StateLocation, formers: Iterable[FormerStateFile]) -> None:
    for former in formers:
        if former.file.name == RECEIPTS_FILE:
            source = former.location
            moved = {
                (worktree or source.worktree_name, join_paths(source.project_path, project), path): receipt
                for (worktree, project, path), receipt in _read_receipts(former.file).items()
            }
            with suppress(OSError, SynapsesError):  # The receipts stay in the former file until the next try.
                _write_receipts(location, moved | _read_receipts(location.folder / RECEIPTS_FILE))
                former.mark_as_moved()


def _read_receipts(file: Path) -> dict[ReceiptKey, object]:
    with suppress(OSError, ValueError, AttributeError):
        rows = [(key.split("|", 2), receipt) for key, receipt in json.loads(file.read_bytes()).items()]
        return {(worktree, project, path): receipt for (worktree, project, path), receipt in rows}
    return {}


def _write_receipts(location: StateLocation, receipts: dict[ReceiptKey, object]) -> None:
    with suppress(OSError):
        location.create_folder()
    # msgspec would refuse a path that is not valid Unicode. `default` is for TOML's dates, which JSON lacks.
    text = json.dumps({"|".join(key): receipt for key, receipt in receipts.items()}, default=str)
    write_atomically(location.folder / RECEIPTS_FILE, text.encode(), is_private=True)
    update_mirror(location, RECEIPTS_FILE, has_changed=True)
