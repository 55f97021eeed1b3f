"""Evaluate an expression that is made of literals and Node's path functions, without running any code.

A path that starts from the file's own location is returned relative to the file's folder, so `__dirname` is `.`.
"""

import posixpath
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.typescript.values import CAST_NODE_TYPES

_MAX_EVALUATION_STEPS = 20_000  # Per expression. Constants that each use the previous one twice take exponential time.
_MAX_EVALUATION_DEPTH = 40
_MAX_STRING_CHARS = 1000
_MAX_EVALUATED_ARRAY_ITEMS = 2000
_TRANSPARENT_NODE_TYPES = CAST_NODE_TYPES | {"non_null_expression", "template_substitution", "await_expression"}
_IDENTITY_FUNCTIONS = frozenset({"fileURLToPath", "normalize", "normalizePath", "realpathSync", "freeze", "slash"})
_FUNCTION_NODE_TYPES = frozenset({"arrow_function", "function_expression", "function_declaration"})
_CHARACTER_BY_ESCAPE = {"\\\\": "\\", "\\'": "'", '\\"': '"', "\\/": "/", "\\.": "."}

BoundArguments = Mapping[str, Any]


class JsRegex(Struct, frozen=True):
    source: str


class ConstantEvaluator:
    """A value is a string, a boolean, a `JsRegex`, a list or a dict. An unknown value is None."""

    def __init__(self, file_name: str, find_definition: Callable[[str], Node | None], cwd: str | None = None) -> None:
        self._find_definition = find_definition
        self._cwd = cwd
        self._path_constants = dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), ".")
        file = f"./{file_name}"
        self._path_constants |= dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), file)
        self._step_count = self._depth = 0

    def evaluate(self, node: Node | None) -> Any:
        self._step_count = 0
        return self._evaluate(node, {})

    def _evaluate(self, node: Node | None, arguments: BoundArguments) -> Any:
        self._step_count += 1
        if node is None or self._step_count > _MAX_EVALUATION_STEPS or self._depth > _MAX_EVALUATION_DEPTH:
            return None
        self._depth += 1
        value = self._evaluate_by_node_type(node, arguments)
        self._depth -= 1
        return None if isinstance(value, str) and len(value) > _MAX_STRING_CHARS else value

    def _evaluate_by_node_type(self, node: Node, arguments: BoundArguments) -> Any:
        if node.type in _TRANSPARENT_NODE_TYPES:
            return self._evaluate(child(node, 0), arguments)
        match node.type:
            case "string_fragment":
                return text_of(node)
            case "escape_sequence":
                return _CHARACTER_BY_ESCAPE.get(text_of(node))
            case "true" | "false":
                return node.type == "true"
            case "regex":
                return JsRegex(text_of(child(node, "pattern") or node))
            case "string" | "template_string":
                return self._concatenate(node, arguments)
            case "binary_expression" if text_of(child(node, "operator") or node) == "+":
                return self._concatenate(node, arguments)
            case "identifier" | "shorthand_property_identifier" | "member_expression":
                return self._evaluate_name(node, arguments)
            case "array":
                return self._evaluate_array(node, arguments)
            case "object":
                return self._evaluate_object(node, arguments)
            case "call_expression" | "new_expression":
                return self._evaluate_call(node, arguments)
        return None

    def _concatenate(self, node: Node, arguments: BoundArguments) -> str | None:
        pieces = [self._evaluate(part, arguments) for part in subnodes(node)]
        return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else None

    def _evaluate_name(self, node: Node, arguments: BoundArguments) -> Any:
        name = text_of(node)
        if name in arguments or name in self._path_constants:
            return arguments[name] if name in arguments else self._path_constants[name]
        if node.type != "member_expression":
            return self._evaluate(self._find_definition(name), {})
        receiver, key = (self._evaluate(child(node, "object"), arguments), text_of(child(node, "property") or node))
        if isinstance(receiver, str):
            return receiver if key in ("pathname", "href") else None
        return receiver.get(key) if isinstance(receiver, dict) else None

    def _evaluate_array(self, node: Node | None, arguments: BoundArguments) -> list[Any]:
        items: list[Any] = []
        for part in subnodes(node):
            is_spread = part.type == "spread_element"
            value = self._evaluate(child(part, 0) if is_spread else part, arguments)
            items += value if is_spread and isinstance(value, list) else [value]
        return items[:_MAX_EVALUATED_ARRAY_ITEMS]

    def _evaluate_object(self, node: Node, arguments: BoundArguments) -> dict[str, Any]:
        properties: dict[str, Any] = {}
        for part in subnodes(node):
            key = child(part, "key")
            if part.type == "spread_element":
                spread = self._evaluate(child(part, 0), arguments)
                properties |= spread if isinstance(spread, dict) else {}
            elif part.type == "shorthand_property_identifier":
                properties[text_of(part)] = self._evaluate(part, arguments)
            elif key is not None:
                key_node = child(key, 0) if key.type == "computed_property_name" else key
                name = text_of(key) if key.type == "property_identifier" else self._evaluate(key_node, arguments)
                if isinstance(name, str):
                    properties[name] = self._evaluate(child(part, "value"), arguments)
        return properties

    def _evaluate_call(self, call: Node, arguments: BoundArguments) -> Any:
        callee = child(call, "function") or child(call, "constructor") or call
        values = self._evaluate_array(child(call, "arguments"), arguments)
        function = self._find_definition(text_of(callee)) if callee.type == "identifier" else None
        if function is not None and function.type in _FUNCTION_NODE_TYPES:
            return self._call_local_function(function, values)
        name = text_of(child(callee, "property") or callee)
        if name in _IDENTITY_FUNCTIONS or text_of(callee) == "require.resolve":
            return values[0] if values else None
        if name == "assign":
            return {key: value for table in values if isinstance(table, dict) for key, value in table.items()}
        if (child(callee, "object") or callee).type in ("array", "string"):  # `[...].join()` is not `path.join()`.
            return None
        return self._call_builtin(name, values) if all(isinstance(value, str) for value in values) else None

    def _call_builtin(self, function: str, values: list[str]) -> str | JsRegex | None:
        match function, values:
            case "cwd", []:
                return self._cwd
            case "RegExp", [source, *_]:
                return JsRegex(source)
            case "dirname", [path]:
                return _normalize_path(f"{path}/..", like=path)
            case "URL", [path, base] if base.startswith(".") and ":" not in path and not path.startswith("/"):
                return _normalize_path(posixpath.join(posixpath.dirname(base), path), like=base)
            case "join", [first, *_]:
                return _normalize_path("/".join(values), like=first)
            case "resolve", _ if values[:1] in (["."], [".."]) or self._cwd is not None:
                return _normalize_path(posixpath.join(".", *values), like=".")
        return None

    def _call_local_function(self, function: Node, values: list[Any]) -> Any:
        """Evaluate a helper whose body is one expression, such as `(path) => resolve(__dirname, path)`."""
        body, arguments = child(function, "body"), {}
        if body is not None and body.type == "statement_block":
            body = child(body, 0, 0) if [part.type for part in subnodes(body)] == ["return_statement"] else None
        single = child(function, "parameter")
        for position, parameter in enumerate([single] if single else subnodes(child(function, "parameters"))):
            name = text_of(child(parameter, "pattern") or parameter)
            rest = values[position:]
            arguments[name.removeprefix("...")] = rest if name.startswith("...") else next(iter(rest), None)
        return self._evaluate(body, arguments)


def _normalize_path(path: str, like: str) -> str:
    """If `like` begins with a dot, so does the result, because the dot tells a path from a package name."""
    normalized = posixpath.normpath(path)
    needs_dot = like.startswith(".") and normalized.partition("/")[0] not in ("", ".", "..")
    return (f"./{normalized}" if needs_dot else normalized) + ("/" if path.endswith("/") else "")
