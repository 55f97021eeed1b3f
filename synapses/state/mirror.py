"""Outside git, a copy of the state in the user's data folder, as `git init` and `git clean` would delete `.synapses`.

The copy is not the database itself: a container, or an agent that starts us without $XDG_DATA_HOME, has another data
folder, and must see the same claims. It is named for the root's identity, so it follows a `mv` and is never found by a
new folder at the same path.
"""

import hashlib
import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_data_path

from synapses.files.text_file import write_whole
from synapses.state.backend import BUSY_SECONDS
from synapses.state.file_identity import has_birth_time, identity_of
from synapses.state.location import DATABASE, RECEIPTS, Location
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FOLDER, restrict_to_owner

_ROOT = "root"
_log = logging.getLogger("synapses")


def _mirrors() -> Path:
    return user_data_path("synapses") / "projects"


def mirror_of(root: Path) -> Path:
    identity = identity_of(root)
    if not has_birth_time(identity):
        identity += hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return _mirrors() / identity


def mirrored_roots() -> Iterator[Path]:
    """Yield where each project that has a copy was when it was last used."""
    for file in sorted(_mirrors().glob(f"*/{_ROOT}")):
        with suppress(OSError):
            yield Path(os.fsdecode(file.read_bytes()))


def update_mirror(location: Location, name: str, *, has_changed: bool) -> None:
    """Copy the database or the receipts. The original is safe, so a failure costs the caller nothing."""
    file = location.folder / name
    if location.repositories or not file.exists():
        return
    try:
        mirror = mirror_of(location.root)
        noted, root = mirror / _ROOT, os.fsencode(location.root)
        if not noted.exists() or noted.read_bytes() != root:
            mirror.parent.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
            mirror.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            write_whole(noted, root, is_private=True)
        if has_changed or not (mirror / name).exists():
            (copy_database if name == DATABASE else shutil.copy)(file, mirror / name)
    except (OSError, sqlite3.Error, SynapsesError) as error:
        _log.log(logging.WARNING if has_changed else logging.DEBUG, "no spare copy of %s was kept: %s", file, error)


def drop_from_mirror(mirror: Path, name: str) -> None:
    (mirror / name).unlink(missing_ok=True)
    if not any((mirror / each).exists() for each in (DATABASE, RECEIPTS)):
        shutil.rmtree(mirror, ignore_errors=True)


def copy_database(file: Path, copy: Path) -> None:
    with (
        closing(sqlite3.connect(file, timeout=BUSY_SECONDS)) as source,
        closing(sqlite3.connect(copy, timeout=BUSY_SECONDS)) as target,
    ):
        restrict_to_owner(copy.parent)
        source.backup(target)
