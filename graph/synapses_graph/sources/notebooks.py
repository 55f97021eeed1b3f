"""Read a Jupyter notebook as a script of its cells. Outputs, attachments and metadata are dropped before all else.

Every line number in the index is one of this script. So running a notebook again, or saving it with another layout,
changes nothing. Replies turn such a number back into a cell and a line.
"""

import json
import re
from bisect import bisect_right
from functools import cached_property
from typing import Final, NamedTuple

import msgspec
from msgspec import Struct

from synapses_graph.model import Json

CODE_MARKER: Final = "# %% code"
_PROSE_MARKER = "# %% text"
UNREADABLE_PREFIX: Final = "# unreadable: "  # The script of such a notebook is this, and the reason.
_MARKERS = (CODE_MARKER, _PROSE_MARKER)
_EMBEDDED_DATA = re.compile(r"(?<=;base64,)[\w+/=\s]{100,}")


class _Cell(Struct):
    cell_type: str
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # Format 3 has a code cell's source here.


class _Worksheet(Struct):
    cells: list[_Cell]


class _Language(Struct):
    name: str | None = None
    language: str | None = None


class _Metadata(Struct):
    kernelspec: _Language | None = None
    language_info: _Language | None = None


class _Notebook(Struct):
    cells: list[_Cell] = []
    worksheets: list[_Worksheet] = []  # Format 3 has the cells here.
    metadata: _Metadata | None = None

    @property
    def language(self) -> str:
        metadata = self.metadata or _Metadata()
        kernel, info = metadata.kernelspec or _Language(), metadata.language_info or _Language()
        return info.name or kernel.language or "python"


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def script_of_notebook(text: str) -> str:
    try:
        notebook = _decode(text.strip() or "{}")
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        return f"{UNREADABLE_PREFIX}not a valid notebook ({error})"
    if not re.search("(?i)python|pyspark", notebook.language):
        return f"{UNREADABLE_PREFIX}a notebook in {notebook.language[:20]!r}, and only Python's are parsed"
    cells = notebook.cells or [cell for worksheet in notebook.worksheets for cell in worksheet.cells]
    return "".join(f"{line}\n" for cell in cells for line in _lines_of(cell))


def _decode(text: str) -> _Notebook:
    try:
        return msgspec.json.decode(text, type=_Notebook)
    except msgspec.DecodeError as error:
        try:  # Jupyter writes with this decoder's leniency, so an output may hold `NaN` or half of a surrogate pair.
            return msgspec.convert(json.loads(text), _Notebook)
        except json.JSONDecodeError:
            raise error from None


def _lines_of(cell: _Cell) -> list[str]:
    source = "".join(cell.source or cell.input or "").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    source, is_code = source.encode(errors="replace").decode(), cell.cell_type == "code"
    if not is_code:
        source = _EMBEDDED_DATA.sub(lambda data: "\n" * data[0].count("\n"), source)
    lines = [line if is_code else f"# {line}".rstrip() for line in source.split("\n")] if source else []
    # A space keeps a user's own line from starting a cell.
    return [CODE_MARKER if is_code else _PROSE_MARKER, *(f"{line} " if line in _MARKERS else line for line in lines)]


def without_markers(lines: list[str]) -> list[str]:
    """Markers look alike, so a diff could take the one of a new cell for a change to its neighbour."""
    return ["" if line in _MARKERS else line for line in lines]


class CellLine(NamedTuple):
    """A place in a notebook. Cells of every type count from 1, and so do their lines. Line 0 is the cell's marker."""

    cell: int
    line: int

    def __str__(self) -> str:
        return f"cell {self.cell}:{self.line}"

    def to_json(self) -> Json:
        return {"cell": self.cell, "cell_line": self.line}


class NotebookLines(list[str]):
    """The lines of a notebook's script."""

    @cached_property
    def markers(self) -> list[int]:
        return [number for number, line in enumerate(self, 1) if line in _MARKERS]

    def place_of(self, number: int) -> CellLine:
        cell = bisect_right(self.markers, number)
        return CellLine(cell, number - self.markers[cell - 1] if cell else 0)

    def lines_of_cell(self, cell: int) -> range:
        """Return the numbers of a cell's lines with its marker, or none if there is no such cell."""
        bounds = [*self.markers[cell - 1 : cell + 1], len(self)]
        return range(*bounds[:2]) if 1 <= cell <= len(self.markers) else range(0)
