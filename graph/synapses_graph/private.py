"""Keep what we store readable by its owner alone. It holds the text of files that others may not be allowed to read."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final

PRIVATE_FOLDER: Final = 0o700
PRIVATE_FILE: Final = 0o600
_OTHERS = 0o077


def restrict_to_owner(folder: Path) -> None:
    """Close a folder to others, and what is in it. Some file systems keep no modes, and refuse.

    The folders inside it are entered only if it was open, as that is the one time when their modes can be wrong.
    """
    with suppress(OSError):
        if not folder.is_symlink():
            inside = folder.rglob("*") if folder.stat().st_mode & _OTHERS else folder.iterdir()
            for path in (*inside, folder):  # The folder comes last, so that a killed run is made again.
                with suppress(OSError):
                    if (mode := path.lstat().st_mode) & _OTHERS and not stat.S_ISLNK(mode):
                        path.chmod(stat.S_IMODE(mode) & ~_OTHERS)


def is_own_folder(folder: Path) -> bool:
    """Whether it is a real folder that we may close to others."""
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and (sys.platform == "win32" or os.geteuid() in (0, status.st_uid))


def cache_folder() -> Path:
    """Return the user's cache folder for Synapses, which is made if it can be."""
    from platformdirs import user_cache_path

    folder = user_cache_path("synapses")
    with suppress(OSError):
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    restrict_to_owner(folder)
    return folder
