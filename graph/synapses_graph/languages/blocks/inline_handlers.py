"""Recognise a function that is written in place as the handler of a path, so that it can be a symbol."""

import re
from collections.abc import Container

from tree_sitter import Node

from synapses_graph.languages.grammar import subnodes

_MAX_TITLE_CHARS = 80
# This matches a call's text up to its first argument, if that is a path. Go 1.22 puts the method before the path.
_CALL_WITH_PATH = re.compile(rb"""(\w+)\(\s*[$@]?["'`]((?:[A-Z]+ )?/[^"'`\s]*)["'`]\s*,$""")
_REGISTERING_NAME = re.compile(
    rb"(?i)(?:map)?(?:get|post|put|patch|delete|head|options|all|any|handle(?:func)?|map|methods|ws)"
)
_NOT_IN_SYMBOL_NAME = re.compile(r"[,#]|::")
_MAX_CALLEE_BYTES = 20


def inline_handler_name(function: Node, source: bytes, list_types: Container[str], wrappers: Container[str]) -> str:
    """Return a name such as `get /users handler` if the function is the last argument after a path, or else nothing."""
    argument, arguments = function, function.parent
    while arguments is not None and arguments.type in wrappers:
        argument, arguments = arguments, arguments.parent
    if arguments is None or arguments.type not in list_types or arguments.named_child_count < 2:
        return ""
    first, *_, last = subnodes(arguments) * 2
    call = _CALL_WITH_PATH.search(source, max(arguments.start_byte - _MAX_CALLEE_BYTES, 0), first.end_byte + 1)
    if call is None or last != argument or not _REGISTERING_NAME.fullmatch(call[1]):
        return ""
    title = _NOT_IN_SYMBOL_NAME.sub(" ", b" ".join(call.groups()).decode(errors="replace"))
    return f"{title[:_MAX_TITLE_CHARS]} handler"
