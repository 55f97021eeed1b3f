"""The facts of a language in which any file can reopen a class, as in Ruby. Its adapter and the resolver share them.

Each `class` or `module` statement is an opening of a class, and knows the class's full name, such as `Shop.Cart`.
A member's key is its name, after STATIC_PREFIX if it belongs to the class itself. The keys below are not members.
"""

from typing import Final

SUPERCLASS: Final = "<superclass>"
# Each of these leads to a SEARCH_PATH of modules, in lookup order.
PREPENDED: Final = "<prepended>"  # Their methods come before the class's own.
EXTENDED: Final = "<extended>"  # Their methods become methods of the class itself.
EXTENDS_INCLUDERS: Final = "<extends includers>"  # They extend each class that includes this module.
OWN_CLASS: Final = "<class>"  # This member of an opening is the class that it opens.
# This member of an instance is the instance as a mere sample of what a place may hold, like the `b` of `a || b`.
AS_SAMPLE: Final = "<sample>"
ROOT_CLASS: Final = "Object"
SIGNATURES_KEY: Final = "signature files"  # This key only says that the project keeps types in files of their own.


def full_names_key(name: str) -> str:
    """Return the key that lists the full names of all constants and namespaces with this last name."""
    return f"constants named {name}"


def definition_key(full_name: str) -> str:
    """Return the key of a constant's assignments, and of the openings that look like a class's first."""
    return f"constant {full_name}"


def part_key(full_name: str) -> str:
    """Return the key of the openings that give a class members or ancestors."""
    return f"opens {full_name}"


def signature_key(full_name: str) -> str:
    """Return the key of a class's declarations in signature files, which have the types of its members."""
    return f"signature of {full_name}"


def parameter_key(position_or_keyword: int | str) -> str:
    """Return the member of a method that is the value of a parameter, if a signature file gives its type."""
    return f"<parameter {position_or_keyword}>"


def function_key(name: str) -> str:
    return f"function {name}"


def is_named_after(path: str, name: str) -> bool:
    """Return whether a file has the name under which an autoloader would look for a constant."""
    return path.rpartition("/")[2].partition(".")[0].replace("_", "").lower() == name.replace("_", "").lower()
