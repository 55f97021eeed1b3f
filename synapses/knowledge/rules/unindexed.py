"""What a check can learn from the disk about the files that the index does not hold."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from synapses.settings import Settings
from synapses_graph.sources.discovery import discover
from synapses_graph.sources.snapshot import Limits, Listing
from synapses_graph.sources.text import decode
from synapses_graph.sources.working_tree import WorkingTree

_MAX_SEARCHED_BYTES = 50_000_000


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

    def text(self, path: str, differing: Collection[str]) -> str | None:
        """Return a skipped file's text, to search it for a name. The disk does not have that of `differing` files."""
        tree = WorkingTree(self._root, self._settings.wanted(), Limits(max_file_bytes=_MAX_SEARCHED_BYTES))
        data = None if path in differing else next(tree.read([path]))
        return decode(data) if isinstance(data, bytes) else None
