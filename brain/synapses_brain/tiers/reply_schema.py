"""Build the JSON Schema of a model's reply.

Servers turn a schema into a grammar. Patterns, `uniqueItems` and high limits crash some and are ignored by others.
"""

from collections.abc import Sequence

from synapses_graph.model import Json

POSITIVE_INTEGER: Json = {"type": "integer", "minimum": 1, "maximum": 999_999}


def interpolate_int(low: int, high: int, fraction: float) -> int:
    return low + int((high - low) * fraction)


def object_schema(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array_schema(item: Json, min_items: int, max_items: int) -> Json:
    return {"type": "array", "items": item, "minItems": min_items, "maxItems": max_items}


def string_schema(max_chars: int) -> Json:
    return {"type": "string", "maxLength": max_chars}


def enum_schema(choices: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(choices)}
