"""Derive the JSON Schema of synapses.json from the declared settings."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from synapses.config.keys import SettingKey, setting_keys_of
from synapses.config.settings import Settings
from synapses_graph.context.intents import INTENTS
from synapses_graph.model import Json
from synapses_graph.setting import ProjectMay, Setting

_MARKDOWN_LINK = re.compile(r"\[(.+?)\]\(.+?\)")


class NestedSettingKey(NamedTuple):
    path: tuple[str, ...]
    parent_type: type[Struct]
    key: SettingKey

    @property
    def project_access_text(self) -> str:
        """Return what a project's file may do with the key, in words."""
        remote = ", as long as prompts stay on this machine" if self.key.setting.routes_prompts else ""
        return f"{self.key.setting.project_access.value}{remote}"


def all_keys(block_type: type[Struct] = Settings, path: tuple[str, ...] = ()) -> Iterator[NestedSettingKey]:
    """Yield the keys at every depth. A block that a project may not set passes that on to the keys in it."""
    for name, key in setting_keys_of(block_type).items():
        yield NestedSettingKey((*path, name), block_type, key)
        for entry in all_keys(key.declared_block_type, (*path, name)) if key.declared_block_type else ():
            if key.setting.project_access is ProjectMay.NOT_SET:
                entry = entry._replace(key=entry.key._replace(setting=Setting(entry.key.setting.description)))
            yield entry


def settings_schema() -> Json:
    models: Json = _schema_for_editors(msgspec.json.schema(Settings)["$defs"])
    for model in models.values():
        model["additionalProperties"] = False
    for entry in all_keys():
        text = _MARKDOWN_LINK.sub(r"\1", entry.key.setting.description)
        if entry.project_access_text != ProjectMay.SET.value:
            text += f" A project's file {entry.project_access_text}."
        models[entry.parent_type.__name__]["properties"][entry.path[-1]]["description"] = text
    models["ContextSettings"]["properties"]["intent"]["enum"] = list(INTENTS)
    top: Json = models.pop("Settings")
    top["properties"] |= {
        "$schema": {"type": "string"},
        "projects": {
            "description": "Your settings for single projects, by folder. A project's file may not set it.",
            "type": "object",
            "additionalProperties": {"$ref": "#"},
        },
    }
    dialect = "https://json-schema.org/draft/2020-12/schema"
    head = {"$schema": dialect, "allowComments": True, "allowTrailingCommas": True}
    return head | top | {"title": "synapses.json", "$defs": models}


def settings_schema_json() -> str:
    return json.dumps(settings_schema(), indent=2) + "\n"


def _schema_for_editors(part: Any) -> Any:
    """Rewrite patterns in JavaScript's syntax, and drop each block's default, which only repeats those of its keys."""
    if isinstance(part, list | tuple):
        return [_schema_for_editors(item) for item in part]
    if not isinstance(part, dict):
        return part
    if isinstance(pattern := part.get("pattern"), str):
        part = part | {"pattern": pattern.replace(r"\A", "^").replace(r"\Z", "$")}
    return {key: _schema_for_editors(value) for key, value in part.items() if key != "default" or "$ref" not in part}
