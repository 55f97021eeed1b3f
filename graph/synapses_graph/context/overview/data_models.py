"""Find a project's data models: the classes that an ORM stores, and the tables that no class stands for."""

from synapses_graph.context.overview.product_files import Place, ProductFiles
from synapses_graph.model import CLASS_KINDS, EdgeKind, Symbol, SymbolKind, symbol_key
from synapses_graph.wiring.rows import DeclaresRow, DropsRow, ProvidesRow, UsesRow
from synapses_graph.wiring.tables import TABLES, is_migration

_BASE_NAMES = ("Model", "Base", "BaseModel", "BaseEntity", "ApplicationRecord")


def find_data_models(product: ProductFiles) -> list[Place]:
    """Return the models and tables, the most used first."""
    graph = product.graph
    provided: dict[int, str] = {}
    declared: dict[str, Place] = {}
    used: set[str] = set()
    for file, row in product.rows:
        if type(row) is ProvidesRow and row.namespace == TABLES and not row.is_guess:
            provided.setdefault(row.symbol or symbol_key(file.file_id, row.owner), row.key)
        elif type(row) is DeclaresRow and row.kind is SymbolKind.TABLE:
            declared.setdefault(row.key, Place(file.path, row.line, "table", row.name))
        elif type(row) is DropsRow and row.namespace == TABLES:  # Migrations sort in the order in which they run.
            declared.pop(row.key, None)
        elif type(row) is UsesRow and row.namespace == TABLES:
            used.add(row.key)
    symbols = [s for s in graph.symbols(provided) if not is_migration(s.path) and s.file_id in product.by_id]
    symbols = [symbol for symbol in symbols if not _is_base(symbol) and not _is_field(product, symbol)]
    symbols = [symbol for symbol in symbols if not symbol.name.endswith("ViewModel")]  # It may embed a stored struct.
    symbols.sort(key=lambda symbol: (symbol.kind not in CLASS_KINDS, -_count_uses(product, symbol), symbol.id))
    stored_in = {provided[symbol.key] for symbol in symbols if symbol.kind in CLASS_KINDS}
    places = [
        Place(symbol.path, symbol.name_line, "model" if symbol.kind in CLASS_KINDS else "table", symbol.name)
        for symbol in symbols
        if symbol.kind in CLASS_KINDS or provided[symbol.key] not in stored_in
    ]
    # Beside an ORM, a table that only a migration or a string names has often been dropped, or is another database's.
    tables = [
        place
        for key, place in declared.items()
        if key not in provided.values() and (key in used or _is_schema(place.path))
    ]
    return places + sorted(p for p in tables if not places or (p.path.endswith(".sql") and not is_migration(p.path)))


def _is_schema(path: str) -> bool:
    return path.endswith(".sql") or is_migration(path)


def _is_field(product: ProductFiles, symbol: Symbol) -> bool:
    """A relation's field stands for its join table, and has another name."""
    owner = product.graph.owner(symbol)
    return symbol.kind not in CLASS_KINDS and owner is not None and owner.kind in CLASS_KINDS


def _is_base(symbol: Symbol) -> bool:
    return symbol.name in _BASE_NAMES or "abstract " in symbol.signature


def _count_uses(product: ProductFiles, symbol: Symbol) -> int:
    return sum(product.graph.count_edges_to(symbol.key, kind) for kind in (EdgeKind.REFERENCES, EdgeKind.CALLS))
