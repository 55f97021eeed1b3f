"""Change one rule in synapses.json, and leave every other character of that file as it is."""

from pathlib import Path

import msgspec

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import GlobOrGlobs, Rule, pattern_tuple
from synapses.files.documents import SettingsDocument
from synapses.files.text_file import TextFile
from synapses.knowledge.patterns import split_exclusions
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json


class RuleEditor:
    """Load the settings before editing a rule, because loading is what rejects a malformed file."""

    def __init__(self, root: Path, rule_id: str) -> None:
        self._file = TextFile(root, SETTINGS_FILE)
        self._document = SettingsDocument(SETTINGS_FILE, self._file.text)
        rules: list[Json] = self._document.values.get("rules", [])
        self._rule_index = next((index for index, rule in enumerate(rules) if rule["id"] == rule_id), len(rules))
        self.stored_fields = rules[self._rule_index] if self._rule_index < len(rules) else {}

    def set_fields(self, fields: Json) -> bool:
        """Set the given fields of the rule, remove those that are empty, and return whether the file changed."""
        document, place = self._document, ("rules", self._rule_index)
        if not self.stored_fields:
            document.put(place, {name: value for name, value in fields.items() if value}, multiline=False)
        for name, value in fields.items() if self.stored_fields else ():
            if value and isinstance(self.stored_fields.get(name), list) and value is not True:
                document.set_list_items((*place, name), [value] if isinstance(value, str) else value)
            elif value:
                document.put((*place, name), value, multiline=False)
            elif name in self.stored_fields:
                document.remove((*place, name))
        return self._file.save(document.text)

    def remove(self) -> None:
        self._document.remove(("rules", self._rule_index))
        self._file.save(self._document.text)


def parse_rule(fields: Json) -> Rule:
    try:
        return msgspec.convert(fields, Rule)
    except msgspec.ValidationError as error:
        raise SynapsesError(str(error).replace("$.", "")) from None


def is_weaker(old: Rule, new: Rule) -> bool:
    """Any change that is not clearly as strict counts as weaker. Even a new layer can take files from the others."""
    pairs = ((old.from_patterns, new.from_patterns), (old.target, new.target), (old.paths, new.paths))
    return not (
        all(_patterns_cover_as_much(after, before) for before, after in pairs)
        and new.description.startswith(old.description)
        and (new.severity == "error" or old.severity != "error")
        and new.transitive >= old.transitive
        and (new.layers, new.cycle_patterns) == (old.layers, old.cycle_patterns)
    )


def _patterns_cover_as_much(after: GlobOrGlobs, before: GlobOrGlobs) -> bool:
    included, excluded = split_exclusions(pattern_tuple(after))
    were_included, were_excluded = split_exclusions(pattern_tuple(before))
    return set(included) >= set(were_included) and set(excluded) <= set(were_excluded)
