"""Set or remove one value in someone's JSON or TOML settings, and prove that nothing else changed."""

import copy
import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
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

    def put(self, place: Place, value: Any) -> None:
        """What should hold it is made if need be."""
        while len(place) > 1 and self.get(place[:-1], object) is None:
            place, value = place[:-1], {place[-1]: value} if isinstance(place[-1], str) else [value]
        if self.get(place, object) != value:
            self._change(place, lambda holder: _put(holder, place[-1], value), (value,))

    def remove(self, place: Place) -> None:
        self._change(place, lambda holder: holder.__delitem__(place[-1]), ())

    def _require(self, value: object, kind: type, place: Place) -> None:
        if not isinstance(value, kind):
            what = quoted(".".join(map(str, place))) if place else "the whole"
            raise SynapsesError(f"in {self.path}, {what} is not {'a list' if kind is list else 'an object'}")

    def _change(self, place: Place, act: Callable[[Any], None], value: tuple[Any, ...]) -> None:
        expected = copy.deepcopy(self.values)
        act(_at(expected, place[:-1]))
        for edit in self._edits(place, act, value):
            with suppress(ValueError, LookupError, StopIteration):
                found = self._parsed(text := edit())
                if _comparable(found, place[0]) == _comparable(expected, place[0]):
                    self.text, self.values = text, found
                    return
        raise SynapsesError(f"{self.path} could not be edited safely, and was left as it is: edit it yourself")

    def _edits(self, place: Place, act: Callable[[Any], None], value: tuple[Any, ...]) -> list[Callable[[], str]]:
        """The ways to try, best first."""
        text = self.text
        if not self._is_toml:
            return [lambda: jsonc.with_value(text, place, *value, spread=True) if value else jsonc.without(text, place)]
        # tomlkit takes the comment above a table for the end of the one before, so whole tables are handled as text.
        return [
            lambda: _with_table(text, place, *value) if value else _without_table(text, place),
            lambda: _edited_toml(text, place, act),
        ]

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
