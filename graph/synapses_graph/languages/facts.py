"""What one file says, in terms that no longer depend on its language.

Invariant: facts depend on the file's path and bytes alone. They are reused until those change, so a peek
at a neighbour would leave stale facts behind. Linking names across files belongs in `resolve`.

Expressions are rows of a table and refer to earlier rows by number. Local variables are already replaced
by what was assigned to them, and equal expressions share a row, so each is resolved once.
"""

from typing import Final

from msgspec import Struct

from synapses_graph.model import EdgeKind, Kind

Expr = tuple[int, str, int, tuple[int, ...]]  # Operation, name, number, operand rows.


class Op:
    """Plain numbers, as enum members are slow to look up in the resolver's inner loop."""

    UNKNOWN: Final = 0  # Also row 0 of every table.
    SYMBOL: Final = 1  # This file's definition `number`.
    NAME: Final = 2  # `name`, which no scope of this file binds.
    MODULE: Final = 3  # What the import specifier `name` leads to.
    BUILTIN: Final = 4  # `name` in the language's library, even if the file shadows it.
    MEMBER: Final = 5  # `name` of the operand.
    CALL: Final = 6  # The result of calling the first operand with the others.
    INDEX: Final = 7  # A generic type applied to arguments, or an element of a container.
    ITEM: Final = 8  # Position `number` of a tuple; of anything else, the second operand.
    INSTANCE: Final = 9  # A value of the operand's type.
    TYPE_OF: Final = 10  # The type of the operand.
    EITHER: Final = 11  # Any of the operands.
    FIRST: Final = 12  # The first operand that resolves.
    INFERRED: Final = 13  # The operand, known from an assignment rather than a declaration.
    TYPE_PARAMETER: Final = 14  # The type variable `name`, with its bound as the operand.
    FUNCTION_TYPE: Final = 15  # The type of functions that return the operand.
    SUPER: Final = 16  # The second operand, seen from above the first, a class.


SELF: Final = "Self"  # The type parameter that stands for the receiver's own class.


class Definition(Struct, array_like=True, gc=False):
    """A symbol as people see it. Ordinal 0 is the file."""

    name: str
    qualified_name: str
    kind: Kind
    parent: int
    outer: int  # The outermost function around it, else its own ordinal.
    start_line: int
    end_line: int
    name_line: int
    header_end: int
    body_line: int
    signature: str = ""
    doc: str = ""
    suffix: str = ""
    is_test: bool = False
    is_constructor: bool = False
    raises: list[tuple[int, str]] = []  # Line and exception.


class Declaration(Struct, array_like=True, omit_defaults=True, gc=False):
    """The same symbol as the resolver sees it. Numbers other than `parent` are rows of the outline's table."""

    name: str
    kind: Kind
    parent: int
    value: int = 0  # What a variable holds, or a function returns.
    is_property: bool = False
    parameters: tuple[int, ...] = ()  # Without the receiver.
    bases: tuple[int, ...] = ()
    type_parameters: tuple[str, ...] = ()
    members: dict[str, int] | None = None


class Outline(Struct, array_like=True):
    """All that other files can depend on. It has no line numbers, so most edits leave it as it was."""

    expressions: list[Expr]
    declarations: list[Declaration]
    wildcards: list[int]  # Modules whose names are all imported.
    exports: list[str] | None  # The names that such an import takes, if the file lists them.


Site = tuple[EdgeKind, int, int, int]  # Kind, the ordinal of the definition it is in, line, expression.


class Body(Struct, array_like=True):
    """The places where this file uses something."""

    expressions: list[Expr]
    sites: list[Site]
    name_lines: list[int]  # Of each definition, for the edges that begin there.


class FileFacts(Struct):
    definitions: list[Definition]
    outline: Outline
    body: Body
    problem: str | None  # Why the file is only partly parsed.
