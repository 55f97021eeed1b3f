"""Find a field's hand-written getter and setter, through which other code uses the field."""

import re
from collections.abc import Iterable

from synapses_graph.context.impact.dependents import Dependent
from synapses_graph.index.graph import Graph
from synapses_graph.model import EdgeKind, Symbol, SymbolKind

_ACCESSOR_PREFIXES = ("", "get", "set", "is", "with")
_ACCESSOR = re.compile(r"(get|is|has|set)[A-Z_]\w*")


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


def is_accessor_replaced(removed: str, path: str, line: str, used: Iterable[Symbol]) -> bool:
    """A line that names only the property, as `post.title` does, works with any accessor or with a public field."""
    accessor = _ACCESSOR.fullmatch(removed)
    if accessor is None or removed in line:
        return False
    name = _letters(removed.removeprefix(accessor[1]))
    methods = [prefix + name for prefix in (("set",) if accessor[1] == "set" else ("", "get", "is", "has"))]
    return any(
        _letters(symbol.name) in methods
        if symbol.kind is SymbolKind.METHOD
        else _letters(symbol.name) == name and "public" in symbol.signature.split()
        for symbol in used
        if symbol.path == path
    )


def property_names(method: str) -> list[str]:
    """Return the names by which a form or another language uses an accessor: `fullName` and `full_name`."""
    if (accessor := _ACCESSOR.fullmatch(method)) is None:
        return []
    name = method.removeprefix(accessor[1])
    name = name[0].lower() + name[1:]
    return [name, re.sub("(?=[A-Z])", "_", name).lower()]


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
