"""State what the graph and the team know of a packet's entities, so that the model does not have to find it out."""

from collections.abc import Iterator, Sequence

from synapses_graph.context.draft import PacketNote
from synapses_graph.context.nearest_tests import nearest_tests
from synapses_graph.context.neighbours import HIERARCHY_KINDS, NeighbourFinder
from synapses_graph.context.reply import count_noun
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, EdgeKind, Symbol, symbol_key
from synapses_graph.text import one_line

_MAX_CYCLE_SEARCH_FILES = 300
_MAX_NOTE_CHARS = 300
_NOTE_LABELS_BY_SECTION = {"violations": "Broken rule", "episodes": "Past", "adrs": "ADR", "rules": "Rule"}


def graph_facts(graph: Graph, symbol: Symbol) -> Iterator[str]:
    neighbours = NeighbourFinder(graph)
    users = [n.symbol for n in neighbours.users(symbol) if not n.symbol.is_test]
    yield f"used from {count_noun(len(users), 'place')} in {count_noun(len({user.path for user in users}), 'file')}"
    if subtypes := sum(graph.count_edges_to(symbol.key, kind) for kind in HIERARCHY_KINDS):
        yield f"extended or overridden {count_noun(subtypes, 'time')}"
    if symbol.kind in CALLABLE_KINDS | CLASS_KINDS and not symbol.is_test:
        tests = nearest_tests(neighbours, symbol)
        yield f"reached by {count_noun(len(tests), 'test')}" if tests else "no known test reaches it"


def import_cycle(graph: Graph, symbol: Symbol) -> list[str]:
    """Return the shortest cycle of imports through a symbol's file, among the nearest files."""
    start = symbol_key(symbol.file_id)
    chains, reached = {start: [symbol.path]}, [start]
    for file in reached:
        imported = (edge.target for edge in graph.edges_from(file) if edge.kind is EdgeKind.IMPORTS)
        for other in sorted(graph.symbols(imported), key=lambda other: other.path):
            if other.key == start:
                return [*chains[file], other.path]
            if other.key not in chains and len(chains) < _MAX_CYCLE_SEARCH_FILES:
                chains[other.key] = [*chains[file], other.path]
                reached.append(other.key)
    return []


def notes_as_prompt_lines(notes: Sequence[PacketNote], labels: dict[int, str]) -> Iterator[str]:
    """Yield a line for each note on the labelled entities, the most pressing kind first."""
    for section, kind in _NOTE_LABELS_BY_SECTION.items():
        for note in notes:
            about = [label for key, label in labels.items() if key in note.about_keys]
            if note.section == section and (about or not note.about_keys):
                yield f"{kind}{' on ' if about else ''}{', '.join(about[:3])}: {one_line(note.text, _MAX_NOTE_CHARS)}"
