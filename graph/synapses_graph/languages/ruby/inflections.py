"""The forms of names on which Rails' conventions rest."""

import re

_WORD_BOUNDARY = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def underscore(name: str) -> str:
    """Turn `Admin::ApiKey` or `Admin.ApiKey` into `admin/api_key`."""
    return _WORD_BOUNDARY.sub("_", name).lower().replace("::", "/").replace(".", "/")


def folded(name: str) -> str:
    """Return what `Admin::APIKey` and `admin/api_key` have in common, whichever acronyms a project declares."""
    return name.lower().replace("_", "").replace("::", "/").replace(".", "/").strip("/")
