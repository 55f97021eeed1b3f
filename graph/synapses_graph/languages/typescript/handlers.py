"""Name the functions that are written in place as the handlers of routes and of tRPC procedures."""

import re

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.typescript.values import unquote

_VERBS = frozenset({"get", "post", "put", "patch", "delete", "del", "head", "options", "all", "ws"})
_PROCEDURE_KINDS = frozenset({"query", "mutation", "subscription"})
_PROCEDURE_CHAIN = re.compile(rb"(?i)procedure|\.input\(")
_ROUTER_NAME = re.compile(r"(?i)(?:app|router|routes?|fastify|server)$")
_PATH_START = re.compile(r"""[\[\s]*["'`](?:[/*]|\$\{[^}]*\}/)""")
_OPENAPI_FIELD = re.compile(r"""\b(?:method|path):\s*["'`]([^"'`]*)""")
_TAKES_REQUEST = re.compile(rb"(?:async\s*)?(?:function\s*\w*\s*)?\(\s*_?req(?:uest)?\b[^)]*\b(?:res|response|reply)\b")
_NOT_IN_SYMBOL_NAME = re.compile(r"""(?:[,#\s"'`]|::)+""")
_MAX_TITLE_CHARS = 80
_MAX_WRAPPERS = 2


def handler_name(function: Node, source: bytes) -> str:
    """Return a name such as `get /users handler`, or nothing if the function is not a handler."""
    argument = function
    for _ in range(_MAX_WRAPPERS + 1):
        arguments = argument.parent
        if arguments is None or arguments.type != "arguments" or (call := arguments.parent) is None:
            break
        callee, written = child(call, "function"), subnodes(arguments)
        if callee is None or written[-1] != argument:
            break
        method = unquote(child(callee, "property"))
        if method in _PROCEDURE_KINDS and _PROCEDURE_CHAIN.search(source, *callee.byte_range):
            if variable := child(call.parent, "name"):
                return f"{_title(text_of(variable))} handler"
            return _title(unquote(child(call.parent, "key")))
        if method in _VERBS:
            path = _path(callee, written)
            return f"{_title(f'{method} {text_of(path)}')} handler" if path else ""
        if method == "on" and len(written) > 2 and _PATH_START.match(text_of(written[1])):
            return f"{_title(f'{text_of(written[0])} {text_of(written[1])}')} handler"
        if method == "openapi" and len(written) > 1:
            fields = _OPENAPI_FIELD.findall(route := text_of(written[0]))[:2]
            return f"{_title(' '.join(fields) or route)} handler"
        if call.parent is not None and call.parent.type == "pair" and _TAKES_REQUEST.match(source, function.start_byte):
            return _title(unquote(child(call.parent, "key")))  # It is like `list: catchAsync((req, res) => ...)`.
        argument = call
    return ""


def _path(callee: Node, arguments: list[Node]) -> Node | None:
    """Return the call's first argument if that is a path, or else the path in a chain such as `route("/x").get`."""
    first, receiver = arguments[0], child(callee, "object")
    has_path = len(arguments) > 1 and first.type not in ("arrow_function", "function_expression")
    if has_path and _PATH_START.match(text_of(first)):
        return first
    while receiver is not None and receiver.type == "call_expression":
        method = unquote(child(receiver, "function", "property"))
        if method == "route" and len(written := subnodes(child(receiver, "arguments"))) == 1:
            return written[0]
        if method not in _VERBS:
            return None
        receiver = child(receiver, "function", "object")
    return first if has_path and _ROUTER_NAME.search(unquote(child(receiver, "property") or receiver)) else None


def _title(text: str) -> str:
    return _NOT_IN_SYMBOL_NAME.sub(" ", text).strip()[:_MAX_TITLE_CHARS]
