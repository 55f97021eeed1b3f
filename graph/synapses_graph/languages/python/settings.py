"""Publish where a project's settings are, since no import leads from `settings.X` or `app.config["X"]` to them."""

import re
from collections.abc import Iterator, Sequence

from synapses_graph.languages.facts import Definition
from synapses_graph.model import CLASS_KINDS

URL_CONVERTERS_KEY = "python url converters"  # This key lists the files that register a Django path converter.
_SETTINGS_FILE = re.compile(r"(?:^|/|_)(?:settings|configs?|configuration)(?:_\w+)?(?:/\w+)?\.py$")
_ONLY_SETTINGS = ("settings.py ", "config.py ", "config.py config", "__init__.py ")


def setting_key(name: str) -> str:
    """Return the key that lists `path::Class` for each place that assigns a setting. The class may be empty."""
    return f"python setting {name}"


def is_base_settings(path: str, class_name: str) -> bool:
    """Return whether settings are those that each environment's build on."""
    names = f"{path.rpartition('/')[2]} {class_name}".lower()
    return any(word in names for word in ("base", "common", "default")) or names in _ONLY_SETTINGS


def setting_definitions(path: str, text: str, definitions: Sequence[Definition]) -> Iterator[tuple[int, Definition]]:
    """Yield each setting that a file assigns, with its ordinal."""
    if _SETTINGS_FILE.search(path) or "\nROOT_URLCONF" in text:
        for ordinal, definition in enumerate(definitions):
            owner = definitions[definition.parent]
            is_in_top_level_class = owner.kind in CLASS_KINDS and not owner.parent
            if definition.name.isupper() and (is_in_top_level_class or not definition.parent):
                yield ordinal, definition


def settings_lookup_entries(path: str, text: str, definitions: list[Definition]) -> Iterator[tuple[str, str]]:
    if "register_converter(" in text:
        yield URL_CONVERTERS_KEY, path
    for _, definition in setting_definitions(path, text, definitions):
        yield (
            setting_key(definition.name),
            f"{path}::{definitions[definition.parent].name if definition.parent else ''}",
        )
