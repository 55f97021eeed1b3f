"""A tool's arguments: a flat schema, which every client accepts, and the check that the SDK leaves to us."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.model import Json

_DESCRIBED_AS = {
    "string": "a string",
    "integer": "an integer",
    "boolean": "true or false",
    "array": "a list of strings",
}


@dataclass(frozen=True)
class Argument:
    type: str
    description: str
    choices: Collection[str] = ()
    is_required: bool = False
    takes_numbers: bool = False  # Models send the id of ADR 7 as a number.
    takes_anything: bool = False  # The tool has an answer of its own for a bad value.
    is_listed: bool = True  # One that is seldom needed is accepted, but takes no room in the list.

    def schema(self) -> Json:
        schema: Json = {"type": self.type, "description": self.description}
        if self.type == "array":
            schema["items"] = {"type": "string"}
        return schema | {"enum": list(self.choices)} if self.choices else schema

    def is_filler(self, value: object) -> bool:
        return value == "" and bool(self.choices) and not self.is_required

    def checked(self, name: str, value: object) -> object:
        if self.takes_anything:
            return value
        if self.takes_numbers:
            value = [_as_text(item) for item in value] if isinstance(value, list) else _as_text(value)
        if self.type == "array" and isinstance(value, str):
            return [value]
        if self.type == "integer" and isinstance(value, float) and value.is_integer():
            return int(value)
        is_right = {
            "string": isinstance(value, str),
            "integer": type(value) is int,
            "boolean": isinstance(value, bool),
            "array": isinstance(value, list) and all(isinstance(item, str) for item in value),
        }
        if not is_right[self.type]:
            raise SynapsesError(f"`{name}` must be {_DESCRIBED_AS[self.type]}, not {quoted(str(value), 40)}")
        if self.choices:
            require_choice(name, str(value), self.choices)
        return value


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def input_schema(arguments: Mapping[str, Argument]) -> Json:
    properties = {name: argument.schema() for name, argument in arguments.items() if argument.is_listed}
    schema: Json = {"type": "object", "properties": properties}
    required = [name for name, argument in arguments.items() if argument.is_required]
    return schema | {"required": required} if required else schema


def check(arguments: Mapping[str, Argument], given: Mapping[str, Any]) -> Json:
    """Return the arguments that were given. Some clients send null for those that they mean to leave out."""
    for name in sorted(given.keys() - arguments.keys()):
        nearest = difflib.get_close_matches(name, arguments, n=1, cutoff=0)[0]
        raise SynapsesError(f"unknown argument {quoted(name)}; the nearest is `{nearest}`")
    for name, argument in arguments.items():
        if argument.is_required and given.get(name) is None:
            raise SynapsesError(f"`{name}` is required")
    filled = {
        name: value for name, value in given.items() if value is not None and not arguments[name].is_filler(value)
    }
    return {name: arguments[name].checked(name, value) for name, value in filled.items()}
