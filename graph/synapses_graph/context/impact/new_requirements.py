"""Find the classes that lack a method which a diff adds to their interface or abstract base."""

from collections.abc import Callable, Iterator

from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.model import EdgeKind, Symbol, SymbolKind

_TO_BASE = (EdgeKind.INHERITS, EdgeKind.IMPLEMENTS)
_FAMILIES = ("java", "c#", "php")  # In these, a method without a body ends with a semicolon.


def classes_lacking_new_methods(graph: Graph, diff: SymbolDiff) -> Iterator[tuple[Symbol, ChangedSymbol]]:
    """A dependency's base class or a code generator may supply the method, so these are not proven to be broken."""

    def heirs(type_: Symbol) -> list[Symbol]:
        return graph.symbols(edge.source for kind in _TO_BASE for edge in graph.edges_to(type_.key, kind))

    def bases(type_: Symbol) -> list[Symbol]:
        return graph.symbols(edge.target for edge in graph.edges_from(type_.key) if edge.kind in _TO_BASE)

    for added in diff.symbols:
        method = added.symbol if added.change is ChangeKind.ADDED else None
        if method is None or not _is_abstract(graph, method) or (owner := graph.owner(method)) is None:
            continue
        for heir in _closure(owner, heirs):
            if heir.kind is not SymbolKind.INTERFACE and "abstract" not in heir.signature.split():
                members = (member for base in _closure(heir, bases) for member in graph.members(base))
                if not any(m.name.lower() == method.name.lower() and not _is_abstract(graph, m) for m in members):
                    yield heir, added


def _is_abstract(graph: Graph, method: Symbol) -> bool:
    language = language_of(method.path)
    if method.kind is not SymbolKind.METHOD or language is None or language.family not in _FAMILIES:
        return False
    text = "\n".join(graph.lines(method.file_id)[method.start_line - 1 : method.end_line])
    owner = graph.owner(method)
    is_declared = "abstract" in method.signature.split() or (owner is not None and owner.kind is SymbolKind.INTERFACE)
    return is_declared and text.rstrip().endswith(";") and "=>" not in text and "@method" not in text


def _closure(start: Symbol, neighbours: Callable[[Symbol], list[Symbol]]) -> list[Symbol]:
    found, seen = [start], {start.key}
    for type_ in found:
        fresh = {symbol.key: symbol for symbol in neighbours(type_) if symbol.key not in seen}
        seen.update(fresh)
        found += fresh.values()
    return found
