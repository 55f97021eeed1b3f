"""Find a field's hand-written getter and setter, through which other code uses the field."""

from synapses_graph.context.impact.dependents import Dependent
from synapses_graph.index.graph import Graph
from synapses_graph.model import EdgeKind, Symbol, SymbolKind

_ACCESSOR_PREFIXES = ("", "get", "set", "is", "with")


def find_accessors(graph: Graph, field: Symbol) -> list[Dependent]:
    """Return the methods of the field's own class that are named after it and use it."""
    owner = graph.owner(field) if field.kind is SymbolKind.VARIABLE else None
    if owner is None or owner.kind is SymbolKind.FILE:
        return []
    lines: dict[Symbol, set[int]] = {}
    for edge in graph.edges_to(field.key, EdgeKind.REFERENCES):
        user = graph.symbol(edge.source)
        if user.kind is SymbolKind.METHOD and is_named_after(user.name, field.name) and graph.owner(user) == owner:
            lines.setdefault(user, {user.name_line}).add(edge.line)
    why = f"is an accessor of {field.qualified_name}"
    return [Dependent(user, why, use_lines=sorted(lines[user])) for user in sorted(lines, key=lambda user: user.id)]


def is_named_after(method: str, field: str) -> bool:
    return any(_letters(method) == prefix + _letters(field) for prefix in _ACCESSOR_PREFIXES)


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
