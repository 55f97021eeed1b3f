"""Terms: the facts about a file's values, from which URLs and templates' names are worked out.

An expression (`facts.py`) says what type a value has, and holds no literals. A term says what the value is: this
string, that list, the result of this call. Terms are stored apart from the outline, so editing a literal relinks only
the files that read it. Like the outline they have no line numbers. A term is a row of a table, as an expression is.
"""

import re
from typing import Final

from msgspec import Struct

Term = tuple[int, str, int, tuple[int, ...]]  # The fields are the operation, a text, a number and the operands' rows.
TYPE_ARGUMENT: Final = "<T>"  # A call's first type argument is a keyword argument of this name.
IMPLICIT_RECEIVER: Final = "<this>"  # A parameter and a keyword argument of this name pass a DSL's receiver.
EXPORT_PREFIX: Final = "exports."  # A file's member with this prefix is a value that it exports under no symbol.


class TermOp:
    UNKNOWN: Final = 0  # The text is what the source says there, shortened.
    TEXT: Final = 1  # It is a string or a number.
    NULL: Final = 2  # It is null or false.
    # It is what the expression at row `number` refers to. The text is the name as written. If that is outside the
    # project, it may be a member of one of the operands, such as the classes of Java's static wildcard imports.
    NAME: Final = 3
    SELF: Final = 4  # It is a method's receiver, whose declared value is the expression at row `number`.
    PARAMETER: Final = 5  # It is the parameter of function `number` that the text names.
    FUNCTION: Final = 6  # It is function `number`.
    MEMBER: Final = 7  # It is the member of the operand that the text names.
    INDEX: Final = 8  # It is the item of the first operand whose key is the second.
    CALL: Final = 9  # It calls the first operand with the others. `number` differs for each call in the file.
    KEYWORD: Final = 10  # It is a keyword argument or a record's field. The text is the name.
    SPREAD: Final = 11  # It puts the operand's items in a list, or with `number` 1 its fields in a record or call.
    LIST: Final = 12
    RECORD: Final = 13  # Its operands are KEYWORD and SPREAD terms. The expression `number`, if any, is its instance.
    INTERPOLATION: Final = 14  # It is the operands as one string.
    ADD: Final = 15  # It concatenates strings or lists.
    ELEMENT: Final = 16  # It is each item of the operand in turn. `number` differs for each loop in the file.
    EITHER: Final = 17  # It is any one of the operands.
    DEFAULT: Final = 18  # It is the first operand that is known and not null, as in `a || b`.
    CAST: Final = 19  # It is the first operand, which is declared to be an instance like the second.


class Parameter(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str
    declared: int = 0  # This term is the value that the declared type gives.
    default: int = 0
    annotations: tuple[int, ...] = ()
    is_rest: bool = False  # It collects the remaining positional arguments.
    is_keyword_rest: bool = False


class Function(Struct, array_like=True, omit_defaults=True, gc=False):
    ordinal: int  # This is the function's symbol, or for an anonymous function the symbol around it.
    is_anonymous: bool = False
    is_constructor: bool = False
    parameters: tuple[Parameter, ...] = ()
    result: int = 0
    # These calls depend on the function's parameters or receiver, so each caller may give them another meaning.
    dependent_calls: tuple[int, ...] = ()


class FileTerms(Struct, array_like=True):
    rows: list[Term]
    expressions: list[tuple[int, str, int, tuple[int, ...]]]
    functions: list[Function]
    members: dict[int, dict[str, int]]  # The key is the ordinal of the file or of a class.
    decorators: dict[int, list[int]]  # The key is the ordinal of the definition. Annotations count as decorators.
    types: dict[int, int] = {}  # It maps the terms that a template may be given to the expressions for their types.


class CallPlace(Struct, array_like=True, gc=False):
    """A call or decorator that a framework may give a meaning."""

    row: int
    owner: int  # This is the ordinal of the symbol that the call is in.
    line: int
    end_line: int
    is_decorator: bool = False  # It then decorates its owner.
    is_in_test: bool = False


class CallFilter(Struct, frozen=True):
    """Says which calls are worth keeping as terms. Keeping all of them would make indexing a third slower."""

    names: frozenset[bytes]  # A call of one of these names is kept.
    router_makers: re.Pattern[bytes]  # A variable whose value or type matches this may hold a router.
    callees: re.Pattern[bytes] | None = None  # A call is also kept if the end of its callee's text matches this.
    indexed_patterns: tuple[re.Pattern[bytes], ...] = ()  # The files that match each of these can be looked up.
    typed_calls: re.Pattern[bytes] | None = None  # A file that matches this gets `FileTerms.types`.
    name_places: frozenset[str] = frozenset()  # Some framework reads the written names at these places.
    stubbed_paths: frozenset[str] = frozenset()  # Some dependency's stub defines each of these access paths.


def pattern_key(family: str, pattern: str) -> str:
    return f"{family} files matching {pattern}"
