"""Keep stored data readable only by its owner, as it holds source that other users may not be allowed to read."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final

PRIVATE_FOLDER: Final = 0o700
PRIVATE_FILE: Final = 0o600
_NON_OWNER_BITS = 0o077


def restrict_to_owner(folder: Path) -> None:
    """Take away other users' access to a folder and its contents. File systems that keep no modes are left as they are.

    Subfolders are entered only if the folder itself was accessible, as only then can their modes be wrong.
    """
    with suppress(OSError):
        if not folder.is_symlink():
            paths = folder.rglob("*") if folder.stat().st_mode & _NON_OWNER_BITS else folder.iterdir()
            for path in (*paths, folder):  # The folder comes last, so that an interrupted run is repeated.
                with suppress(OSError):
                    if (mode := path.lstat().st_mode) & _NON_OWNER_BITS and not stat.S_ISLNK(mode):
                        path.chmod(stat.S_IMODE(mode) & ~_NON_OWNER_BITS)


def is_folder_user_may_chmod(folder: Path) -> bool:
    """Return whether the path is a real folder, not a link, whose permissions the current user may change."""
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and (sys.platform == "win32" or os.geteuid() in (0, status.st_uid))


def cache_folder() -> Path:
    """Return the user's cache folder for Synapses, and create it if possible."""
    from platformdirs import user_cache_path

    folder = user_cache_path("synapses")
    with suppress(OSError):
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    restrict_to_owner(folder)
    return folder
