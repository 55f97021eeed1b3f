"""Hide the keys in a client's settings, which is where other servers keep theirs."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from synapses.files.documents import Document
from synapses.setup.clients.launch import PROGRAM
from synapses_graph.errors import SynapsesError
from synapses_graph.model import REDACTED
from synapses_graph.sources.redaction import mask_secrets

# A key can have any name and form in these, so all their text is hidden.
_FIELDS_WITH_KEYS = frozenset({"env", "headers", "http_headers", "args", "url", "serverUrl", "httpUrl"})
_STRING = re.compile(r"""'[^'\n]*'|"(?:\\.|[^"\\\n])*\"""")
_FLAG_OR_VARIABLE = re.compile(r"--[a-z-]+|\$[A-Z_]+|\$\{(?:\w+:)?\w[\w-]*\}")


def masked_settings(path: str, text: str) -> str:
    with suppress(SynapsesError):  # A file of guidance has no fields.
        private = set(_private_texts(Document(path, text).values, "", is_private=False))
        text = _STRING.sub(lambda string: f'"{REDACTED}"' if _value_of(string[0]) in private else string[0], text)
    return mask_secrets(path, text)


def _value_of(string: str) -> str:
    """One value can be written with different escapes."""
    with suppress(ValueError):
        return str(json.loads(string))
    return string[1:-1]


def _private_texts(value: Any, name: str, *, is_private: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            is_our_command = key == "args" and name.startswith(PROGRAM)
            holds_keys = key in _FIELDS_WITH_KEYS and not is_our_command
            yield from _private_texts(inner, key, is_private=is_private or holds_keys)
    elif isinstance(value, list):
        yield from (text for item in value for text in _private_texts(item, name, is_private=is_private))
    elif isinstance(value, str) and is_private and len(value) > 5 and not _FLAG_OR_VARIABLE.fullmatch(value):
        yield value
