"""Find the folders that the programs on the user's PATH need, without exposing the folders around them."""

import os
import re
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from synapses_brain.programs import env_path_folders

_INSTALL_PREFIX_ENTRIES = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")
_PYTHON_EXECUTABLE_NAME = re.compile(r"(?:python|pypy)[\d.]*t?")
_MAX_SYMLINK_HOPS = 8


def toolchain_folders(root: Path) -> list[Path]:
    home, folders = Path(os.path.expanduser("~")), set[Path]()
    for folder in env_path_folders():
        if folder.name == "shims":  # pyenv, rbenv and asdf keep their installed versions beside the shims.
            folders.add(folder.parent)
        elif folder.name == "bin" and folder.parent != home:
            folders.update(_install_prefix_paths(folder))
        else:
            folders.add(folder)
    for folder in (*env_path_folders(), root / ".venv/bin", root / "venv/bin"):
        folders.update(_venv_base_python_folders(folder / "python"))
    # A folder in the project is already mounted, and if it is a link it could lead anywhere.
    private = {Path(os.path.realpath(home)), root}
    safe = {path for path in folders if os.path.exists(path) and not path.is_relative_to(root)}
    safe = {path for path in safe if not any(top.is_relative_to(os.path.realpath(path)) for top in private)}
    return sorted(path for path in safe if safe.isdisjoint(path.parents))


def _install_prefix_paths(programs: Path) -> list[Path]:
    return [programs, *(programs.parent / part for part in _INSTALL_PREFIX_ENTRIES)]


def _venv_base_python_folders(link: Path) -> Iterator[Path]:
    """Follow a virtual environment's link. The repository may have made it, so it has to lead to a real Python."""
    for _ in range(_MAX_SYMLINK_HOPS):
        if not os.path.islink(link):
            return
        link = Path(os.path.normpath(link.parent / os.readlink(link)))
        is_python = _PYTHON_EXECUTABLE_NAME.fullmatch(link.name) and link.parent.name == "bin"
        if is_python and glob("lib/*/os.py", root_dir=link.parents[1]):
            yield from _install_prefix_paths(link.parent)
