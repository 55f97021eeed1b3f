"""Find what the programs on the user's PATH need in order to run, without giving away the folders around them."""

import os
import re
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from synapses_brain.programs import search_path

_PARTS_OF_A_PREFIX = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?")
_MAX_LINKS = 8


def toolchain_folders(root: Path) -> list[Path]:
    home, found = Path(os.path.expanduser("~")), set[Path]()
    for folder in search_path():
        if folder.name == "shims":  # pyenv, rbenv and asdf keep the versions beside them.
            found.add(folder.parent)
        elif folder.name == "bin" and folder.parent != home:
            found.update(_with_prefix(folder))
        else:
            found.add(folder)
    for folder in (*search_path(), root / ".venv/bin", root / "venv/bin"):
        found.update(_python_behind(folder / "python"))
    # One in the project is there already, and as a link it could lead anywhere.
    wide = {Path(os.path.realpath(home)), root}
    kept = {path for path in found if os.path.exists(path) and not path.is_relative_to(root)}
    kept = {path for path in kept if not any(top.is_relative_to(os.path.realpath(path)) for top in wide)}
    return sorted(path for path in kept if kept.isdisjoint(path.parents))


def _with_prefix(programs: Path) -> list[Path]:
    return [programs, *(programs.parent / part for part in _PARTS_OF_A_PREFIX)]


def _python_behind(link: Path) -> Iterator[Path]:
    """A virtual environment links to its interpreter. The repository may have made the link, so it has to be one."""
    for _ in range(_MAX_LINKS):
        if not os.path.islink(link):
            return
        link = Path(os.path.normpath(link.parent / os.readlink(link)))
        if _PYTHON.fullmatch(link.name) and link.parent.name == "bin" and glob("lib/*/os.py", root_dir=link.parents[1]):
            yield from _with_prefix(link.parent)
