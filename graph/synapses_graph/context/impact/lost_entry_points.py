"""Find the functions that a framework stops calling. Nothing fails when a receiver is gone, so a reply must say it."""

from collections.abc import Sequence
from typing import NamedTuple

from synapses_graph.index.old_revision import OldRevisionLinker
from synapses_graph.model import symbol_key
from synapses_graph.wiring.rows import EntryPointRow, FileRows


class EntryPoint(NamedTuple):
    path: str
    name: str
    caller: str  # It completes "It is called by ...".


def lost_entry_points(
    linker: OldRevisionLinker, old: Sequence[FileRows], new: Sequence[FileRows]
) -> dict[int, EntryPoint]:
    """Return them by their old keys, without those that may only have been moved or renamed."""
    before, after = (_entry_points(linker, files) for files in (old, new))
    kept = set(after.values())
    gained = kept.difference(before.values())
    moved, renamed = {(item.name, item.caller) for item in gained}, {(item.path, item.caller) for item in gained}
    return {
        key: item
        for key, item in before.items()
        if item not in kept and (item.name, item.caller) not in moved and (item.path, item.caller) not in renamed
    }


def _entry_points(linker: OldRevisionLinker, files: Sequence[FileRows]) -> dict[int, EntryPoint]:
    found = {}
    for file in (file for file in files if not file.is_test):
        for row in file.rows:
            if type(row) is EntryPointRow:
                path, _, function = linker.locate(key := row.symbol or symbol_key(file.file_id, row.owner))
                found[key] = EntryPoint(path, function.qualified_name, row.caller)
    return found
