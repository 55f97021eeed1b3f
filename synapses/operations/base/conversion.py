"""Convert a value from a model or a shell to the type of its argument. Both front ends convert only here.

Models send numbers and booleans as strings, and lists as JSON text. Such a value is taken for what it means. If
that is unclear it is refused, because a list's text would otherwise be stored as a pattern that matches nothing.
"""

import ast
import json
import re
from contextlib import suppress

from synapses.operations.base.arguments import OperationParameter
from synapses_graph.errors import SynapsesError, quoted, require_choice

_TYPE_NAMES = {"string": "a string", "integer": "an integer", "boolean": "true or false", "array": "a list of strings"}
_BOOLEANS = {"true": True, "false": False}
_INTEGER = re.compile(r"\s*([+-]?\d{1,18})(?:\.0*)?\s*")
# These forms are no glob and no path. `[ab]*.py`, `{a,b}/` and Next.js's `[id]` are, and do not match.
_JSON_LIKE = re.compile(r"""\[\s*(?:\\*["']|\[\s*["']|(?:[\d\s]*,[\d\s,]*)?\]$)|\{\s*(?:["']|\}$)|".*"$""", re.DOTALL)
_BRACKETED_NUMBER = re.compile(r"\[\s*\d+\s*\]")  # Where no id is expected, `[2024]` is a folder's name or a glob.
_UNQUOTED_LIST = re.compile(r"\[([^][]*,[^][]*)\]")


def convert_argument(parameter: OperationParameter, value: object) -> object:
    if value is None or parameter.argument.coercion == "unchecked":
        return value
    try:
        converted = _CONVERTERS[parameter.type](parameter, value)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        expected = _TYPE_NAMES[parameter.type]
        raise SynapsesError(f"`{parameter.tool_name}` must be {expected}, not {quoted(str(value), 40)}") from None
    if parameter.argument.choices:
        converted = str(converted).lower()
        require_choice(parameter.tool_name, converted, parameter.argument.choices)
    return converted


def _to_string(parameter: OperationParameter, value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        (value,) = value
    if isinstance(value, str) or (parameter.argument.coercion == "id" and type(value) is int):
        return str(value)
    raise ValueError


def _to_integer(_parameter: OperationParameter, value: object) -> int:
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and (match := _INTEGER.fullmatch(value)):
        return int(match[1])
    raise ValueError


def _to_boolean(_parameter: OperationParameter, value: object) -> bool:
    if (boolean := _BOOLEANS.get(str(value).strip().lower())) is None:
        raise ValueError
    return boolean


def _to_list(parameter: OperationParameter, value: object) -> list[object]:
    if parameter.takes_integers and isinstance(value, list):
        return [_to_integer(parameter, item) for item in value]
    if parameter.argument.coercion == "switch":
        with suppress(ValueError):
            only = value[0] if isinstance(value, list) and len(value) == 1 else value
            return ["true"] if _to_boolean(parameter, only) else []
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise ValueError
        return [each for item in value for each in _to_list(parameter, item)]
    text = _to_string(parameter, value)
    is_bracketed_id = parameter.argument.coercion == "id" and _BRACKETED_NUMBER.fullmatch(text.strip())
    if is_bracketed_id or _JSON_LIKE.match(text.strip()):
        return _to_list(parameter, _parse_json_or_python_literal(text.strip()))
    unquoted = _UNQUOTED_LIST.fullmatch(text.strip())
    return [unquoted[1] if unquoted else text]  # The operation splits an item at its commas.


def _parse_json_or_python_literal(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    value = ast.literal_eval(text)  # This reads the single quotes of a list that Python printed.
    return list(value) if isinstance(value, tuple) else value


_CONVERTERS = {"string": _to_string, "integer": _to_integer, "boolean": _to_boolean, "array": _to_list}
