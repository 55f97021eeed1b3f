"""The vocabulary of the graph: symbols, edges and their kinds."""

from enum import IntEnum, StrEnum
from typing import Any, Final

from msgspec import Struct

Json = dict[str, Any]

REDACTED: Final = "<redacted>"  # In source, it stands for the value of a secret.

# A symbol's key is its file's number followed by its ordinal in that file, so a file's rows form one range.
ORDINAL_BITS: Final = 16
MAX_SYMBOLS_PER_FILE: Final = 1 << ORDINAL_BITS


def symbol_key(file_id: int, ordinal: int = 0) -> int:
    return file_id << ORDINAL_BITS | ordinal


def key_range(file_id: int) -> tuple[int, int]:
    """Return the first and last key that a file's symbols can have."""
    return symbol_key(file_id), symbol_key(file_id + 1) - 1


class Kind(StrEnum):
    FILE = "file"
    MODULE = "module"
    CLASS = "class"
    INTERFACE = "interface"
    ENUM = "enum"
    TYPE = "type"
    FUNCTION = "function"
    METHOD = "method"
    VARIABLE = "variable"
    MACRO = "macro"
    SECTION = "section"


CALLABLE_KINDS: Final = frozenset({Kind.FUNCTION, Kind.METHOD})
CLASS_KINDS: Final = frozenset({Kind.CLASS, Kind.INTERFACE, Kind.ENUM})
TYPE_KINDS: Final = CLASS_KINDS | {Kind.TYPE}
CONTAINER_KINDS: Final = CLASS_KINDS | {Kind.FILE, Kind.MODULE}


class _Labelled(IntEnum):
    """Stored as a number, shown as a word."""

    @property
    def label(self) -> str:
        return self.name.lower()


class EdgeKind(_Labelled):
    CALLS = 0
    REFERENCES = 1
    IMPORTS = 2
    INHERITS = 3
    IMPLEMENTS = 4
    OVERRIDES = 5
    CONTAINS = 6


class Confidence(_Labelled):
    EXACT = 0  # Settled by scope, import or a declared type.
    LIKELY = 1  # Inferred from what was assigned or returned.
    POSSIBLE = 2  # The name alone, or one of several overloads.


class Symbol(Struct, frozen=True, array_like=True, gc=False):
    key: int
    path: str
    name: str
    qualified_name: str
    suffix: str  # Separates definitions of one qualified name.
    kind: Kind
    start_line: int
    end_line: int
    name_line: int
    header_end: int  # The last line of the signature.
    body_line: int  # The first line after the signature and the doc.
    parent: int | None
    outer: int  # The function that this one is nested in, else its own key.
    signature: str
    doc: str
    is_test: bool
    is_constructor: bool
    doc_line: int  # Where the comment above it begins, or else `start_line`.

    @property
    def id(self) -> str:
        return self.path if self.parent is None else f"{self.path}::{self.qualified_name}{self.suffix}"

    @property
    def file_id(self) -> int:
        return self.key >> ORDINAL_BITS

    @property
    def line_count(self) -> int:
        return self.end_line - self.start_line + 1

    @property
    def line_numbers(self) -> range:
        return range(self.start_line, self.end_line + 1)

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "qualified_name": self.qualified_name,
            "kind": self.kind.value,
            "path": self.path,
            "start_line": self.start_line,
            "end_line": self.end_line,
            "signature": self.signature,
            "doc": self.doc,
        }


class Edge(Struct, frozen=True, gc=False):
    source: int
    kind: EdgeKind
    target: int
    line: int
    confidence: Confidence

    def to_json(self, source_id: str, target_id: str) -> Json:
        return {
            "kind": self.kind.label,
            "source": source_id,
            "target": target_id,
            "line": self.line,
            "confidence": self.confidence.label,
        }
