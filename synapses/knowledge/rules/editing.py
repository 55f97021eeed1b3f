"""Change one rule in synapses.json, and no other character of that file."""

from pathlib import Path

import msgspec

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule, as_tuple
from synapses.files.documents import Document
from synapses.files.text_file import TextFile
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json


class RulesFile:
    """The settings have to have been read first, as that refuses a malformed file."""

    def __init__(self, root: Path, rule_id: str) -> None:
        self._file = TextFile(root, SETTINGS_FILE)
        self._document = Document(SETTINGS_FILE, self._file.text)
        rules: list[Json] = self._document.values.get("rules", [])
        self._index = next((index for index, rule in enumerate(rules) if rule["id"] == rule_id), len(rules))
        self.written = rules[self._index] if self._index < len(rules) else {}

    def put(self, fields: Json) -> bool:
        """Set the given fields of the rule, remove those that are empty, and return whether the file changed."""
        document, place = self._document, ("rules", self._index)
        if not self.written:
            document.put(place, {name: value for name, value in fields.items() if value}, multiline=False)
        for name, value in fields.items() if self.written else ():
            if value and isinstance(self.written.get(name), list) and value is not True:
                document.put_items((*place, name), [value] if isinstance(value, str) else value)
            elif value:
                document.put((*place, name), value, multiline=False)
            elif name in self.written:
                document.remove((*place, name))
        return self._file.save(document.text)

    def remove(self) -> None:
        self._document.remove(("rules", self._index))
        self._file.save(self._document.text)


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
