"""Load the settings for a check of the rules: strictly where a rule could get lost, and leniently elsewhere."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.config.keys import unknown_keys
from synapses.config.settings import Settings, merge_layers, project_layer, settings_error, user_file, user_layers
from synapses.files.settings_file import SettingsLayer, read_settings_text
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json

_FILE_SELECTION_KEYS = ("include", "exclude", "include_clones")
_COMMENT_KEY_REGEX = re.compile(r"\W*_*comments?\W*|//.*|#.*", re.IGNORECASE)
_TYPO_CUTOFF = 0.7


class SettingsForRuleCheck(Struct, frozen=True):
    settings: Settings
    problems: list[str]  # These are duplicate or mistyped keys, which could lose or change a rule.
    ignored: list[str]  # These are errors in unrelated settings, whose defaults are used instead.
    user_wide_rule_ids: frozenset[str]  # The user has these rules for all projects.
    unstaged: frozenset[str] = frozenset()  # The commit that is being checked lacks these rules.
    staged: Settings | None = None  # These are that commit's settings, if they differ from the working tree's.


def load_rule_settings(root: Path, project_text: str | None = None) -> SettingsForRuleCheck:
    """If `project_text` is given, it is read in place of the project's file."""
    ignored = []
    try:
        user, user_block = user_layers(root)
    except SynapsesError as error:
        if re.search("|".join(("rules", *_FILE_SELECTION_KEYS)), read_settings_text(user_file())):
            raise
        ignored.append(str(error))
        user = user_block = SettingsLayer(user_file(), {})
    layers = (user, project_layer(root, project_text), user_block)
    ignored += [f"{layer.file}: {message}" for layer in layers if (message := settings_error(layer.values))]
    problems = [f"{layer.file}: {problem}" for layer in layers for problem in _find_key_problems(layer)]
    valid_layers = [replace(layer, values=_drop_invalid_settings(layer)) for layer in layers]
    settings = merge_layers(root, *valid_layers, is_quiet=True)
    return SettingsForRuleCheck(settings, problems, ignored, frozenset(_rule_ids(user) - _rule_ids(user_block)))


def _rule_ids(layer: SettingsLayer) -> set[str]:
    return {rule["id"] for rule in layer.values.get("rules", ())}


def _find_key_problems(layer: SettingsLayer) -> Iterator[str]:
    for key in layer.duplicates:
        yield f"duplicate key {quoted(key)}: it is given twice in one object, and the first is ignored"
    for unknown in unknown_keys(Settings, layer.values):
        if unknown.prefix == "rules.":
            if not _COMMENT_KEY_REGEX.fullmatch(unknown.name):
                yield str(unknown)
        elif get_close_matches(unknown.name.lower(), ["rules"], cutoff=_TYPO_CUTOFF) or _contains_rules(unknown.value):
            yield f"unknown key {quoted(unknown.prefix + unknown.name)}: rules go under 'rules', at the top"


def _contains_rules(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_contains_rules, value))
    if not isinstance(value, dict):
        return False
    return "rules" in value or ("id" in value and not value.keys().isdisjoint(("to", "layers", "no_cycles")))


def _drop_invalid_settings(layer: SettingsLayer) -> Json:
    """Return a layer's values without the invalid ones. Raise if one defines rules or selects the files to index."""
    valid: Json = {}
    for key, value in layer.values.items():
        value = [value] if key in _FILE_SELECTION_KEYS and isinstance(value, str) else value
        if not (error := settings_error({key: value})):
            valid[key] = value
        elif key in ("rules", *_FILE_SELECTION_KEYS):
            raise SynapsesError(f"{layer.file}: {error}")
        elif isinstance(value, dict):
            valid_part = {name: inner for name, inner in value.items() if not settings_error({key: {name: inner}})}
            valid |= {} if settings_error({key: valid_part}) else {key: valid_part}
    return valid
