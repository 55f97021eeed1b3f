"""Take apart, join and compare project paths. They are relative to the root, and a folder's path ends in `/`."""

import posixpath


def folder_of(path: str) -> str:
    """Return a file's folder, ending in `/` unless it is the root. A path that ends in `/` is returned unchanged."""
    return path[: path.rfind("/") + 1]


def folder_and_ancestors(folder: str) -> list[str]:
    """Return the folder and its ancestors, nearest first."""
    return [folder[: end + 1] for end in range(len(folder) - 1, -1, -1) if folder[end] == "/"] + [""]


def join_path(folder: str, relative: str) -> str:
    """Join two paths and resolve `.` and `..` in the result. The root is the empty string."""
    path = posixpath.normpath(folder + relative) if folder or relative else "."
    return "" if path == "." else path


def path_proximity(path: str, other: str) -> int:
    """Score two paths by their shared leading folders. A file is closest to itself, and then to its siblings."""
    shared = posixpath.commonprefix([path, other]).count("/")
    return 3 * shared + (folder_of(path) == folder_of(other)) + (path == other)
