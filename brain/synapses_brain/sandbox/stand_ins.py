"""Only what exists can be mounted read-only. So an empty file or folder stands in for one that must not be made."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from synapses_graph.errors import SynapsesError


@contextmanager
def standing_in_for(paths: Sequence[Path]) -> Iterator[None]:
    """They are all in one folder. Removing one would undo another run's mount, so then it is left."""
    if not paths or sys.platform == "win32":
        yield
        return

    import fcntl

    folder, made = os.open(paths[0].parent, os.O_RDONLY), list[Path]()
    try:
        fcntl.flock(folder, fcntl.LOCK_SH)
        for path in (path for path in paths if not os.path.lexists(path)):
            _make(path)
            made.append(path)
        yield
    finally:
        with suppress(OSError):
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for path in made:
                _remove_if_empty(path)
        os.close(folder)


def _make(path: Path) -> None:
    try:
        path.touch() if path.suffix else path.mkdir(exist_ok=True)
    except OSError as error:
        raise SynapsesError(f"`sandbox.writable_roots`: cannot write in {path.parent}: {error.strerror}") from None


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        elif not path.stat().st_size:
            path.unlink()
