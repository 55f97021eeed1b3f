"""Find the tables and columns that a diff adds or removes, and the uses by name that it breaks."""

import re
from collections.abc import Iterator

from synapses_graph.context.impact.breakages import Breakage
from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff, removal_of
from synapses_graph.context.impact.dropped_names import declared_names, dropped_names
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.index.graph import Graph
from synapses_graph.model import Confidence, SymbolKind, symbol_key
from synapses_graph.wiring.join.edges import Joiner
from synapses_graph.wiring.join.names import Targets
from synapses_graph.wiring.rows import FileRows, ProvidesRow, UsesRow
from synapses_graph.wiring.tables import TABLES, is_migration


class NameChanges:
    def __init__(self, graph: Graph, diff: SymbolDiff, old: Joiner, new: Joiner) -> None:
        self._graph, self._diff, self._old, self._new = graph, diff, old, new
        self._removed: dict[int, ChangedSymbol] = {}  # The key is the old symbol's.
        # The database loses these names, though a model or an earlier migration still has a symbol for each.
        self._dropped = {
            (namespace, key): removal_of(path, key, SymbolKind.TABLE if namespace == TABLES else SymbolKind.COLUMN)
            for (namespace, key), path in dropped_names(diff, old.files, new.files).items()
            if all(joiner.name_table.is_provided(namespace, key) for joiner in (old, new))
        }

    def changed_symbols(self) -> Iterator[ChangedSymbol]:
        yield from self._dropped.values()
        before, after = (
            {(row.namespace, row.key, row.scope): key for key, row in joiner.declared.items()}
            for joiner in (self._old, self._new)
        )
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

    def broken_models(self) -> Iterator[Breakage]:
        """Yield the classes and fields that are still mapped to a dropped table or column."""
        if not self._dropped:
            return
        mapped = [
            ((row.namespace, row.key), symbol_key(file.file_id, row.owner) if row.symbol is None else row.symbol)
            for file in self._new.files
            for row in file.rows
            if type(row) is ProvidesRow
        ]
        # A field may fit several spellings of its column, and the diff may only go from one to another.
        added = declared_names(self._new.files) - declared_names(self._old.files)
        respelt = {key for name, key in mapped if name in added}
        for name, key in mapped:
            if (cause := self._dropped.get(name)) and key not in respelt:
                user, why = self._graph.symbol(key), f"is mapped to {' '.join(name)}, which {cause.path} removes"
                if not is_migration(user.path):
                    yield Breakage(user, cause, why, Confidence.LIKELY, {user.name_line})

    def breakage_of(self, file: FileRows, row: UsesRow, before: Targets, after: Targets) -> Breakage | None:
        """An old migration runs on the schema of its own time."""
        if not before or is_migration(file.path):
            return None
        name = (row.namespace, self._new.name_table.provided_key(file, row))
        if after and (cause := self._dropped.get(name)):
            if cause.path == file.path:
                return None
            what = f"{' '.join(name)}, which {cause.path} removes"
        elif after:
            return None
        else:
            old = self._old.symbol(before[0][0])
            cause = self._removed.get(before[0][0]) or removal_of("", row.key, SymbolKind.FUNCTION)
            written = re.split(r" |::", row.key)[-1]  # A key may begin with the id of the class that it belongs to.
            what = f"the removed {old.kind} {old.qualified_name}" if old else f"the removed {row.namespace} {written}"
        confidence = min(confidence for _, confidence in before)
        user = self._graph.symbol(symbol_key(file.file_id, row.owner))
        why = f"{edge_verb(row.kind, confidence)} {what}"
        return Breakage(user, cause, why, confidence, set(), is_uncertain=row.may_be_unindexed)
