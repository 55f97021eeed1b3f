"""Strings with holes. A hole stands for a part that is known only at run time, and is labelled with its source."""

import re
from typing import Final

# These characters are in Unicode's private use area, and are removed from the strings that source code holds.
HOLE_START: Final = "\ue000"
HOLE_END: Final = "\ue001"
ROUTE_NAME_START: Final = "\ue002"
ROUTE_NAME_END: Final = "\ue003"
RESERVED_CHARACTERS: Final = re.compile("[\ue000-\ue00f]")
HOLE: Final = re.compile(f"{HOLE_START}([^{HOLE_END}]*){HOLE_END}")
ROUTE_NAME: Final = re.compile(f"{ROUTE_NAME_START}([^{ROUTE_NAME_END}]*){ROUTE_NAME_END}")
_NOT_IN_LABEL = re.compile(r"[^\w.]+")


def hole(label: str = "") -> str:
    return f"{HOLE_START}{_NOT_IN_LABEL.sub('_', label).strip('_.')}{HOLE_END}"


def url_of_route(name: str) -> str:
    """Return a string that stands for the URL of the route with this name."""
    return f"{ROUTE_NAME_START}{name}{ROUTE_NAME_END}"


def has_hole(text: str) -> bool:
    return HOLE_START in text


def literal_part(text: str) -> str:
    return HOLE.sub("", text)


def is_blank(text: str) -> bool:
    """Return whether a string has holes, and nothing else that could identify it."""
    return has_hole(text) and not literal_part(text).strip("/")


def with_holes_shown(text: str) -> str:
    return ROUTE_NAME.sub(r"\1", HOLE.sub(r"{?\1}", text))
