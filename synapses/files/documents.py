"""Set or remove one value in a user's JSON or TOML settings, and verify that nothing else changed."""

import copy
import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from operator import getitem
from typing import Any

from synapses.files import jsonc
from synapses.files.jsonc import KeyPath
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json


class SettingsDocument:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self._is_toml = path, text, path.endswith(".toml")
        try:
            self.values = self._parse(text)
        except (ValueError, RecursionError) as error:
            raise SynapsesError(f"{path} cannot be parsed: {str(error).replace('<string>:', 'line ')}") from None

    def get(self, keys: KeyPath, kind: type = dict) -> Any:
        """Return the value at a key path, or None if it is missing. Raise if it or a parent has the wrong type."""
        value: Any = self.values
        for depth, key in enumerate(keys):
            self._require_type(value, dict if isinstance(key, str) else list, keys[:depth])
            if (value := value.get(key) if isinstance(key, str) else (value[key:] or [None])[0]) is None:
                return None
        self._require_type(value, kind, keys)
        return value

    def put(self, keys: KeyPath, value: Any, *, multiline: bool = True) -> None:
        """Set a value, and create any missing containers above it. `multiline` is the layout of a new JSON entry."""
        while len(keys) > 1 and self.get(keys[:-1], object) is None:
            keys, value = keys[:-1], {keys[-1]: value} if isinstance(keys[-1], str) else [value]
        if self.get(keys, object) != value:
            edit = _append_toml_table if self._is_toml else partial(jsonc.with_value, multiline=multiline)
            mutate = partial(_set_or_append, key=keys[-1], value=value)
            self._edit_and_verify(keys, mutate, lambda: edit(self.text, keys, value))

    def set_list_items(self, keys: KeyPath, items: list[Any]) -> None:
        """Replace an existing JSON list item by item, so that the comments among its items stay."""
        edit = partial(jsonc.with_array_items, self.text, keys, items)
        self._edit_and_verify(keys, partial(_set_or_append, key=keys[-1], value=items), edit)

    def remove(self, keys: KeyPath) -> None:
        edit = _remove_toml_table if self._is_toml else jsonc.without_entry
        self._edit_and_verify(keys, lambda parent: parent.__delitem__(keys[-1]), lambda: edit(self.text, keys))

    def _require_type(self, value: object, kind: type, keys: KeyPath) -> None:
        if not isinstance(value, kind):
            what = quoted(".".join(map(str, keys))) if keys else "the whole"
            raise SynapsesError(f"in {self.path}, {what} is not {'a list' if kind is list else 'an object'}")

    def _edit_and_verify(self, keys: KeyPath, mutate: Callable[[Any], None], edit_text: Callable[[], str]) -> None:
        """Keep an edit of the text only if it parses to the values that `mutate` gives."""
        expected = copy.deepcopy(self.values)
        mutate(reduce(getitem, keys[:-1], expected))
        # tomlkit is only the fallback, because it takes the comment above a table for the end of the previous table.
        fallback: Callable[[], str] = partial(_edit_with_tomlkit, self.text, keys, mutate)
        for edit in [edit_text, fallback] if self._is_toml else [edit_text]:
            with suppress(ValueError, LookupError, StopIteration):
                actual = self._parse(text := edit())
                if _comparable_json(actual, keys[0]) == _comparable_json(expected, keys[0]):
                    self.text, self.values = text, actual
                    return
        raise SynapsesError(f"{self.path} could not be edited safely, and was left as it is: edit it yourself")

    def _parse(self, text: str) -> Any:
        return tomllib.loads(text) if self._is_toml else jsonc.parse(text)


def _comparable_json(values: Json, key: str | int) -> str:
    """Serialize the values, since NaN is not equal to itself. An implied TOML table vanishes with its last key."""
    relevant = {name: value for name, value in values.items() if name != key or value != {}}
    return json.dumps(relevant, sort_keys=True, default=str)


def _set_or_append(container: Any, key: str | int, value: Any) -> None:
    if isinstance(key, int) and key == len(container):
        container.append(value)
    else:
        container[key] = value


def _append_toml_table(text: str, keys: KeyPath, value: Any) -> str:
    import tomlkit

    for key in reversed(keys):
        value = {key: value}
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + tomlkit.dumps(value)


def _remove_toml_table(text: str, keys: KeyPath) -> str:
    header = re.escape(f"[{'.'.join(map(str, keys))}]")
    return re.sub(rf"(?m)(?:^\n)?^{header}\n(?:\w+ = .*\n?)*", "", text, count=1)


def _edit_with_tomlkit(text: str, keys: KeyPath, mutate: Callable[[Any], None]) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    mutate(reduce(getitem, keys[:-1], document))
    return tomlkit.dumps(document)
