"""Name a function that is written in place as a route's handler. Its parameters show that it is one."""

import re

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of

_HANDLER_PARAMETERS = re.compile(r"\((?:\w+ )?(?:\*?(?:gin|echo)\.Context\)|http\.ResponseWriter,)")
_NAMES_WITH_PATH_FIRST = re.compile(r"(?i)get|post|put|patch|delete|head|options|any|handle(?:func)?")
_NAMES_WITH_METHOD_FIRST = frozenset({"Method", "MethodFunc", "Add", "Match"})
_NOT_IN_SYMBOL_NAME = re.compile(r'["`]|[,#\s]+|::')
_MAX_WRAPPERS = 3
_MAX_PATH_CHARS = 70


def handler_name(function: Node) -> str:
    """Return a name such as `GET version handler`. The path may be any expression, and calls may wrap the function."""
    if not _HANDLER_PARAMETERS.match(text_of(child(function, "parameters") or function)):
        return ""
    argument = function
    for _ in range(_MAX_WRAPPERS + 1):
        arguments = argument.parent
        if arguments is None or arguments.type != "argument_list" or (call := arguments.parent) is None:
            break
        name, written = text_of(child(call, "function", "field") or call), subnodes(arguments)
        position = 1 if name in _NAMES_WITH_METHOD_FIRST else 0 if _NAMES_WITH_PATH_FIRST.fullmatch(name) else None
        if position is not None and argument in written[position + 1 :]:
            # Gin's middleware has the same parameters as its handler, which comes last.
            if argument != written[-1] and "gin." in text_of(child(function, "parameters") or function):
                break
            path = _NOT_IN_SYMBOL_NAME.sub(" ", text_of(written[position])[:_MAX_PATH_CHARS])
            return " ".join([name, *path.split(), "handler"])
        argument = call
    return ""
