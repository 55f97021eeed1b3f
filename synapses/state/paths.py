"""Arithmetic on relative paths with `/`, in which the empty path is the folder that they start from."""

import re
from fnmatch import fnmatchcase

WILDCARD = re.compile(r"[*?]")
_ANY_DEPTH = "**"


def joined(*paths: str) -> str:
    return "/".join(filter(None, paths))


def relative(path: str, folder: str) -> str | None:
    """Return the path as seen from the folder, or None if it is outside."""
    if not folder or path == folder:
        return path[len(folder) :]
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None


def is_inside(path: str, folder: str) -> bool:
    return relative(path, folder) is not None


def with_parents(path: str) -> list[str]:
    """Return the path and each folder above it, longest first, without the empty one."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]


def split_glob(pattern: str) -> tuple[str, str]:
    """Return the folder before the first wildcard, and the rest."""
    wild = WILDCARD.search(pattern)
    if wild is None:
        return pattern, ""
    cut = pattern.rfind("/", 0, wild.start())
    return pattern[: max(cut, 0)], pattern[cut + 1 :]


def globs_inside(pattern: str, folder: str) -> list[str]:
    """Return the globs that match, from the folder, what the pattern matches in it. The empty one is all of it."""
    parts = pattern.split("/")
    positions = {0}
    for name in folder.lower().split("/") if folder else ():
        for position, part in enumerate(parts):
            if position in positions and part == _ANY_DEPTH:
                positions.add(position + 1)
        positions = {
            position if position == len(parts) or parts[position] == _ANY_DEPTH else position + 1
            for position in positions
            if position == len(parts) or fnmatchcase(name, parts[position].lower().replace("[", "[[]"))
        }
    return [""] if len(parts) in positions else ["/".join(parts[position:]) for position in sorted(positions)]


def as_text(name: str) -> str:
    """A file name may not be valid Unicode, which no database stores."""
    return name.encode(errors="replace").decode()
