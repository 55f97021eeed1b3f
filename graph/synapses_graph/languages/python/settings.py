"""Publish where a project's settings are, since no import leads from `settings.X` or `app.config["X"]` to them."""

import re
from collections.abc import Iterator

from synapses_graph.languages.facts import Definition
from synapses_graph.model import CLASS_KINDS

URL_CONVERTERS_KEY = "python url converters"  # This key lists the files that register a Django path converter.
_SETTINGS_FILE = re.compile(r"(?:^|/|_)(?:settings|configs?|configuration)(?:_\w+)?(?:/\w+)?\.py$")


def setting_key(name: str) -> str:
    """Return the key that lists `path::Class` for each place that assigns a setting. The class may be empty."""
    return f"python setting {name}"


def settings_lookup_entries(path: str, text: str, definitions: list[Definition]) -> Iterator[tuple[str, str]]:
    if "register_converter(" in text:
        yield URL_CONVERTERS_KEY, path
    if _SETTINGS_FILE.search(path) or "\nROOT_URLCONF" in text:
        for definition in definitions:
            owner = definitions[definition.parent]
            is_in_top_level_class = owner.kind in CLASS_KINDS and not owner.parent
            if definition.name.isupper() and (is_in_top_level_class or not definition.parent):
                yield setting_key(definition.name), f"{path}::{owner.name if definition.parent else ''}"
