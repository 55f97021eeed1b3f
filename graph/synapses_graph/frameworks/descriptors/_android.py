"""Where an Android project keeps its modules and their resources."""

import re
from typing import Final

RESOURCE_FILE: Final = re.compile(r"(?:^|/)res/(?P<type>[a-z]+)(?P<qualifiers>-[^/]+)?/(?P<name>\w+)\.xml$")
RELATIVE_CLASS: Final = "class in an Android module"  # A written name at this place is relative to the namespace.
_SOURCE_ROOT = re.compile(r"(?:^|(?<=/))(?:src/|res/|AndroidManifest\.xml$)")


def module_of(path: str) -> str:
    return path[: found.start()] if (found := _SOURCE_ROOT.search(path)) else ""


def namespace_key(module: str) -> str:
    return f"Android namespace of {module}"
