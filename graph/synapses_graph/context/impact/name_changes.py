"""Find the tables and columns that a diff adds or removes, and the uses by name that it breaks."""

import re
from collections.abc import Iterator

from synapses_graph.context.impact.breakages import Breakage
from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff, removal_of
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.index.graph import Graph
from synapses_graph.model import SymbolKind, symbol_key
from synapses_graph.wiring.join.edges import Joiner
from synapses_graph.wiring.join.names import Targets
from synapses_graph.wiring.rows import DeclaresRow, DropsRow, FileRows, UsesRow
from synapses_graph.wiring.tables import is_migration

_Name = tuple[str, str]  # These are a namespace and a key.


class NameChanges:
    def __init__(self, graph: Graph, diff: SymbolDiff, old: Joiner, new: Joiner) -> None:
        self._graph, self._diff, self._old, self._new = graph, diff, old, new
        self._removed: dict[int, ChangedSymbol] = {}  # The key is the old symbol's.
        self._dropped: dict[_Name, str] = {}  # A new migration, at this path, removes the name.
        old_drops = {(file.path, row.key) for file in old.files for row in file.rows if type(row) is DropsRow}
        for file in (file for file in new.files if file.path in diff.files and not file.is_test):
            for row in file.rows:  # A migration may drop a table only to make it again.
                if type(row) is DropsRow and (file.path, row.key) not in old_drops:
                    self._dropped[row.namespace, row.key] = file.path
                elif type(row) is DeclaresRow:
                    self._dropped.pop((row.namespace, row.key), None)

    def changed_symbols(self) -> Iterator[ChangedSymbol]:
        before, after = ({(r.namespace, r.key, r.scope): key for key, r in j.declared.items()} for j in self._joiners)
        for name, key in before.items():
            if name not in after and (old := self._old.symbol(key)):
                self._removed[key] = removal_of(old.path, old.qualified_name, old.kind)
                yield self._removed[key]
        for name, key in after.items():
            symbol = self._graph.symbol(key)
            change = self._diff.files.get(symbol.path)
            if change and symbol.name_line in change.added_lines:
                yield ChangedSymbol(
                    symbol.path, ChangeKind.EDITED if name in before else ChangeKind.ADDED, None, 0, symbol
                )

    @property
    def _joiners(self) -> tuple[Joiner, Joiner]:
        return self._old, self._new

    def breakage_of(self, file: FileRows, row: UsesRow, before: Targets, after: Targets) -> Breakage | None:
        """An event needs no receiver, and an old migration runs on the schema of its own time."""
        if not before or row.reaches_all or is_migration(file.path):
            return None
        name = (row.namespace, self._new.name_table.provided_key(file, row))
        if dropper := self._dropped.get(name, "") if after else "":
            if dropper == file.path:
                return None
            cause, what = removal_of(dropper, name[1], SymbolKind.COLUMN), f"{' '.join(name)}, which {dropper} removes"
        elif after:
            return None
        else:
            old = self._old.symbol(before[0][0])
            cause = self._removed.get(before[0][0]) or removal_of("", row.key, SymbolKind.FUNCTION)
            written = re.split(r" |::", row.key)[-1]  # A key may begin with the id of the class that it belongs to.
            what = f"the removed {old.kind} {old.qualified_name}" if old else f"the removed {row.namespace} {written}"
        confidence = min(confidence for _, confidence in before)
        user = self._graph.symbol(symbol_key(file.file_id, row.owner))
        return Breakage(user, cause, f"{edge_verb(row.kind, confidence)} {what}", confidence, set())
