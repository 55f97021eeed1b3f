"""Work with relative paths that are separated by `/`. The empty path is the folder that they start from."""

import re
from fnmatch import fnmatchcase

GLOB_WILDCARD_PATTERN = re.compile(r"[*?]")
ANY_DEPTH = "**"


def join_paths(*paths: str) -> str:
    return "/".join(filter(None, paths))


def relative_to(path: str, folder: str) -> str | None:
    if not folder or path == folder:
        return path[len(folder) :]
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None


def is_inside(path: str, folder: str) -> bool:
    return relative_to(path, folder) is not None


def stays_inside(path: str) -> bool:
    return not path.startswith("/") and ".." not in path.split("/")


def path_and_parents(path: str) -> list[str]:
    """Return a path and each folder above it, longest first, without the empty path."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]


def split_glob(pattern: str) -> tuple[str, str]:
    """Split a glob into the folder before its first wildcard, and the rest."""
    wildcard = GLOB_WILDCARD_PATTERN.search(pattern)
    if wildcard is None:
        return pattern, ""
    cut = pattern.rfind("/", 0, wildcard.start())
    return pattern[: max(cut, 0)], pattern[cut + 1 :]


def rebase_glob(pattern: str, folder: str) -> list[str]:
    """Return globs, relative to a folder, for what a pattern matches in it. An empty glob means the whole folder."""
    parts = pattern.split("/")
    positions = {0}
    for name in folder.lower().split("/") if folder else ():
        for position, part in enumerate(parts):
            if position in positions and part == ANY_DEPTH:
                positions.add(position + 1)
        positions = {
            position if position == len(parts) or parts[position] == ANY_DEPTH else position + 1
            for position in positions
            if position == len(parts) or fnmatchcase(name, parts[position].lower().replace("[", "[[]"))
        }
    return [""] if len(parts) in positions else ["/".join(parts[position:]) for position in sorted(positions)]


def valid_unicode(name: str) -> str:
    """A file name may not be valid Unicode, and a database cannot store such a name."""
    return name.encode(errors="replace").decode()
