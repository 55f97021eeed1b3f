"""Parse the URL of a request, in which a hole stands for each part that is not known."""

import re
from urllib.parse import unquote

from msgspec import Struct

from synapses_graph.wiring.strings import HOLE, RESERVED_CHARACTERS

_MAX_SEGMENTS = 24
_ORIGIN = re.compile(rf"(?:(?:https?|wss?|{HOLE.pattern}):)?//(?P<host>[^/]*)", re.IGNORECASE)
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|test|testserver|[\w.-]+\.localhost)(?::.*)?")
_PORT = re.compile(r":(\d+)$")
_PERCENT_ENCODED = re.compile(r"(?:%[0-9a-fA-F]{2})+")
_OTHER_SCHEME = re.compile(r"[a-z][a-z+.-]*:", re.IGNORECASE)
_END_OF_PATH = re.compile(r"\?(?!/)|[#&]")  # In SvelteKit, `/login?/register` is a route of its own.


class Url(Struct, frozen=True):
    segments: tuple[str, ...]
    has_trailing_slash: bool
    has_unknown_base: bool  # A hole comes first, so the host and any first segments are unknown.
    query: tuple[str, ...] = ()  # Each is `name=value`, in lower case.
    port: str = ""


def parse_url(text: str, *, any_host: bool = False) -> Url | None:
    """Return None for a URL on another host, and for one that is relative to the page or says too little."""
    text, has_unknown_base, port = text.strip(), False, ""
    if origin := _ORIGIN.match(text):
        has_unknown_base = not HOLE.sub("", origin["host"]).strip(":0123456789")
        if not (any_host or has_unknown_base or _OWN_HOST.fullmatch(origin["host"].lower())):
            return None
        text, port = text[origin.end() :] or "/", found[1] if (found := _PORT.search(origin["host"])) else ""
    elif _OTHER_SCHEME.match(text):
        return None
    while base := HOLE.match(text):
        text, has_unknown_base = text[base.end() :], True
    path = _END_OF_PATH.split(text, maxsplit=1)[0]
    segments = tuple(filter(None, _PERCENT_ENCODED.sub(_decoded, path).split("/")))
    says_something = any(HOLE.sub("", segment) for segment in segments) or (path == "/" and not has_unknown_base)
    if not says_something or len(segments) > _MAX_SEGMENTS:
        return None
    return Url(segments, path.endswith("/"), has_unknown_base, tuple(text.partition("?")[2].lower().split("&")), port)


def _decoded(found: re.Match[str]) -> str:
    """An encoded slash stays within its segment."""
    return RESERVED_CHARACTERS.sub("", unquote(found[0])).replace("/", "%2F")
