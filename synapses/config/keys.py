"""Read the declared keys of the settings, and find the keys in a file that nothing declares."""

import difflib
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields

from synapses_graph.errors import quoted
from synapses_graph.model import Json
from synapses_graph.setting import Setting

_UNDECLARED_SETTING = Setting("")


class SettingKey(NamedTuple):
    annotation: Any
    default: Any
    setting: Setting
    block_type: type[Struct] | None  # The type of the JSON object, or list of objects, that the key can hold.

    @property
    def declared_block_type(self) -> type[Struct] | None:
        """Return `block_type` if it declares settings. A Struct that declares none is one value, guarded as a whole."""
        inner_keys = setting_keys_of(self.block_type).values() if self.block_type else ()
        return self.block_type if any(key.setting is not _UNDECLARED_SETTING for key in inner_keys) else None

    def nested_objects_in(self, value: object) -> list[Json]:
        is_list = any(get_origin(part) is tuple for part in _flatten_annotation(self.annotation))
        items = (value if isinstance(value, list) else []) if is_list else [value]
        return [item for item in items if isinstance(item, dict)]


@cache
def setting_keys_of(block_type: type[Struct]) -> dict[str, SettingKey]:
    keys = {}
    for field in fields(block_type):
        setting = next((part for part in get_args(field.type) if isinstance(part, Setting)), _UNDECLARED_SETTING)
        structs = (t for t in _flatten_annotation(field.type) if isinstance(t, type) and issubclass(t, Struct))
        keys[field.encode_name] = SettingKey(field.type, field.default, setting, next(structs, None))
    return keys


def _flatten_annotation(annotation: object) -> list[object]:
    return [annotation, *(part for argument in get_args(annotation) for part in _flatten_annotation(argument))]


class UnknownKey(NamedTuple):
    prefix: str
    name: str
    value: object
    known_names: Collection[str]

    def __str__(self) -> str:
        nearest = difflib.get_close_matches(self.name, self.known_names, n=1, cutoff=0)[0]
        return f"unknown key {quoted(self.prefix + self.name)}; the nearest is '{self.prefix}{nearest}'"


def unknown_keys(block_type: type[Struct], values: Json, prefix: str = "") -> Iterator[UnknownKey]:
    for name, value in values.items():
        if (key := setting_keys_of(block_type).get(name)) is None:
            if prefix + name != "$schema":
                yield UnknownKey(prefix, name, value, setting_keys_of(block_type))
        elif key.block_type:
            for block in key.nested_objects_in(value):
                yield from unknown_keys(key.block_type, block, f"{prefix}{name}.")
