"""Outside git, keep a mirror of the state in the user's data folder, as `git init` and `git clean` would delete it.

The mirror is not the database itself: a container, or an agent that starts Synapses without $XDG_DATA_HOME, has another
data folder, and must see the same claims. A mirror is named for the root's file identity, so it follows a `mv` and is
never found by a new folder at the same path.
"""

import hashlib
import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from platformdirs import user_data_path

from synapses.files.text_file import write_atomically
from synapses.state.backend import LOCK_TIMEOUT_SECONDS
from synapses.state.file_identity import file_identity, has_birth_time
from synapses.state.location import DB_FILE, RECEIPTS_FILE, StateLocation
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FOLDER, restrict_to_owner

_ROOT_PATH_FILE = "root"
_log = logging.getLogger("synapses")


def _folder_of_all_mirrors() -> Path:
    return user_data_path("synapses") / "projects"


def mirror_folder_of(root: Path) -> Path:
    identity = file_identity(root)
    if not has_birth_time(identity):
        identity += hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return _folder_of_all_mirrors() / identity


def last_mirrored_roots() -> Iterator[Path]:
    for file in sorted(_folder_of_all_mirrors().glob(f"*/{_ROOT_PATH_FILE}")):
        with suppress(OSError):
            yield Path(os.fsdecode(file.read_bytes()))


def update_mirror(location: StateLocation, name: str, *, has_changed: bool) -> None:
    """Copy the database or the receipts to the mirror. A failure is only logged, as the original is safe."""
    file = location.folder / name
    if location.repositories or not file.exists():
        return
    try:
        mirror = mirror_folder_of(location.project_root)
        root_file, root = mirror / _ROOT_PATH_FILE, os.fsencode(location.project_root)
        if not root_file.exists() or root_file.read_bytes() != root:
            mirror.parent.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
            mirror.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            write_atomically(root_file, root, is_private=True)
        if has_changed or not (mirror / name).exists():
            (copy_database if name == DB_FILE else shutil.copy)(file, mirror / name)
    except (OSError, sqlite3.Error, SynapsesError) as error:
        _log.log(logging.WARNING if has_changed else logging.DEBUG, "no spare copy of %s was kept: %s", file, error)


def drop_from_mirror(mirror: Path, name: str) -> None:
    (mirror / name).unlink(missing_ok=True)
    if not any((mirror / file).exists() for file in (DB_FILE, RECEIPTS_FILE)):
        shutil.rmtree(mirror, ignore_errors=True)


def copy_database(file: Path, copy: Path) -> None:
    connect = partial(sqlite3.connect, timeout=LOCK_TIMEOUT_SECONDS)
    with closing(connect(file)) as source, closing(connect(copy)) as target:
        restrict_to_owner(copy.parent)
        source.backup(target)
