"""What a check can learn from the disk about the files that the index does not hold."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from synapses.config.settings import Settings
from synapses.knowledge.patterns import Pattern
from synapses_graph.index.unread import SEARCH_LIMITS
from synapses_graph.sources.discovery import TOOL_FOLDERS, discover, is_foreign
from synapses_graph.sources.git import records, try_git
from synapses_graph.sources.snapshot import Listing
from synapses_graph.sources.text import decode
from synapses_graph.sources.working_tree import WorkingTree

_MAX_IGNORED_FILES = 50_000


class UnindexedFiles:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._settings = settings

    @cached_property
    def unlisted(self) -> list[str]:
        """The paths that are excluded or of a kind that is never indexed. An import can still name them."""
        listing, wanted = Listing(), self._settings.wanted()
        paths = [path for path in discover(self._root, listing, self._settings.include_clones) if not wanted(path)]
        return [p for p in paths if p.isprintable() and (p in listing.sparse or os.path.lexists(self._root / p))]

    def ignored(self, targets: Sequence[Pattern]) -> list[str]:
        """Return the files that git ignores and that a rule forbids using, such as generated code."""
        found = [path for path in self._ignored_entries if not path.endswith("/")]
        for entry in self._ignored_entries:
            if entry.endswith("/") and any(pattern.could_match_under(entry) for pattern in targets):
                found += islice(self._files_under(entry), max(_MAX_IGNORED_FILES - len(found), 0))
        return [path for path in found if path.isprintable() and any(pattern.has_file(path) for pattern in targets)]

    @cached_property
    def _ignored_entries(self) -> list[str]:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        entries = records(try_git(self._root, "ls-files", *options) or b"")
        return [entry for entry in entries if entry != "./" and TOOL_FOLDERS.isdisjoint(entry.split("/"))]

    def _files_under(self, folder: str) -> Iterator[str]:
        for place, inner, names in os.walk(self._root / folder):
            is_ours = not is_foreign(f"{place}/")
            inner[:] = sorted(set(inner) - TOOL_FOLDERS) if is_ours else []
            yield from (Path(place, name).relative_to(self._root).as_posix() for name in sorted(names) if is_ours)

    def is_ignored(self, pattern: Pattern) -> bool:
        """Whether git ignores all that it names, so that a fresh clone has none of it."""
        folder, _, name = pattern.written.removeprefix("./").strip("/").partition("*")[0].rpartition("/")
        path = folder if "*" in pattern.written else f"{folder}/{name}".lstrip("/")
        asked = f"{path}\0{path}/\0".encode(errors="replace")
        return bool(path and try_git(self._root, "check-ignore", "-z", "--stdin", stdin=asked))

    def was_committed(self, pattern: Pattern) -> bool:
        """Whether the project once had a folder or module of that name."""
        path = "/".join(pattern.outside_name)
        paths = [f":(literal){root}{path}{ending}" for root in ("", "src/") for ending in ("", ".py")]
        return bool(try_git(self._root, "rev-list", "--max-count=1", "HEAD", "--", *paths))

    def text(self, path: str, differing: Collection[str]) -> str | None:
        """Return a skipped file's text, to search it for a name. The disk does not have that of `differing` files."""
        tree = WorkingTree(self._root, self._settings.wanted(), SEARCH_LIMITS)
        data = None if path in differing else next(tree.read([path]))
        return decode(data) if isinstance(data, bytes) else None
