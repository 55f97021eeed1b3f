"""The settings as a check of the rules needs them: strict where a rule could get lost, and lenient elsewhere."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.config.keys import unknown_keys
from synapses.config.settings import Settings, combined, invalidity, project_layer, user_file, user_layers
from synapses.files.settings_file import Layer, settings_text
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json

_SELECTING = ("include", "exclude", "include_clones")
_COMMENT_KEY = re.compile(r"\W*_*comments?\W*|//.*|#.*", re.IGNORECASE)
_NEAR = 0.7


class RuleSettings(Struct, frozen=True):
    settings: Settings
    problems: list[str]  # Duplicate and mistyped keys, through which a rule may be lost or changed.
    ignored: list[str]  # The faults of unrelated settings, for which the defaults stand in.
    general: frozenset[str]  # The ids of the rules that the user has for all projects.
    unstaged: frozenset[str] = frozenset()  # The ids of those that the commit being checked will not carry.
    staged: Settings | None = None  # Those that it will carry, if they are not the working tree's.


def load_for_rules(root: Path, project_text: str | None = None) -> RuleSettings:
    """`project_text` takes the place of the project's file."""
    ignored = []
    try:
        own, block = user_layers(root)
    except SynapsesError as error:
        if re.search("|".join(("rules", *_SELECTING)), settings_text(user_file())):
            raise
        ignored.append(str(error))
        own = block = Layer(user_file(), {})
    layers = (own, project_layer(root, project_text), block)
    ignored += [f"{layer.file}: {fault}" for layer in layers if layer.values and (fault := invalidity(layer.values))]
    problems = [f"{layer.file}: {problem}" for layer in layers for problem in _problems(layer)]
    settings = combined(root, *(replace(layer, values=_usable(layer)) for layer in layers), is_quiet=True)
    return RuleSettings(settings, problems, ignored, frozenset(_rule_ids(own) - _rule_ids(block)))


def _rule_ids(layer: Layer) -> set[str]:
    return {rule["id"] for rule in layer.values.get("rules", ())}


def _problems(layer: Layer) -> Iterator[str]:
    for key in layer.duplicates:
        yield f"duplicate key {quoted(key)}: it is given twice in one object, and the first is ignored"
    for unknown in unknown_keys(Settings, layer.values):
        if unknown.prefix == "rules.":
            if not _COMMENT_KEY.fullmatch(unknown.name):
                yield str(unknown)
        elif get_close_matches(unknown.name.lower(), ["rules"], cutoff=_NEAR) or _holds_rules(unknown.value):
            yield f"unknown key {quoted(unknown.prefix + unknown.name)}: rules go under 'rules', at the top"


def _holds_rules(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_holds_rules, value))
    if not isinstance(value, dict):
        return False
    return "rules" in value or ("id" in value and not value.keys().isdisjoint(("to", "layers", "no_cycles")))


def _usable(layer: Layer) -> Json:
    """Leave out each bad value that says neither what the rules are nor which files are indexed."""
    usable: Json = {}
    for key, value in layer.values.items():
        value = [value] if key in _SELECTING and isinstance(value, str) else value
        if not (fault := invalidity({key: value})):
            usable[key] = value
        elif key in ("rules", *_SELECTING):
            raise SynapsesError(f"{layer.file}: {fault}")
        elif isinstance(value, dict):
            kept = {name: inner for name, inner in value.items() if not invalidity({key: {name: inner}})}
            usable |= {} if invalidity({key: kept}) else {key: kept}
    return usable
