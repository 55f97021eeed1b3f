"""Put the uncommitted changes in a draft: the symbols that were edited, and the uses that they break."""

from synapses_graph.context.draft import CHANGED_SECTION, PacketDraft, PacketNote
from synapses_graph.context.impact.breakages import Breakage, find_breakages
from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, read_symbol_diff, unread_in_diff
from synapses_graph.context.reply import count_noun
from synapses_graph.context.request import PacketRequest
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import UnreadFile
from synapses_graph.model import CALLABLE_KINDS, Confidence, SymbolKind
from synapses_graph.sources.git import in_repository
from synapses_graph.sources.submodules import WORKING

# For each ten entities that fit, one changed symbol gets its callers and tests.
_ENTITIES_PER_FOCUS_SYMBOL = 10


def add_uncommitted_changes(draft: PacketDraft, graph: Graph, request: PacketRequest, unread: list[UnreadFile]) -> bool:
    """Add the changes to the draft, and return whether there are any."""
    root, is_selected, room = request.root, request.is_indexed_path, request.max_listed_entities
    if not in_repository(root):
        return False
    in_scope = draft.in_scope or is_selected
    diff = read_symbol_diff(graph, root, WORKING, lambda path: is_selected(path) and in_scope(path))
    edited = [(item.symbol, item) for item in diff.symbols if item.symbol is not None]
    edited.sort(key=lambda pair: (pair[0].is_test, pair[0].kind not in CALLABLE_KINDS, pair[0].path, pair[0].key))
    for symbol, item in edited[:room]:
        how = "changed" if item.change is ChangeKind.EDITED else item.change
        candidate = draft.add(symbol, 1.0, f"{how} since the last commit", CHANGED_SECTION)
        candidate.snippet_priority = 1.0
        candidate.preferred_lines = {line for line in item.edited_lines if line >= symbol.start_line}
        if not symbol.is_test and len(draft.focus) <= room // _ENTITIES_PER_FOCUS_SYMBOL:
            draft.focus.append(symbol)
    draft.overflow_counts[CHANGED_SECTION] += len(edited[room:])

    old_linker = diff.old_linker(graph, root.name)
    breaks = [item for item in find_breakages(graph, diff, old_linker) if draft.is_in_scope(item.user)]
    breaks.sort(key=lambda item: (item.is_uncertain, item.confidence))
    for breakage in breaks[:room]:
        section = "callers" if breakage.is_uncertain else "broken"
        section = "possible_callers" if breakage.confidence is Confidence.POSSIBLE else section
        draft.add(breakage.user, 0.9 if section == "broken" else 0.4, breakage.why, section, breakage.lines)
    draft.overflow_counts["broken"] += len(breaks[room:])
    removed = [item for item in diff.symbols if not item.symbol and item.old and item.old.kind is not SymbolKind.FILE]
    draft.notes += [_removal_note(item, breaks) for item in removed[:room]]
    draft.overflow_counts["removed"] += len(removed[room:])
    draft.unread += unread_in_diff(diff, unread)
    return bool(diff.symbols or diff.uncompared)


def _removal_note(item: ChangedSymbol, breaks: list[Breakage]) -> PacketNote:
    uses = [use for use in breaks if use.cause is item]
    possible = sum(len(use.lines) for use in uses if use.confidence is Confidence.POSSIBLE)
    proven = sum(len(use.lines) for use in uses) - possible
    counts = f"{count_noun(proven, 'use')} left behind, {count_noun(possible, 'unresolved call')} of that name"
    data = {"id": item.id, "broken_uses": proven, "unresolved_calls": possible}
    return PacketNote("removed", f"{item.id} is gone; {counts}", frozenset(), data)
