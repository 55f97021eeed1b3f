"""Recognise a closure that handles a route. It is the argument of `get` or `to`, and the path is further out."""

import re

from tree_sitter import Node

from synapses_graph.languages.grammar import child, nth_parent, subnodes, text_of

_METHODS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "trace", "any"})
_FALLBACKS = frozenset({"fallback", "default_service"})
_TAKING_A_HANDLER = frozenset({*_METHODS, *_FALLBACKS, "on", "to"})
_TAKING_A_PATH = frozenset({"route", "api_route", "route_service", "nest_service"})
_NOT_IN_SYMBOL_NAME = re.compile(r'[,#"&\s]+|::')
_MAX_TITLE_CHARS = 80


def inline_handler_name(closure: Node) -> str:
    """Return a name such as `get /users handler`, or nothing for any other closure."""
    argument = closure
    if (block := closure.parent) is not None and block.type == "block":  # The block clones what the closure captures.
        argument = block
    call = _call_taking(argument)
    if call is None or _callee_name(call) not in _TAKING_A_HANDLER or child(call, "arguments", -1) != argument:
        return ""
    method = next((name for link in _links(call) if (name := _callee_name(link)) in _METHODS), "")
    while call is not None:
        if (name := _callee_name(call)) in _FALLBACKS:
            return f"{name} handler"
        if (path := _path_in(call)) is not None:
            title = _NOT_IN_SYMBOL_NAME.sub(" ", f"{method or 'any'} {text_of(path)}").strip()
            return f"{title[:_MAX_TITLE_CHARS]} handler"
        while (outer := nth_parent(call, 2)) is not None and child(outer, "function", "value") == call:
            call = outer
        if call.parent is not None and call.parent.type == "let_declaration" and _callee_is_bare(_links(call)[-1]):
            return f"{method or 'any'} handler"
        call = _call_taking(call)
    return ""


def _callee_is_bare(call: Node) -> bool:
    """Return whether a call is like `get(...)`, and not like `cache.get(...)`."""
    return _callee_name(call) in _METHODS and child(call, "function", "value") is None


def _call_taking(argument: Node) -> Node | None:
    arguments = argument.parent
    return arguments.parent if arguments is not None and arguments.type == "arguments" else None


def _callee_name(call: Node) -> str:
    callee = child(call, "function")
    name = child(callee, "field") or child(callee, "name") or callee
    return text_of(name) if name is not None and not name.named_child_count else ""


def _links(call: Node) -> list[Node]:
    """Return a chain's calls, from this one back to the first."""
    links = [call]
    while (inner := child(links[-1], "function", "value")) is not None and inner.type == "call_expression":
        links.append(inner)
    return links


def _path_in(call: Node) -> Node | None:
    """Return the path of `.route(path, ...)`, or of the `resource(path)` that the call's chain starts with."""
    arguments = subnodes(child(call, "arguments"))
    if _callee_name(call) in _TAKING_A_PATH and len(arguments) == 2:
        return arguments[0]
    first = _links(call)[-1]
    return child(first, "arguments", 0) if _callee_name(first) == "resource" else None
