"""Put the uncommitted changes in a draft: the symbols that were edited, and the uses that they break."""

from synapses_graph.context.draft import CHANGED, Draft, Note
from synapses_graph.context.impact.breaks import Break, find_breaks
from synapses_graph.context.impact.diff import Change, Changed, read_diff, unread_in
from synapses_graph.context.reply import counted
from synapses_graph.context.request import Request
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import Unread
from synapses_graph.model import CALLABLE_KINDS, Confidence, Kind
from synapses_graph.sources.git import in_repository
from synapses_graph.sources.submodules import WORKING

# For each ten entities that fit, one changed symbol gets its callers and tests.
_ENTITIES_PER_FOCUS = 10


def add_changes(draft: Draft, graph: Graph, request: Request, unread: list[Unread]) -> bool:
    """Return whether there are any."""
    root, wanted, room = request.root, request.wanted, request.max_listed_entities
    if not in_repository(root):
        return False
    in_scope = draft.in_scope or wanted
    diff = read_diff(graph, root, WORKING, lambda path: wanted(path) and in_scope(path))
    edited = [(item.symbol, item) for item in diff.symbols if item.symbol is not None]
    edited.sort(key=lambda pair: (pair[0].is_test, pair[0].kind not in CALLABLE_KINDS, pair[0].path, pair[0].key))
    for symbol, item in edited[:room]:
        how = "changed" if item.change is Change.EDITED else item.change
        candidate = draft.add(symbol, 1.0, f"{how} since the last commit", CHANGED)
        candidate.source_worth = 1.0
        candidate.telling_lines = {line for line in item.lines if line >= symbol.start_line}
        if not symbol.is_test and len(draft.focus) <= room // _ENTITIES_PER_FOCUS:
            draft.focus.append(symbol)
    draft.overflow[CHANGED] += len(edited[room:])

    breaks = [item for item in find_breaks(graph, root.name, diff) if draft.allows(item.user)]
    breaks.sort(key=lambda item: (item.is_doubt, item.confidence))
    for found in breaks[:room]:
        section = "callers" if found.is_doubt else "broken"
        section = "possible_callers" if found.confidence is Confidence.POSSIBLE else section
        draft.add(found.user, 0.9 if section == "broken" else 0.4, found.why, section, found.lines)
    draft.overflow["broken"] += len(breaks[room:])
    removed = [item for item in diff.symbols if item.symbol is None and item.old and item.old.kind is not Kind.FILE]
    draft.notes += [_removal(item, breaks) for item in removed[:room]]
    draft.overflow["removed"] += len(removed[room:])
    draft.unread += unread_in(diff, unread)
    return bool(diff.symbols or diff.unread)


def _removal(item: Changed, breaks: list[Break]) -> Note:
    uses = [found for found in breaks if found.cause is item]
    possible = sum(len(found.lines) for found in uses if found.confidence is Confidence.POSSIBLE)
    proven = sum(len(found.lines) for found in uses) - possible
    counts = f"{counted(proven, 'use')} left behind, {counted(possible, 'unresolved call')} of that name"
    data = {"id": item.id, "broken_uses": proven, "unresolved_calls": possible}
    return Note("removed", f"{item.id} is gone; {counts}", frozenset(), data)
