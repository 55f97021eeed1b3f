"""The frameworks. Each file in a folder here has one `FRAMEWORK`, and the folder is named after its language family.

The folders of `TEXT_FOLDERS` have the files that are not code, which are read from their text. A file whose name
starts with an underscore holds code that several frameworks share.
"""

import pkgutil
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.resolve.dependency_types import DependencyTypes
from synapses_graph.wiring.models import Framework, ModelSet
from synapses_graph.wiring.wrappers import wrapper_rules

TEXT_FOLDERS = ("templates", "descriptors")
SETTINGS_FOLDER = "settings"  # Its scanners read the text of every file.
_FAMILIES_WITH_BARE_TYPES = ("java", "rust")
_FOLDER_BY_FAMILY = {"c#": "csharp"}


@lru_cache(maxsize=32)
def models_for(family: str, wrappers: str = "") -> ModelSet:
    """`wrappers` is the project's setting of that name, as JSON."""
    family = _FOLDER_BY_FAMILY.get(family, family)
    names = sorted(module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / family)]))
    frameworks = [_load(f"{__name__}.{family}.{name}") for name in names if not name.startswith("_")]
    return ModelSet(frameworks, wrapper_rules(wrappers), has_bare_types=family in _FAMILIES_WITH_BARE_TYPES)


def _load(module: str) -> Framework:
    try:
        framework: Framework = import_module(module).FRAMEWORK
    except Exception as error:  # Every file of the language would be skipped, and the index would remember that.
        raise SynapsesError(f"{module} could not be loaded ({error!r}): reinstall Synapses") from error
    return framework


@cache
def dependency_types(family: str) -> DependencyTypes:
    return models_for(family, "").dependency_types
