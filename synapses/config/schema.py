"""The JSON Schema of synapses.json. Types, limits and defaults come from the models, and the words from here."""

import json
from typing import Any

import msgspec

from synapses.config.settings import Settings
from synapses_graph.context.intents import INTENTS
from synapses_graph.model import Json

_OWN = " Only in your own file."
_DESCRIPTIONS = {
    "Settings": {
        "include": "Index only these. Patterns as in .gitignore.",
        "exclude": "Never index these. Patterns as in .gitignore.",
        "include_clones": "Folders of git clones inside the project, to index although it ignores them.",
        "edge_weights": "How each intent's walk follows edges.",
        "context": "Defaults for packets.",
        "limits": "Bounds on size and waiting.",
        "brain": "The optional local model.",
        "sandbox": "What `synapses run` gives a command. A project can only add to `deny` and lower the limits.",
        "rules": "Architecture rules, which packets carry and `synapses rules check` tests.",
        "adr": "Where decision records are.",
        "agents": "What agents may do over MCP." + _OWN,
        "state": "Where episodes, claims and tasks are kept.",
    },
    "ContextSettings": {
        "token_budget": "The budget of a call that gives none.",
        "intent": "The intent of a call that gives none.",
        "disabled_signals": "Ranking signals to switch off.",
    },
    "LimitSettings": {
        "max_files": "More source files than this is an error.",
        "max_file_bytes": "A larger file is skipped and reported.",
        "call_wait_seconds": "How long an MCP call waits for indexing.",
        "hook_seconds": "How long the commit hook may take. By default 10, or 60 if a rule can refuse the commit.",
    },
    "BrainSettings": {
        "enabled": "Whether packets use a model. Unset, only `ask` does.",
        "model": "The chat model, or a profile's id. By default the best installed.",
        "url": "Ollama, or a server with OpenAI's API.",
        "default_tier": "0 is the graph, 1 reranks, 2 analyses and 3 arbitrates.",
        "max_tier": "The most that any call gets.",
        "timeout_seconds": "The deadline of a whole call.",
        "context_tokens": "The model's context.",
        "reranker": "A cross-encoder for Tier 1: its URL, its name, or both.",
        "api_key": "For the server." + _OWN,
        "allow_remote_model": "Whether a cloud model may be used." + _OWN,
        "profiles": "More models to choose from." + _OWN,
        "preferred_profile": "The profile to set up and use first.",
        "llama_server": "The program that runs downloaded models." + _OWN,
        "ask_seconds": "The most time for one `ask`.",
        "ask_steps": "The most steps for one `ask`.",
    },
    "Rule": {
        "id": "Its name, once in the file.",
        "description": "Why. For advice, the advice.",
        "severity": "An error fails the check and the commit.",
        "from": "The code that has to keep it. By default all.",
        "to": "What that must not depend on: paths, symbols or package:NAME.",
        "transitive": "Whether that holds through other code too.",
        "layers": "From the top down. None may depend on one above it.",
        "no_cycles": "Files, or folders if it ends in /, that must not form a cycle.",
        "paths": "Where the description is advice.",
    },
    "AdrSettings": {"folder": "By default it is looked for.", "format": "Of new records."},
    "StateSettings": {"url": "A PostgreSQL server, in place of SQLite.", "project": "This project's key on it."},
}


def settings_schema() -> Json:
    models: Json = _for_editors(msgspec.json.schema(Settings)["$defs"])
    for model in models.values():
        model["additionalProperties"] = False
    for name, descriptions in _DESCRIPTIONS.items():
        for key, description in descriptions.items():
            models[name]["properties"][key]["description"] = description
    models["ContextSettings"]["properties"]["intent"]["enum"] = list(INTENTS)
    top: Json = models.pop("Settings")
    top["properties"] |= {
        "$schema": {"type": "string"},
        "projects": {
            "description": "Settings for one project, by its folder." + _OWN,
            "type": "object",
            "additionalProperties": {"$ref": "#"},
        },
    }
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "allowComments": True,
        "allowTrailingCommas": True,
    }
    return head | top | {"title": "synapses.json", "$defs": models}


def schema_text() -> str:
    return json.dumps(settings_schema(), indent=2) + "\n"


def _for_editors(part: Any) -> Any:
    """Their patterns are JavaScript's. A block's default is only its fields' defaults again."""
    if isinstance(part, list | tuple):
        return [_for_editors(item) for item in part]
    if not isinstance(part, dict):
        return part
    if isinstance(pattern := part.get("pattern"), str):
        part = part | {"pattern": pattern.replace(r"\A", "^").replace(r"\Z", "$")}
    return {key: _for_editors(value) for key, value in part.items() if key != "default" or "$ref" not in part}
