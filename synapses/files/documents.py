"""Set or remove one value in someone's JSON or TOML settings, and prove that nothing else changed."""

import copy
import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from synapses.files import jsonc
from synapses.files.jsonc import Place
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self._is_toml = path, text, path.endswith(".toml")
        try:
            self.values = self._parsed(text)
        except (ValueError, RecursionError) as error:
            raise SynapsesError(f"{path} cannot be parsed: {str(error).replace('<string>:', 'line ')}") from None

    def get(self, place: Place, kind: type = dict) -> Any:
        """Return None if it is missing. Whatever is on the way to it has to be able to hold it."""
        value: Any = self.values
        for depth, key in enumerate(place):
            self._require(value, dict if isinstance(key, str) else list, place[:depth])
            if (value := value.get(key) if isinstance(key, str) else (value[key:] or [None])[0]) is None:
                return None
        self._require(value, kind, place)
        return value

    def put(self, place: Place, value: Any, *, multiline: bool = True) -> None:
        """Set a value, and create any missing containers above it. `multiline` is the layout of a new JSON entry."""
        while len(place) > 1 and self.get(place[:-1], object) is None:
            place, value = place[:-1], {place[-1]: value} if isinstance(place[-1], str) else [value]
        if self.get(place, object) != value:
            edit = _with_table if self._is_toml else partial(jsonc.with_value, spread=multiline)
            self._change(place, lambda parent: _put(parent, place[-1], value), lambda: edit(self.text, place, value))

    def put_items(self, place: Place, items: list[Any]) -> None:
        """Replace an existing JSON list item by item, so that the comments among its items stay."""
        edit = partial(jsonc.with_items, self.text, place, items)
        self._change(place, lambda parent: _put(parent, place[-1], items), edit)

    def remove(self, place: Place) -> None:
        edit = _without_table if self._is_toml else jsonc.without
        self._change(place, lambda parent: parent.__delitem__(place[-1]), lambda: edit(self.text, place))

    def _require(self, value: object, kind: type, place: Place) -> None:
        if not isinstance(value, kind):
            what = quoted(".".join(map(str, place))) if place else "the whole"
            raise SynapsesError(f"in {self.path}, {what} is not {'a list' if kind is list else 'an object'}")

    def _change(self, place: Place, mutate: Callable[[Any], None], edit_text: Callable[[], str]) -> None:
        """Keep an edit of the text only if it parses to the values that `mutate` gives."""
        expected = copy.deepcopy(self.values)
        mutate(_at(expected, place[:-1]))
        # tomlkit is only the fallback, because it takes the comment above a table for the end of the previous table.
        for edit in [edit_text, partial(_edited_toml, self.text, place, mutate)] if self._is_toml else [edit_text]:
            with suppress(ValueError, LookupError, StopIteration):
                actual = self._parsed(text := edit())
                if _comparable(actual, place[0]) == _comparable(expected, place[0]):
                    self.text, self.values = text, actual
                    return
        raise SynapsesError(f"{self.path} could not be edited safely, and was left as it is: edit it yourself")

    def _parsed(self, text: str) -> Any:
        return tomllib.loads(text) if self._is_toml else jsonc.parse(text)


def _comparable(values: Json, key: str | int) -> str:
    """As text, as NaN is not equal to itself. In TOML a table that is only implied goes with its last member."""
    kept = {name: value for name, value in values.items() if name != key or value != {}}
    return json.dumps(kept, sort_keys=True, default=str)


def _at(values: Any, place: Place) -> Any:
    for key in place:
        values = values[key]
    return values


def _put(holder: Any, key: str | int, value: Any) -> None:
    if isinstance(key, int) and key == len(holder):
        holder.append(value)
    else:
        holder[key] = value


def _with_table(text: str, place: Place, value: Any) -> str:
    import tomlkit

    for key in reversed(place):
        value = {key: value}
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + tomlkit.dumps(value)


def _without_table(text: str, place: Place) -> str:
    header = re.escape(f"[{'.'.join(map(str, place))}]")
    return re.sub(rf"(?m)(?:^\n)?^{header}\n(?:\w+ = .*\n?)*", "", text, count=1)


def _edited_toml(text: str, place: Place, act: Callable[[Any], None]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    act(_at(document, place[:-1]))
    return tomlkit.dumps(document)
