"""Build the postings of a batch of files. A segment is never edited: a changed file moves to a new one.

A document is a symbol with the lines that are its own. A nested function counts as part of its outer one, unless
that is a module in all but name, as JavaScript's factories are.
"""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby
from operator import add
from typing import Final, NamedTuple

from msgspec import Struct

from synapses_graph.index.fulltext.inversion import Inversion
from synapses_graph.languages.text.exclusions import is_generated
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, TYPE_KINDS, Kind, Symbol

NAME_PREFIX: Final = ":"  # Marks a term of a symbol's name. A file's name is its path.
KINDS: Final = tuple(Kind)

_FACTORY_LINES = 150
_FACTORY_FUNCTIONS = 5
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_SIDE_PATH = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|tutorials?|galleries|benchmarks?|asv_bench|_?vendor|third_?party|extern)/"
    r"|-\d+\.\d+[.\d]*\.js$"  # A library that was copied in, such as `jquery-3.5.1.js`.
)


class Columns(NamedTuple):
    """A row of a segment's table of documents."""

    file_id: int
    ordinal: int
    parent_distance: int  # How many documents back its parent is. It may be negative.
    kind: int
    is_test: int
    is_side: int  # Documentation, an example, a vendored copy or generated code.
    code_lines: int  # Without the signature and the doc.
    body_length: int
    name_length: int


class Segment(Struct, array_like=True):
    documents: bytes
    postings: list[tuple[str, bytes]]


class SegmentBuilder:
    def __init__(self) -> None:
        self._rows: list[tuple[int, ...]] = []  # The columns before the lengths.
        self._bodies, self._names = Inversion(), Inversion(NAME_PREFIX)

    def add_file(self, symbols: Sequence[Symbol], text: str) -> None:
        """`symbols` are all those of one file, in order."""
        file = symbols[0]
        documents = _documents_among(symbols)
        numbers = {symbol.key: number for number, symbol in enumerate(documents)}
        # A method that is declared outside its type is still ranked with it, if the type is in this file.
        types = {s.qualified_name: number for number, s in enumerate(documents) if s.kind in TYPE_KINDS}
        is_side = bool(_SIDE_PATH.search(file.path)) or is_generated(text)
        for number, (symbol, body) in enumerate(zip(documents, _own_text(documents, text), strict=True)):
            name = file.path.rpartition(".")[0] if symbol is file else symbol.name
            owner = symbol.qualified_name.removesuffix(symbol.name)[:-1] if symbol.kind is Kind.METHOD else ""
            parent = numbers.get(symbol.parent or file.key, 0)
            if owner and documents[parent].kind not in CLASS_KINDS:
                parent, body = types.get(owner, parent), f"{owner}\n{body}"
            place = (file.file_id, symbol.key - file.key, number - parent)
            code_lines = max(symbol.end_line - symbol.body_line + 1, 1)
            self._rows.append((*place, _KIND_NUMBERS[symbol.kind], symbol.is_test, is_side, code_lines))
            self._bodies.add(body)
            self._names.add(name)

    def finish(self) -> Segment:
        (names, name_lengths), (bodies, body_lengths) = self._names.finish(), self._bodies.finish()
        rows = map(add, self._rows, zip(body_lengths, name_lengths, strict=True))
        return Segment(array("i", chain.from_iterable(rows)).tobytes(), names + bodies)


def _documents_among(symbols: Sequence[Symbol]) -> list[Symbol]:
    inside = Counter[int | None]()  # How many functions each holds, at any depth.
    for symbol in reversed(symbols):
        if symbol.outer != symbol.key:
            inside[symbol.parent] += inside[symbol.key] + (symbol.kind in CALLABLE_KINDS)
    documents, opened = [], set[int | None]()
    for symbol in symbols:
        if symbol.outer == symbol.key or symbol.parent in opened:
            documents.append(symbol)
            is_factory = symbol.line_count >= _FACTORY_LINES and inside[symbol.key] >= _FACTORY_FUNCTIONS
            if is_factory or symbol.kind in CLASS_KINDS:
                opened.add(symbol.key)
    return documents


def _own_text(documents: list[Symbol], text: str) -> list[str]:
    lines = text.split("\n")
    owners = [0] * len(lines)
    for number, symbol in enumerate(documents):  # Parents come first, so their members take lines from them.
        owners[symbol.doc_line - 1 : symbol.end_line] = [number] * (symbol.end_line - symbol.doc_line + 1)
    own: list[list[str]] = [[] for _ in documents]
    start = 0
    for number, run in groupby(owners):
        end = start + len(list(run))
        own[number] += lines[start:end]
        start = end
    return ["\n".join(part) for part in own]
