"""Put the uncommitted changes in a draft: the symbols that were edited, and what still calls those that are gone."""

from collections import defaultdict
from pathlib import Path

from synapses_graph.context.draft import CHANGED, Draft, Note
from synapses_graph.context.reply import counted
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_supported, language_of
from synapses_graph.languages.facts import Definition
from synapses_graph.model import CALLABLE_KINDS, Symbol
from synapses_graph.sources.changes import FileChange, uncommitted_changes

# For each ten entities that fit, one changed symbol gets its callers and tests.
_ENTITIES_PER_FOCUS = 10


def add_changes(draft: Draft, graph: Graph, root: Path, room: int) -> bool:
    """Return whether there are any."""

    def current_lines(path: str) -> list[str] | None:
        if draft.in_scope is not None and not draft.in_scope(path):
            return None
        if file := graph.file(path):
            return graph.lines(file.file_id)
        return [] if is_supported(path) and not (root / path).exists() else None

    edited: dict[Symbol, set[int]] = defaultdict(set)
    removed: list[tuple[str, Definition]] = []
    for change in uncommitted_changes(root, current_lines):
        removed += [(change.path, definition) for definition in _attribute(graph, change, edited)]

    ordered = sorted(
        edited, key=lambda symbol: (symbol.is_test, symbol.kind not in CALLABLE_KINDS, symbol.path, symbol.key)
    )
    for symbol in ordered[:room]:
        candidate = draft.add(symbol, 1.0, "changed since the last commit", CHANGED)
        candidate.source_worth, candidate.telling_lines = 1.0, edited[symbol]
        if not symbol.is_test and len(draft.focus) <= room // _ENTITIES_PER_FOCUS:
            draft.focus.append(symbol)
    draft.overflow[CHANGED] += len(ordered[room:])
    for path, definition in removed[:room]:
        _add_removed(draft, graph, path, definition, room // _ENTITIES_PER_FOCUS + 1)
    draft.overflow["removed"] += len(removed[room:])
    return bool(edited or removed)


def _attribute(graph: Graph, change: FileChange, edited: dict[Symbol, set[int]]) -> list[Definition]:
    """Add the file's edited symbols to `edited`, and return the definitions that it no longer has."""
    file, language = graph.file(change.path), language_of(change.path)
    symbols = graph.symbols_of_file(file.file_id) if file else []
    for line, symbol in zip(change.added, graph.symbols_at(file.file_id, change.added) if file else (), strict=True):
        edited[graph.symbol(symbol.outer)].add(line)
    if not change.removed or language is None:
        return []
    old = language.extract(change.path, change.old_text).definitions
    owners = {line: old[d.outer] for d in old for line in range(d.start_line, d.end_line + 1)}
    surviving = {(symbol.qualified_name, symbol.suffix): symbol for symbol in symbols}
    gone = {}
    for old_line, place in change.removed.items():
        owner = owners[old_line]
        if survivor := surviving.get((owner.qualified_name, owner.suffix)):
            edited[survivor].add(min(max(place, survivor.start_line), survivor.end_line))
        elif owner is not old[0]:
            gone[owner.qualified_name] = owner
    return list(gone.values())


def _add_removed(draft: Draft, graph: Graph, path: str, definition: Definition, limit: int) -> None:
    """Its calls no longer resolve, so they are found by name."""
    name = f"{path}::{definition.qualified_name}"
    calls: dict[int, list[int]] = defaultdict(list)
    for source, line in graph.unresolved_calls_named(definition.name):
        calls[source].append(line)
    callers = sorted(filter(draft.allows, graph.symbols(calls)), key=lambda symbol: (symbol.is_test, symbol.id))
    for caller in callers[:limit]:
        draft.add(caller, 0.8, f"possibly calls the removed {definition.qualified_name}", "callers", calls[caller.key])
    count = sum(map(len, calls.values()))
    text = f"{name} is gone; {counted(count, 'unresolved call')} of that name"
    draft.notes.append(Note("removed", text, frozenset(), {"id": name, "unresolved_calls": count}))
