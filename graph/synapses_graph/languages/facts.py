"""The facts that are extracted from one file, in a form that is the same for every language.

Invariant: facts depend on the file's path and bytes alone. They are reused until those change, so a peek
at a neighbour would leave stale facts behind. Linking names across files belongs in `resolve`.

Expressions are rows of a table and refer to earlier rows by number. Local variables are already replaced
by what was assigned to them, and equal expressions share a row, so each is resolved once.
"""

from typing import Final

from msgspec import Struct

from synapses_graph.languages.terms import CallPlace, FileTerms
from synapses_graph.model import EdgeKind, SymbolKind

Expr = tuple[int, str, int, tuple[int, ...]]  # The fields are the operation, a name, a number and the operands' rows.


class Op:
    """The operations of expressions. They are plain numbers, because enum members would slow the resolver's loop."""

    UNKNOWN: Final = 0  # Row 0 of every table has this operation.
    SYMBOL: Final = 1  # It refers to the definition of this file whose ordinal is `number`.
    NAME: Final = 2  # It refers to `name`, which no scope of this file binds.
    MODULE: Final = 3  # It refers to the module that the import specifier `name` leads to.
    BUILTIN: Final = 4  # It refers to `name` in the language's library stub, even if the file shadows that name.
    MEMBER: Final = 5  # It refers to the member `name` of the operand.
    CALL: Final = 6  # It calls the first operand with the others. If `number` is 1, the call is a `new`.
    INDEX: Final = 7  # It applies a generic type to type arguments, or takes an element of a container.
    TUPLE_ITEM: Final = 8  # It takes item `number` of a tuple. For any other value it gives the second operand.
    INSTANCE: Final = 9  # It gives an instance of the operand, which is a type.
    TYPE_OF: Final = 10  # It gives the type of the operand.
    EITHER: Final = 11  # It can be any one of the operands.
    FIRST: Final = 12  # It gives the first operand that resolves.
    MARK_INFERRED: Final = 13  # It marks the operand as known from an assignment rather than a declaration.
    TYPE_PARAMETER: Final = 14  # It is the type variable `name`, and the operands are its bounds.
    FUNCTION_TYPE: Final = 15  # It is the type of functions that return the first operand and take the others.
    # If its `number` is 1, the first parameter is the function's implicit receiver.
    SUPER: Final = 16  # It is the second operand, with members looked up in the bases of the first, a class.
    PACKAGE: Final = 17  # It is the package or namespace `name`, to which any file can add names.
    SEARCH_PATH: Final = 18  # It lists the classes, packages and modules to search for a bare name, in order.
    # It looks `name` up in a SEARCH_PATH, and falls back to the second operand. If `number` is 1, only types match.
    LOOKUP: Final = 19
    OVERLOAD_SET: Final = 20  # It groups definitions of one name: overloads, or variants for different platforms.
    # It is a call with the arguments that the linker needs to choose an overload. If `number` is 1, the only argument
    # is a lambda, and the call means the library function of that name unless the callee can take a lambda. If it is 2,
    # the callee is passed as a value, and the only argument is the function type that is expected of it.
    CALL_SITE: Final = 21
    # It is what a call expects as argument `number`. The operands are the callee, its expected result and arguments.
    EXPECTED_ARGUMENT: Final = 22
    PARAMETER: Final = 23  # It gives parameter `number` of the operand, which is a function.
    VALUE_OF: Final = 24  # It gives the value that the operand holds, without referring to the operand's symbol.
    BUILD_SPECIFIC: Final = 25  # It marks an operand that only some builds use instead of another of the same name.
    # It refers to the member that the language calls on the operand, if that is an instance of one of the project's
    # classes. `name` lists candidates with spaces between them, and the first that the class has is meant.
    OPERATOR: Final = 26
    # It refers to the method `name` that the language calls on the first operand, with the others as arguments.
    IMPLICIT_METHOD: Final = 27
    OPERATOR_OVERLOAD: Final = 28  # It refers to the project's operator `name` that takes the operands.
    # It refers to the function that converts the first operand to the type of the second. With `number` 1 it is a cast.
    CONVERSION: Final = 29
    POINTER: Final = 30  # It is the operand behind `number` more pointers, or fewer if that is negative.
    # The rest are for a language with scoped names, which `resolve/scoped` describes.
    # It adds an implicit receiver or an enclosing type to a scope, the second operand, which ends in a SEARCH_PATH.
    # If `number` is 1, the first operand is a lambda's expected type, and the scope gains its receiver if it has one.
    SCOPE: Final = 40
    # It refers to the property, type or package `name`, or without a name to `this`. `number` has the flags of `Use`.
    # The operands are the scope, a LIST of the MEMBER rows that are imported under that name, and the receiver.
    SCOPED_NAME: Final = 41
    # It refers to the function that a call chooses. The operands are those of SCOPED_NAME, then the local definitions
    # of that name, a LIST of type arguments, and the arguments. CALL and EXPECTED_ARGUMENT take it as their callee.
    SCOPED_CALLEE: Final = 42
    LIST: Final = 43  # It only groups rows for another operation.
    LABELLED: Final = 44  # It is an argument with a `name`: that of a parameter, or a mark such as SPREAD_ARGUMENT.
    NARROWED: Final = 45  # It is the second operand, after a test has shown that it has the type of the first.
    # It gives parameter `number`, not counting a receiver, of a lambda that has the operand as its expected type.
    # If the lambda has no such parameter, it gives the second operand.
    LAMBDA_PARAMETER: Final = 46


class Use:
    """The flags of SCOPED_NAME and SCOPED_CALLEE."""

    ON_RECEIVER: Final = 1
    ASSIGNED: Final = 2
    AS_VALUE: Final = 4  # The function is not called. Its only argument is the function type that is expected of it.
    UNNAMED: Final = 8  # The callee is not a name. It is the type or the value in the place of the receiver.


SELF_TYPE: Final = "Self"  # This type parameter stands for the receiver's own class.
CONSTRUCTOR: Final = "<init>"  # A constructor that is named after its class is stored under this member name.
STATIC_PREFIX: Final = "static "  # It marks a static member that has the same name as an instance member.
VIRTUAL_PREFIX: Final = "@"  # It marks a member that is only documented, and is looked for after the declared ones.
DELEGATES: Final = "<delegates>"  # A member that a class lacks is looked up on the values of its member of this name.
NULL_TYPE: Final = "null"  # A null argument has this builtin type.
ANY_TYPE: Final = "*"  # It replaces the type's name for an extension that applies to all types.
DECLARING_FILE_PREFIX: Final = "file of "  # With this prefix, a name in a package leads to the file that declares it.
SHARED_IMPORTS_PREFIX: Final = "<shared>"  # With this prefix, a package's name leads to imports that all files share.
IMPLICIT_CONVERSION: Final = "<implicit>"  # A conversion is published as an operator of this name, or of the next.
EXPLICIT_CONVERSION: Final = "<explicit>"
WEAK_SPECIFIER: Final = "weak"  # Another definition of the same name replaces one with this specifier.
STATIC_IN_SOME_BUILDS: Final = "static?"  # This specifier marks a macro that means `static` only in some builds.
PASSED_AS_VALUE: Final = 2  # This is a `number` of CALL_SITE.
SINGLETON_SPECIFIER: Final = "object"  # The name of a class with this specifier also means its only instance.
OVERRIDE_SPECIFIER: Final = "override"
MEMBER_SPECIFIER: Final = "member"  # A stub's extension with this specifier stands for a member of its type.
MULTIPLATFORM_SPECIFIER: Final = "multiplatform"  # Each platform declares this class anew, under its `full_names`.
FOREIGN_SPECIFIER: Final = "foreign"  # Only other languages see this declaration, as Java sees a property's getter.
COMPANION: Final = "<companion>"  # A class lists its companion object under this member name.
EXTENSION_PROPERTY_PREFIX: Final = "get "  # An extension property is looked up with this prefix, as a function is.
TRAILING_ARGUMENT, SPREAD_ARGUMENT = "{}", "*"  # These label a lambda after the brackets, and an array of arguments.
DEFAULTS_KEY: Final = "defaults"  # This literal is the key of the declaration that has a function's default values.
HAS_DEFAULT, IS_VARIADIC = "=", "*"  # These may follow a name in `parameter_names`.
NAME_MACROS_KEY: Final = "c name macros"  # This key lists `MACRO,PREFIX,SUFFIX` for each macro that builds a name.


def package_key(package: str, name: str = "") -> str:
    """Return the key under which a package publishes a name. Without a name, the key leads to all of its files."""
    return f"{package}:{name}"


def extension_key(type_name: str) -> str:
    return f"part {type_name}"


def operator_key(operator: str, type_name: str = "") -> str:
    """Return the key of a type's operators. Without a type, the key only says that the project defines the operator."""
    return f"{operator} of {type_name}"


def implicit_interface_key(member: str) -> str:
    """Return the key of the interfaces that a type with this member might satisfy implicitly."""
    return f"interface {member}"


def embedder_key(type_name: str) -> str:
    """Return the key of the types that embed a type of this name."""
    return f"embeds {type_name}"


class Definition(Struct, array_like=True, gc=False):
    """A symbol as users see it. Its ordinal is its position among the file's definitions, and 0 is the file itself."""

    name: str
    qualified_name: str
    kind: SymbolKind
    parent: int
    outer_ordinal: int  # This is the ordinal of the outermost enclosing function, or its own if there is none.
    start_line: int
    end_line: int
    name_line: int
    header_end: int
    body_line: int
    signature: str = ""
    doc: str = ""
    id_suffix: str = ""
    is_test: bool = False
    is_constructor: bool = False
    raises: list[tuple[int, str]] = []  # Each item is a line number and the exception raised there.
    doc_start_line: int = 0  # The comment above the definition begins on this line, if there is one.


def file_definition(path: str, text: str, *, is_test: bool) -> Definition:
    last_line = text.count("\n") + (not text.endswith("\n"))
    return Definition(path.rpartition("/")[2], path, SymbolKind.FILE, 0, 0, 1, last_line, 1, 0, 1, is_test=is_test)


class Declaration(Struct, array_like=True, omit_defaults=True, gc=False):
    """A symbol as the resolver sees it. `parent` is an ordinal, and `value` and the tuples of numbers are rows."""

    name: str  # Lookups use this name. Where a field and a method may share a name, one of them carries a marker.
    kind: SymbolKind
    parent: int
    value: int = 0  # This is a variable's value, a function's result, or the type that an extension extends.
    is_property: bool = False
    parameters: tuple[int, ...] = ()  # The receiver is left out, unless `takes_receiver` is set.
    bases: tuple[int, ...] = ()
    type_parameters: tuple[str, ...] = ()
    members: dict[str, int] | None = None
    wildcards: tuple[int, ...] = ()  # All names of these modules are imported into this one.
    parameter_types: tuple[str, ...] = ()  # The types are as written, without their qualifiers.
    required_count: int = 0
    is_variadic: bool = False
    takes_receiver: bool = False  # `x.f()` passes `x` as the first parameter.
    is_callable: bool = False  # It can be called although it is not a function, like a macro or an enum variant.
    is_instantiable: bool = False  # It can be instantiated although its kind is not a class kind.
    # It adds members to a type declared elsewhere. Kind `interface` means that it implements one.
    is_extension: bool = False
    is_partial: bool = False  # The type has several declarations, and one of them represents them all.
    is_prototype: bool = False
    has_internal_linkage: bool = False  # Only its own file and the files that include it can see it.
    is_conditionally_compiled: bool = False  # Another definition of the same name is then the likelier target.
    # In C, these are WEAK_SPECIFIER and the leading words that may be macros for `static`. A macro lists its expansion.
    specifiers: tuple[str, ...] = ()
    name_macro: str = ""  # In C, this macro builds the real name, like `SYM` in `void SYM(fill)(void)`.
    stands_for: int = 0  # A use of this hidden declaration is a use of that ordinal, as a generated getter's field.
    stands_for_file: bool = False  # A use of this hidden declaration is a use of its file, as of a component.
    # These hold what a framework needs of a field's initializer or a class's header, such as a relation's target.
    arguments: dict[str, int] | None = None
    literals: dict[str, str] | None = None
    full_names: tuple[str, ...] = ()  # An opening of a class has one, or more if its file alone cannot tell which.
    is_singleton: bool = False  # It is a method of the class itself, and its key begins with STATIC_PREFIX.
    parameter_names: tuple[str, ...] = ()  # They are stored only if arguments' names take part in choosing an overload.


class Outline(Struct, array_like=True):
    """The facts that other files can depend on. They have no line numbers, so most edits leave them unchanged."""

    expressions: list[Expr]
    declarations: list[Declaration]
    language: str = ""  # It is stored because a header's file extension does not say whether it is C or C++.
    # These are not symbols, like an `impl` block or an object literal. Their ordinals are -1, -2 and so on.
    hidden_declarations: list[Declaration] = []
    exports: list[str] | None = None  # A wildcard import takes only these names, if the file lists them.
    published: dict[str, int] = {}  # Other files find these rows by key, without importing this file.


UseSite = tuple[EdgeKind, int, int, int]  # The fields are the edge kind, the enclosing ordinal, the line and the row.


class WrittenName(Struct, array_like=True, gc=False):
    """A name that is written as data: a keyword, a key or a string. Only a framework can say what it refers to."""

    text: str
    place: str  # The adapter says in this how the name is written, such as `keyword`.
    subjects: tuple[int, ...]  # These are the rows of the expressions around it, such as the callee.
    owner: int
    line: int
    end_line: int


class FileBody(Struct, array_like=True):
    """The places where a file calls, references or imports something. Other files never read them."""

    expressions: list[Expr]
    sites: list[UseSite]
    definition_lines: list[int]  # Each definition's name is on this line, where its inheritance edges begin.
    calls: list[CallPlace] = []
    scanned_rows: bytes = b""  # These rows are read straight from the text: those of templates, settings and SQL.
    written_names: list[WrittenName] = []


class FileFacts(Struct):
    definitions: list[Definition]
    outline: Outline
    body: FileBody
    problem: str | None  # It says why the file is only partly parsed.
    lookup_entries: list[tuple[str, str]] = []  # The file adds these keys and values to `ProjectFiles.lookup`.
    terms: FileTerms | None = None
    sql_strings: list[tuple[int, int, str]] = []  # Each is the enclosing ordinal, the first line and the statement.
