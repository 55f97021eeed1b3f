"""Mask the secrets in a client's settings file, where other MCP servers keep their API keys."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from synapses.files.documents import SettingsDocument
from synapses.setup.clients.launch import PROGRAM_NAME
from synapses_graph.errors import SynapsesError
from synapses_graph.model import REDACTED
from synapses_graph.sources.redaction import mask_secrets

# A secret can have any name and form in these fields, so all their text is masked.
_FIELDS_WITH_SECRETS = frozenset({"env", "headers", "http_headers", "args", "url", "serverUrl", "httpUrl"})
_QUOTED_STRING = re.compile(r"""'[^'\n]*'|"(?:\\.|[^"\\\n])*\"""")
_FLAG_OR_VARIABLE = re.compile(r"--[a-z-]+|\$[A-Z_]+|\$\{(?:\w+:)?\w[\w-]*\}")


def masked_settings(path: str, text: str) -> str:
    with suppress(SynapsesError):  # An instructions file is Markdown, and has no fields.
        private = set(_strings_to_mask(SettingsDocument(path, text).values, "", is_private=False))
        text = _QUOTED_STRING.sub(lambda m: f'"{REDACTED}"' if _decode_string(m[0]) in private else m[0], text)
    return mask_secrets(path, text)


def _decode_string(string: str) -> str:
    """Strings are compared decoded, as one value can be written with different escapes."""
    with suppress(ValueError):
        return str(json.loads(string))
    return string[1:-1]


def _strings_to_mask(value: Any, name: str, *, is_private: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            is_synapses_command = key == "args" and name.startswith(PROGRAM_NAME)
            may_hold_secrets = key in _FIELDS_WITH_SECRETS and not is_synapses_command
            yield from _strings_to_mask(inner, key, is_private=is_private or may_hold_secrets)
    elif isinstance(value, list):
        yield from (text for item in value for text in _strings_to_mask(item, name, is_private=is_private))
    elif isinstance(value, str) and is_private and len(value) > 5 and not _FLAG_OR_VARIABLE.fullmatch(value):
        yield value
