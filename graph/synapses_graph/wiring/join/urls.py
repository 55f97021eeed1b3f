"""Parse the URL of a request, in which a hole stands for each part that is not known."""

import re

from msgspec import Struct

from synapses_graph.wiring.strings import HOLE

_MAX_SEGMENTS = 24
_ORIGIN = re.compile(rf"(?:(?:https?|wss?|{HOLE.pattern}):)?//(?P<host>[^/]*)", re.IGNORECASE)
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|test|testserver|[\w.-]+\.localhost)(?::.*)?")
_OTHER_SCHEME = re.compile(r"[a-z][a-z+.-]*:", re.IGNORECASE)
_END_OF_PATH = re.compile(r"\?(?!/)|[#&]")  # In SvelteKit, `/login?/register` is a route of its own.


class Url(Struct, frozen=True):
    segments: tuple[str, ...]
    has_trailing_slash: bool
    has_unknown_base: bool  # A hole comes first, so the host and any first segments are unknown.
    query: tuple[str, ...] = ()  # Each is `name=value`, in lower case.


def parse_url(text: str, *, any_host: bool = False) -> Url | None:
    """Return None for a URL on another host, and for one that is relative to the page or says too little."""
    text, has_unknown_base = text.strip(), False
    if origin := _ORIGIN.match(text):
        has_unknown_base = not HOLE.sub("", origin["host"]).strip(":0123456789")
        if not (any_host or has_unknown_base or _OWN_HOST.fullmatch(origin["host"].lower())):
            return None
        text = text[origin.end() :] or "/"
    elif _OTHER_SCHEME.match(text):
        return None
    while base := HOLE.match(text):
        text, has_unknown_base = text[base.end() :], True
    path = _END_OF_PATH.split(text, maxsplit=1)[0]
    segments = tuple(filter(None, path.split("/")))
    says_something = any(HOLE.sub("", segment) for segment in segments) or (path == "/" and not has_unknown_base)
    if not says_something or len(segments) > _MAX_SEGMENTS:
        return None
    return Url(segments, path.endswith("/"), has_unknown_base, tuple(text.partition("?")[2].lower().split("&")))
