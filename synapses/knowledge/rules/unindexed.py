"""Read from the disk and from git what a check needs to know about files that the index does not hold."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from synapses.config.settings import Settings
from synapses.knowledge.patterns import CodePattern
from synapses_graph.index.unread import UNREAD_SCAN_LIMITS
from synapses_graph.sources.discovery import TOOL_FOLDERS, is_virtualenv_or_worktree, list_project_files
from synapses_graph.sources.git import split_records, try_git
from synapses_graph.sources.snapshot import FileListing
from synapses_graph.sources.text import decode_unmasked
from synapses_graph.sources.working_tree import WorkingTree

_MAX_IGNORED_FILES = 50_000


class UnindexedFiles:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._settings = settings

    @cached_property
    def excluded_paths(self) -> list[str]:
        """The paths that are excluded, or of a kind that is never indexed. An import can still name them."""
        listing, is_wanted = FileListing(), self._settings.is_selected()
        paths = [
            path
            for path in list_project_files(self._root, listing, self._settings.include_clones)
            if not is_wanted(path)
        ]
        return [p for p in paths if p.isprintable() and (p in listing.sparse or os.path.lexists(self._root / p))]

    def ignored_targets(self, targets: Sequence[CodePattern]) -> list[str]:
        """Return the files that git ignores and that a rule forbids using, such as generated code."""
        paths = [path for path in self._ignored_entries if not path.endswith("/")]
        for entry in self._ignored_entries:
            if entry.endswith("/") and any(pattern.could_match_under(entry) for pattern in targets):
                paths += islice(self._files_under(entry), max(_MAX_IGNORED_FILES - len(paths), 0))
        return [path for path in paths if path.isprintable() and any(pattern.has_file(path) for pattern in targets)]

    @cached_property
    def _ignored_entries(self) -> list[str]:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        entries = split_records(try_git(self._root, "ls-files", *options) or b"")
        return [entry for entry in entries if entry != "./" and TOOL_FOLDERS.isdisjoint(entry.split("/"))]

    def _files_under(self, folder: str) -> Iterator[str]:
        for current, subfolders, names in os.walk(self._root / folder):
            is_project = not is_virtualenv_or_worktree(f"{current}/")
            subfolders[:] = sorted(set(subfolders) - TOOL_FOLDERS) if is_project else []
            yield from (Path(current, name).relative_to(self._root).as_posix() for name in sorted(names) if is_project)

    def is_ignored(self, pattern: CodePattern) -> bool:
        """Return whether git ignores everything that a pattern names, so that a fresh clone has none of it."""
        folder, _, name = pattern.text.removeprefix("./").strip("/").partition("*")[0].rpartition("/")
        path = folder if "*" in pattern.text else f"{folder}/{name}".lstrip("/")
        query = f"{path}\0{path}/\0".encode(errors="replace")
        return bool(path and try_git(self._root, "check-ignore", "-z", "--stdin", stdin=query))

    def was_committed(self, pattern: CodePattern) -> bool:
        """Return whether git's history has a folder or module with the pattern's name."""
        path = "/".join(pattern.external_name)
        paths = [f":(literal){root}{path}{ending}" for root in ("", "src/") for ending in ("", ".py")]
        return bool(try_git(self._root, "rev-list", "--max-count=1", "HEAD", "--", *paths))

    def read_text(self, path: str, changed_paths: Collection[str]) -> str | None:
        """Return a skipped file's text, or None if it is unreadable or is one of `changed_paths`."""
        tree = WorkingTree(self._root, self._settings.is_selected(), UNREAD_SCAN_LIMITS)
        data = None if path in changed_paths else next(tree.read([path]))
        return decode_unmasked(data) if isinstance(data, bytes) else None
