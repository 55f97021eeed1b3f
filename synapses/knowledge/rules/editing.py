"""Change one rule in synapses.json, and no other character of that file."""

from pathlib import Path

import msgspec

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule, as_tuple
from synapses.files import jsonc
from synapses.files.text_file import TextFile
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json


class RulesFile:
    """The settings have to have been read first, as that refuses a malformed file."""

    def __init__(self, root: Path, rule_id: str) -> None:
        self._file = TextFile(root, SETTINGS_FILE)
        self._settings: Json = jsonc.parse(self._file.text)
        self._rules: list[Json] = self._settings.get("rules", [])
        self._number = next((n for n, rule in enumerate(self._rules) if rule["id"] == rule_id), len(self._rules))
        self.written = self._rules[self._number] if self._number < len(self._rules) else {}

    def put(self, fields: Json) -> bool:
        """A field that is empty is taken out. Return whether the file changed."""
        text, place = self._file.text, ("rules", self._number)
        rule = {name: value for name, value in (self.written | fields).items() if value or name not in fields}
        if "rules" not in self._settings:
            text = jsonc.with_value(text, ["rules"], [rule])
        elif not self.written:
            text = jsonc.with_value(text, place, rule)
        for name, value in fields.items() if self.written else ():
            if value and isinstance(self.written.get(name), list) and value is not True:
                rule[name] = [value] if isinstance(value, str) else value
                text = jsonc.with_items(text, (*place, name), rule[name])
            elif value and value != self.written.get(name):
                text = jsonc.with_value(text, (*place, name), value)
            elif not value and name in self.written:
                text = jsonc.without(text, (*place, name))
        return self._save(text, [rule])

    def remove(self) -> None:
        self._save(jsonc.without(self._file.text, ("rules", self._number)), [])

    def _save(self, text: str, in_its_place: list[Json]) -> bool:
        rules = [*self._rules[: self._number], *in_its_place, *self._rules[self._number + 1 :]]
        try:
            is_right = jsonc.parse(text) == self._settings | {"rules": rules}
        except ValueError:
            is_right = False
        if not is_right:
            raise SynapsesError(f"{SETTINGS_FILE} could not be edited safely, and was left as it is: edit it yourself")
        return self._file.save(text)


def as_rule(fields: Json) -> Rule:
    try:
        return msgspec.convert(fields, Rule)
    except msgspec.ValidationError as error:
        raise SynapsesError(str(error).replace("$.", "")) from None


def is_weaker(old: Rule, new: Rule) -> bool:
    """Whatever is not plainly as strict counts as weaker. A new layer can take files from the others."""
    pairs = ((old.sources, new.sources), (old.target, new.target), (old.paths, new.paths))
    as_strict = (
        all(_covers(as_tuple(after), as_tuple(before)) for before, after in pairs)
        and new.description.startswith(old.description)
        and (new.severity == "error" or old.severity != "error")
        and new.transitive >= old.transitive
        and (new.layers, new.parts) == (old.layers, old.parts)
    )
    return not as_strict


def _covers(after: tuple[str, ...], before: tuple[str, ...]) -> bool:
    (included, excluded), (were_included, were_excluded) = _split(after), _split(before)
    return included >= were_included and excluded <= were_excluded


def _split(patterns: tuple[str, ...]) -> tuple[set[str], set[str]]:
    excluded = {pattern for pattern in patterns if pattern.startswith("!")}
    return set(patterns) - excluded or ({"**"} if patterns else set()), excluded
