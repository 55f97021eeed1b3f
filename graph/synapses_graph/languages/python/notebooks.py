"""Read the script of a notebook. Each cell is a symbol, and a code cell owns the uses at its top level."""

import re
from bisect import bisect_right
from itertools import accumulate

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures
from synapses_graph.languages.language import Language
from synapses_graph.languages.python.framework_names import PythonFrameworkNames
from synapses_graph.languages.python.magics import without_magics
from synapses_graph.languages.scopes import NameBinding
from synapses_graph.model import SymbolKind
from synapses_graph.sources.notebooks import CODE_MARKER, NotebookLines

_is_code = re.compile(r"\s*[^\s#]").match


class NotebookExtractor(PythonFrameworkNames):
    def __init__(self, language: Language, path: str, text: str) -> None:
        self._lines = lines = NotebookLines(text.split("\n"))
        python = list(lines)
        for cell, marker in enumerate(lines.markers, 1):
            python[marker - 1] = "pass"  # A statement ends the blocks of the cell above, which a comment would not.
            if lines[marker - 1] == CODE_MARKER:
                last = lines.lines_of_cell(cell)[-1]
                python[marker:last] = without_magics(lines[marker:last])
        self._line_ends = list(accumulate(len(line.encode()) + 1 for line in python))
        self._cell_starts = [self._line_ends[marker - 2] for marker in lines.markers if marker > 1]
        self._cell_of_variable: dict[str, int] = {}
        self._explanation_line = 0
        super().__init__(language, path, "\n".join(python))

    def define_variable(
        self, name: Node, statement: Node, value: NameBinding, kind: SymbolKind = SymbolKind.VARIABLE
    ) -> None:
        """Notebooks reuse names such as `model` for unrelated things, so each cell's variable is its own symbol."""
        if self.scope is self.file_scope:
            text, cell = self.source_text(name), bisect_right(self._cell_starts, name.start_byte)
            if self._cell_of_variable.get(text, cell) != cell:
                self.drafts[0].member_variables.pop(text, None)
            self._cell_of_variable[text] = cell
        super().define_variable(name, statement, value, kind)

    def position_when_called(self, node: Node) -> int:
        """A function is written for the names as its own cell leaves them, and not for what a later cell redefines."""
        later = bisect_right(self._cell_starts, node.start_byte)
        return self._cell_starts[later] if later < len(self._cell_starts) else super().position_when_called(node)

    def on_cell(self, marker: Node, _: Captures) -> None:
        cell, line = self._lines.place_of(marker.start_point[0] + 1)
        numbers = self._lines.lines_of_cell(cell)[1:]
        if line or not numbers:
            return
        code = [number for number in numbers if _is_code(self._lines[number - 1])]
        kind, first = (SymbolKind.CELL, code[0]) if code else (SymbolKind.SECTION, numbers[0])
        draft = self.define(kind, marker, marker, self._lines[first - 1], f"cell {cell}")
        draft.end, definition = self._line_ends[numbers[-1] - 1], draft.definition
        definition.start_line = definition.body_line = numbers[0]
        definition.name_line = definition.header_end = first
        definition.end_line = numbers[-1]
        # The text just above a code cell explains it, so a search for those words should find the code.
        definition.doc_start_line = self._explanation_line if code else 0
        self._explanation_line = 0 if code else numbers[0]
