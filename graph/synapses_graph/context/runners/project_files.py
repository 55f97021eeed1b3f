"""Look up the files that say how a project runs its tests."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS, Symbol


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, nearest first. The root is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


class ProjectFiles:
    """Text comes from the index. Names come from the disk, since lock files and installed tools are not indexed."""

    def __init__(self, graph: Graph, root: Path) -> None:
        self.graph = graph
        self._root = os.fspath(root)
        self._names: dict[str, frozenset[str]] = {}
        self._texts: dict[str, str] = {}
        self._symbols: dict[str, list[Symbol]] = {}

    def names_in(self, folder: str) -> frozenset[str]:
        if folder not in self._names:
            path = os.path.join(self._root, folder)
            try:
                self._names[folder] = frozenset(() if folder and os.path.islink(path) else os.listdir(path))
            except (OSError, ValueError):
                self._names[folder] = frozenset()
        return self._names[folder]

    def has(self, folder: str, *paths: str) -> bool:
        """Return whether a folder has any of these paths."""
        return any(self._has(folder, *path.partition("/")[::2]) for path in paths)

    def _has(self, folder: str, name: str, rest: str) -> bool:
        return name in self.names_in(folder) and (not rest or self.has(posixpath.join(folder, name), rest))

    def nearest(self, path: str, *names: str) -> str | None:
        """Return the nearest folder above a path that has one of these files."""
        return next((folder for folder in folders_above(path) if self.has(folder, *names)), None)

    def text(self, *parts: str) -> str:
        """Return a file's text, which is empty if the file is not indexed."""
        path = posixpath.join(*parts)
        if path not in self._texts:
            file = self.graph.file(path) if self.has("", path) else None
            self._texts[path] = self.graph.text(file.file_id) if file else ""
        return self._texts[path]

    def symbols(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            file = self.graph.file(path)
            self._symbols[path] = self.graph.symbols_of_file(file.file_id) if file else []
        return self._symbols[path]


def find_test_files(graph: Graph, folder: str = "") -> dict[str, int]:
    """Return the size of each file of test code under a folder. Rust keeps tests in any file."""
    query = f"""
        SELECT path, size FROM files WHERE path >= ? AND path < ? AND family != 'text' AND EXISTS (
            SELECT 1 FROM symbols WHERE is_test AND key BETWEEN id << {ORDINAL_BITS}
                AND CASE family WHEN 'rust' THEN (id + 1 << {ORDINAL_BITS}) - 1 ELSE id << {ORDINAL_BITS} END
        ) ORDER BY path
    """
    bounds = (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")
    return dict(graph.connection.execute(query, bounds).fetchall())
