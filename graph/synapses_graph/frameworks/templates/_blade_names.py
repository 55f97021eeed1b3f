"""The names by which PHP and Blade files refer to views and components."""

import re
from typing import Final

from synapses_graph.wiring.strings import HOLE

COMPONENTS: Final = "Blade component"
LIVEWIRE_COMPONENTS: Final = "Livewire component"
COMPONENT_FOLDERS: Final = "<components>"  # This package stands for the other folders that have components.
_SUFFIXES = (".blade.php", ".twig")
_DOT_OUTSIDE_HOLE = re.compile(rf"{HOLE.pattern}|\.")


def view_paths(*names: str) -> tuple[str, ...]:
    """`pkg::a.b` is the application's copy of a package's view, or else is where the package or module keeps it."""
    paths = []
    for name in names:
        package, _, rest = name.strip().rpartition("::")
        rest = _DOT_OUTSIDE_HOLE.sub(lambda found: "/" if found[0] == "." else found[0], rest).lstrip("/")
        module = [f"{package.title()}/{folder}/views/" for folder in ("resources", "Resources")]
        for folder in (f"views/vendor/{package}/", f"{package}::", *module) if package else ("views/",):
            paths += [folder + rest + suffix for suffix in _SUFFIXES]
    return tuple(paths)


def component_paths(name: str) -> tuple[str, ...]:
    package, separator, rest = name.rpartition("::")
    view = f"{package}{separator}components.{rest}"
    bases = (view, name if package else f"{COMPONENT_FOLDERS}::{name}")
    return view_paths(*(base + ending for base in bases for ending in ("", ".index", f".{rest.rpartition('.')[2]}")))


def component_key(name: str) -> str:
    """Return what the tag `forms.text-input` and the class `Forms.TextInput` have in common."""
    return name.lower().replace("-", "").replace("_", "")
