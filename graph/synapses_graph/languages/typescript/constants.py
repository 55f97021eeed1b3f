"""Work out the value of an expression that is made of literals and Node's path functions. Nothing is run.

A path that is built on the file's own place comes out relative to its folder, so `__dirname` is `.`.
"""

import posixpath
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.grammar import child, parts, text_of

_MAX_STEPS = 20_000  # For one expression. Constants that each use the last one twice would take for ever.
_MAX_DEPTH = 40
_MAX_CHARS = 1000
_MAX_ITEMS = 2000
_TRANSPARENT = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
    | {"template_substitution", "await_expression"}
)
_RETURN_THEIR_ARGUMENT = frozenset({"fileURLToPath", "normalize", "normalizePath", "realpathSync", "freeze", "slash"})
_FUNCTIONS = frozenset({"arrow_function", "function_expression", "function_declaration"})
_ESCAPES = {"\\\\": "\\", "\\'": "'", '\\"': '"', "\\/": "/", "\\.": "."}

Arguments = Mapping[str, Any]


class Regex(Struct, frozen=True):
    source: str


class Constants:
    """A value is a string, a boolean, a `Regex`, a list or a dict, and None where it is not known."""

    def __init__(self, file_name: str, definition_of: Callable[[str], Node | None], cwd: str | None = None) -> None:
        self._definition_of = definition_of
        self._cwd = cwd
        self._known = dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), ".")
        self._known |= dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), f"./{file_name}")
        self._steps = self._depth = 0

    def value(self, node: Node | None) -> Any:
        self._steps = 0
        return self._value(node, {})

    def _value(self, node: Node | None, arguments: Arguments) -> Any:
        self._steps += 1
        if node is None or self._steps > _MAX_STEPS or self._depth > _MAX_DEPTH:
            return None
        self._depth += 1
        value = self._evaluate(node, arguments)
        self._depth -= 1
        return None if isinstance(value, str) and len(value) > _MAX_CHARS else value

    def _evaluate(self, node: Node, arguments: Arguments) -> Any:
        if node.type in _TRANSPARENT:
            return self._value(child(node, 0), arguments)
        match node.type:
            case "string_fragment":
                return text_of(node)
            case "escape_sequence":
                return _ESCAPES.get(text_of(node))
            case "true" | "false":
                return node.type == "true"
            case "regex":
                return Regex(text_of(child(node, "pattern") or node))
            case "string" | "template_string":
                return self._concatenated(node, arguments)
            case "binary_expression" if text_of(child(node, "operator") or node) == "+":
                return self._concatenated(node, arguments)
            case "identifier" | "shorthand_property_identifier" | "member_expression":
                return self._named(node, arguments)
            case "array":
                return self._items(node, arguments)
            case "object":
                return self._object(node, arguments)
            case "call_expression" | "new_expression":
                return self._result(node, arguments)
        return None

    def _concatenated(self, node: Node, arguments: Arguments) -> str | None:
        pieces = [self._value(part, arguments) for part in parts(node)]
        return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else None

    def _named(self, node: Node, arguments: Arguments) -> Any:
        name = text_of(node)
        if name in arguments or name in self._known:
            return arguments[name] if name in arguments else self._known[name]
        if node.type != "member_expression":
            return self._value(self._definition_of(name), {})
        holder, key = self._value(child(node, "object"), arguments), text_of(child(node, "property") or node)
        if isinstance(holder, str):
            return holder if key in ("pathname", "href") else None
        return holder.get(key) if isinstance(holder, dict) else None

    def _items(self, node: Node | None, arguments: Arguments) -> list[Any]:
        items: list[Any] = []
        for part in parts(node):
            is_spread = part.type == "spread_element"
            value = self._value(child(part, 0) if is_spread else part, arguments)
            items += value if is_spread and isinstance(value, list) else [value]
        return items[:_MAX_ITEMS]

    def _object(self, node: Node, arguments: Arguments) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for part in parts(node):
            key = child(part, "key")
            if part.type == "spread_element":
                found |= more if isinstance(more := self._value(child(part, 0), arguments), dict) else {}
            elif part.type == "shorthand_property_identifier":
                found[text_of(part)] = self._value(part, arguments)
            elif key is not None:
                written = child(key, 0) if key.type == "computed_property_name" else key
                name = text_of(key) if key.type == "property_identifier" else self._value(written, arguments)
                if isinstance(name, str):
                    found[name] = self._value(child(part, "value"), arguments)
        return found

    def _result(self, call: Node, arguments: Arguments) -> Any:
        callee = child(call, "function") or child(call, "constructor") or call
        given = self._items(child(call, "arguments"), arguments)
        function = self._definition_of(text_of(callee)) if callee.type == "identifier" else None
        if function is not None and function.type in _FUNCTIONS:
            return self._returned(function, given)
        name = text_of(child(callee, "property") or callee)
        if name in _RETURN_THEIR_ARGUMENT or text_of(callee) == "require.resolve":
            return given[0] if given else None
        if name == "assign":
            return {key: value for table in given if isinstance(table, dict) for key, value in table.items()}
        is_of_a_value = (holder := child(callee, "object")) is not None and holder.type in ("array", "string")
        return None if is_of_a_value or not all(isinstance(text, str) for text in given) else self._path(name, given)

    def _path(self, function: str, given: list[str]) -> str | Regex | None:
        match function, given:
            case "cwd", []:
                return self._cwd
            case "RegExp", [source, *_]:
                return Regex(source)
            case "dirname", [path]:
                return _normalized(f"{path}/..", like=path)
            case "URL", [path, base] if base.startswith(".") and ":" not in path and not path.startswith("/"):
                return _normalized(posixpath.join(posixpath.dirname(base), path), like=base)
            case "join", [first, *_]:
                return _normalized("/".join(given), like=first)
            case "resolve", _ if given[:1] in (["."], [".."]) or self._cwd is not None:
                return _normalized(posixpath.join(".", *given), like=".")
        return None

    def _returned(self, function: Node, given: list[Any]) -> Any:
        """Apply a helper of one expression, such as `(path) => resolve(__dirname, path)`."""
        body, arguments = child(function, "body"), {}
        if body is not None and body.type == "statement_block":
            body = child(body, 0, 0) if [part.type for part in parts(body)] == ["return_statement"] else None
        single = child(function, "parameter")
        for position, parameter in enumerate([single] if single else parts(child(function, "parameters"))):
            name = text_of(child(parameter, "pattern") or parameter)
            rest = given[position:]
            arguments[name.removeprefix("...")] = rest if name.startswith("...") else next(iter(rest), None)
        return self._value(body, arguments)


def _normalized(path: str, like: str) -> str:
    """A path that began with a dot keeps one, which tells it from the name of a package."""
    plain = posixpath.normpath(path)
    is_bare = like.startswith(".") and plain.partition("/")[0] not in ("", ".", "..")
    return (f"./{plain}" if is_bare else plain) + ("/" if path.endswith("/") else "")
