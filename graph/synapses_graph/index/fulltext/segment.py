"""Build the postings of a batch of files. A segment is never edited: a changed file moves to a new one.

A document is a symbol with its lines, less those of its members. A nested function counts as part of its outer
function, unless that one is so large that it serves as a module, as JavaScript's factory functions do.
"""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby
from operator import add
from typing import Final, NamedTuple

from msgspec import Struct

from synapses_graph.index.fulltext.inverted_index import PostingsBuilder
from synapses_graph.languages.text.exclusions import is_generated
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, TYPE_KINDS, Symbol, SymbolKind

NAME_TERM_PREFIX: Final = ":"  # This marks the terms of a symbol's name. A file's name is its path.
SYMBOL_KINDS: Final = tuple(SymbolKind)

_MIN_FACTORY_LINES = 150
_MIN_FUNCTIONS_IN_FACTORY = 5
_KIND_NUMBERS = {kind: number for number, kind in enumerate(SYMBOL_KINDS)}
_AUXILIARY_CODE_PATH = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|tutorials?|galleries|benchmarks?|asv_bench|_?vendor|third_?party|extern)/"
    r"|-\d+\.\d+[.\d]*\.js$"  # This is a copied library, such as `jquery-3.5.1.js`.
)


class DocumentRow(NamedTuple):
    file_id: int
    ordinal: int
    parent_distance: int  # The parent is this many documents earlier. The distance may be negative.
    kind: int
    is_test: int
    is_auxiliary: int  # The file is documentation, an example, a vendored copy or generated code.
    code_lines: int  # The signature and the doc comment are not counted.
    body_term_count: int
    name_term_count: int


class PostingsSegment(Struct, array_like=True):
    document_table: bytes
    postings: list[tuple[str, bytes]]


class SegmentBuilder:
    def __init__(self) -> None:
        self._rows: list[tuple[int, ...]] = []  # These rows lack the two term counts, which `finish` adds.
        self._body_postings, self._name_postings = PostingsBuilder(), PostingsBuilder(NAME_TERM_PREFIX)

    def add_file(self, symbols: Sequence[Symbol], text: str) -> None:
        """Add the documents of one file, given all of its symbols in order."""
        file = symbols[0]
        documents = _symbols_to_index(symbols)
        numbers = {symbol.key: number for number, symbol in enumerate(documents)}
        # A method that is declared outside its type is still ranked with it, if the type is in this file.
        types = {s.qualified_name: number for number, s in enumerate(documents) if s.kind in TYPE_KINDS}
        is_auxiliary = bool(_AUXILIARY_CODE_PATH.search(file.path)) or is_generated(text)
        for number, (symbol, body) in enumerate(zip(documents, _document_texts(documents, text), strict=True)):
            name = file.path.rpartition(".")[0] if symbol is file else symbol.name
            owner = symbol.qualified_name.removesuffix(symbol.name)[:-1] if symbol.kind is SymbolKind.METHOD else ""
            parent = numbers.get(symbol.parent_key or file.key, 0)
            if owner and documents[parent].kind not in CLASS_KINDS:
                parent, body = types.get(owner, parent), f"{owner}\n{body}"
            place = (file.file_id, symbol.key - file.key, number - parent)
            code_lines = max(symbol.end_line - symbol.body_line + 1, 1)
            self._rows.append((*place, _KIND_NUMBERS[symbol.kind], symbol.is_test, is_auxiliary, code_lines))
            self._body_postings.add_document(body)
            self._name_postings.add_document(name)

    def finish(self) -> PostingsSegment:
        (names, name_lengths), (bodies, body_lengths) = self._name_postings.finish(), self._body_postings.finish()
        rows = map(add, self._rows, zip(body_lengths, name_lengths, strict=True))
        return PostingsSegment(array("i", chain.from_iterable(rows)).tobytes(), names + bodies)


def _symbols_to_index(symbols: Sequence[Symbol]) -> list[Symbol]:
    inside = Counter[int | None]()  # This counts the functions in each symbol, at any depth.
    for symbol in reversed(symbols):
        if symbol.outermost_key != symbol.key:
            inside[symbol.parent_key] += inside[symbol.key] + (symbol.kind in CALLABLE_KINDS)
    documents, containers = [], set[int | None]()
    for symbol in symbols:
        if symbol.outermost_key == symbol.key or symbol.parent_key in containers:
            documents.append(symbol)
            is_factory = symbol.line_count >= _MIN_FACTORY_LINES and inside[symbol.key] >= _MIN_FUNCTIONS_IN_FACTORY
            if is_factory or symbol.kind in CLASS_KINDS:
                containers.add(symbol.key)
    return documents


def _document_texts(documents: list[Symbol], text: str) -> list[str]:
    if len(documents) == 1:
        return [text]
    lines = text.split("\n")
    owners = [0] * len(lines)
    for number, symbol in enumerate(documents):  # Parents come first, so their members take lines from them.
        owners[symbol.doc_start_line - 1 : symbol.end_line] = [number] * (symbol.end_line - symbol.doc_start_line + 1)
    own_lines: list[list[str]] = [[] for _ in documents]
    start = 0
    for number, run in groupby(owners):
        end = start + len(list(run))
        own_lines[number] += lines[start:end]
        start = end
    return ["\n".join(part) for part in own_lines]
