"""Symbols of notebooks, which are cited by cell and line."""

from msgspec.structs import asdict

from synapses_graph.model import Json, Symbol, SymbolKind
from synapses_graph.sources.notebooks import CellLine, NotebookLines


class NotebookSymbol(Symbol, frozen=True):
    first: CellLine
    last: CellLine

    @classmethod
    def of(cls, symbol: Symbol, lines: NotebookLines) -> "NotebookSymbol":
        return cls(**asdict(symbol), first=lines.place_of(symbol.start_line), last=lines.place_of(symbol.end_line))

    @property
    def line_range(self) -> str:
        if self.kind is SymbolKind.FILE:
            return f"cells 1-{self.last.cell}" if self.last.cell > 1 else "cell 1"
        return f"{self.first}-{self.last.line}" if self.line_count > 1 else str(self.first)

    def to_json(self) -> Json:
        return super().to_json() | ({} if self.kind is SymbolKind.FILE else self.first.to_json())
