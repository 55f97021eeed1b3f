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
    CALL: Final = 6  # The result of calling the first operand with the others. With `number`, it is a `new`.
    INDEX: Final = 7  # A generic type applied to arguments, or an element of a container.
    ITEM: Final = 8  # Position `number` of a tuple; of anything else, the second operand.
    INSTANCE: Final = 9  # A value of the operand's type.
    TYPE_OF: Final = 10  # The type of the operand.
    EITHER: Final = 11  # Any of the operands.
    FIRST: Final = 12  # The first operand that resolves.
    INFERRED: Final = 13  # The operand, known from an assignment rather than a declaration.
    TYPE_PARAMETER: Final = 14  # The type variable `name`, with its bound as the operand.
    FUNCTION_TYPE: Final = 15  # The type of functions that return the first operand and take the others.
    SUPER: Final = 16  # The second operand, seen from above the first, a class.
    AREA: Final = 17  # The package or namespace `name`, to which any file can add.
    PLACES: Final = 18  # The classes, areas and modules in which a bare name is sought, in order.
    # `name` in the first of those places to have it, else the second operand. With `number`, only a type will do.
    LOOKUP: Final = 19
    ALL: Final = 20  # The definitions that share one name: overloads, or variants for different platforms.
    # As CALL, for the linker, which needs the arguments to choose an overload. With `number`, the one argument is a
    # lambda, and the call means the library's function of that name unless the callee can take one.
    SITE: Final = 21
    # What a call takes at position `number`. The operands are its callee, what is expected of it, and its arguments.
    EXPECTED: Final = 22
    PARAMETER: Final = 23  # What the operand, a function, takes at position `number`.
    READ: Final = 24  # What the operand holds, no longer naming it.
    DOUBTED: Final = 25  # The operand, which only some builds have in place of a namesake.


SELF: Final = "Self"  # The type parameter that stands for the receiver's own class.
CONSTRUCTOR: Final = "<init>"  # The member that a constructor is, where it has its class's name.
STATIC: Final = "static "  # Before the name of a class's own member, where its instances have one of that name.
NULL: Final = "null"  # The builtin type of a null argument.
ANY_TYPE: Final = "*"  # In place of a type's name, for what extends them all.
HOME: Final = "file of "  # Before a name in an area, for the file that declares it.
SHARED_IMPORTS: Final = "<shared>"  # Before an area's name, for the imports that other files make in it.
WEAK: Final = "weak"  # A specifier: another definition of the name replaces this one.
SOMETIMES_STATIC: Final = "static?"  # A specifier of a macro that stands for `static` only in some builds.
NAME_MACROS: Final = "c name macros"  # The key of `MACRO,PREFIX,SUFFIX` for each macro that makes a name.


def area_key(area: str, name: str = "") -> str:
    """Without a name, the key leads to all of the area's files."""
    return f"{area}:{name}"


def part_key(type_name: str) -> str:
    return f"part {type_name}"


def interface_key(member: str) -> str:
    """Leads to the interfaces that a type with this member could satisfy without saying so."""
    return f"interface {member}"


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
    doc_line: int = 0  # Where the comment above it begins, if there is one.


def file_definition(path: str, text: str, *, is_test: bool) -> Definition:
    last_line = text.count("\n") + (not text.endswith("\n"))
    return Definition(path.rpartition("/")[2], path, Kind.FILE, 0, 0, 1, last_line, 1, 0, 1, is_test=is_test)


class Declaration(Struct, array_like=True, omit_defaults=True, gc=False):
    """The same symbol as the resolver sees it. `parent` is an ordinal; `value` and the tuples of numbers are rows."""

    name: str  # As it is looked up. Where a field and a method may share a name, one of them is marked.
    kind: Kind
    parent: int
    value: int = 0  # What a variable holds, a function returns, or a part adds to.
    is_property: bool = False
    parameters: tuple[int, ...] = ()  # Without the receiver, unless `takes_receiver`.
    bases: tuple[int, ...] = ()
    type_parameters: tuple[str, ...] = ()
    members: dict[str, int] | None = None
    wildcards: tuple[int, ...] = ()  # Modules whose names this one takes over.
    signature: tuple[str, ...] = ()  # The parameters' types as written, without their qualifiers.
    required: int = 0  # How many arguments it needs.
    is_variadic: bool = False
    takes_receiver: bool = False  # `x.f()` passes `x` as the first parameter.
    is_callable: bool = False  # Though not of a function's kind: a macro, or an enum's variant.
    is_nominal: bool = False  # It has instances, though not of a class's kind.
    is_part: bool = False  # It adds members to a type declared elsewhere. Of kind `interface`, it implements one.
    is_partial: bool = False  # It has several declarations, of which one stands for all.
    is_prototype: bool = False
    is_internal: bool = False  # Only its own file and those that include it can see it.
    is_unusual: bool = False  # Built only under some condition, so a namesake is the likelier target.
    # In C, the words before its name that may be macros for `static`, and `WEAK`. Of a macro, what it stands for.
    specifiers: tuple[str, ...] = ()
    name_macro: str = ""  # In C, the macro that makes its real name, as `SYM` in `void SYM(fill)(void)`.


class Outline(Struct, array_like=True):
    """All that other files can depend on. It has no line numbers, so most edits leave it as it was."""

    expressions: list[Expr]
    declarations: list[Declaration]
    language: str = ""  # A header's extension does not settle it.
    # Those that are not symbols, such as an `impl` block or an object literal. Their ordinals are -1, -2 and so on.
    hidden: list[Declaration] = []
    exports: list[str] | None = None  # The names that a wildcard import takes, if the file lists them.
    published: dict[str, int] = {}  # What other files find by key, and not through an import of this one.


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
    provides: list[tuple[str, str]] = []  # The keys and values that it adds to `Files.lookup`.
