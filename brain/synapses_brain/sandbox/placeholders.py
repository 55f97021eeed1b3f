"""Create empty placeholders for paths that a command must not create, as only what exists can be mounted read-only."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from synapses_graph.errors import SynapsesError


@contextmanager
def temporary_placeholder_files(paths: Sequence[Path]) -> Iterator[None]:
    """The paths share one folder. The placeholders are left if another run is active, as it has them mounted."""
    if not paths or sys.platform == "win32":
        yield
        return

    import fcntl

    folder, created = os.open(paths[0].parent, os.O_RDONLY), list[Path]()
    try:
        fcntl.flock(folder, fcntl.LOCK_SH)
        for path in (path for path in paths if not os.path.lexists(path)):
            try:
                path.touch() if path.suffix else path.mkdir(exist_ok=True)
            except OSError as error:
                message = f"`sandbox.writable_roots`: cannot write in {path.parent}: {error.strerror}"
                raise SynapsesError(message) from None
            created.append(path)
        yield
    finally:
        with suppress(OSError):
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for path in created:
                _remove_if_empty(path)
        os.close(folder)


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        elif not path.stat().st_size:
            path.unlink()
