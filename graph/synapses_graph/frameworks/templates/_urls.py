"""Turn the URLs that a template writes into requests."""

import re
from collections.abc import Iterator
from typing import Final

from synapses_graph.frameworks.templates._markup import COMMON, Dialect, enclosed, with_holes
from synapses_graph.model import Confidence
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE, url_of_route

# This finds Django's tag, and the functions of Flask, Starlette, django-jinja and Symfony.
ROUTE_BY_NAME: Final = re.compile(
    r"""(?:\{%-?\s*+url\s++|(?:\burl_for|\burl_path_for|\{\{-?\s*+(?:url|path))\(\s*+(?:\w++\s*+=\s*+)?)"""
    r"""(?P<quote>["'])(?P<name>[\w.: -]++)(?P=quote)(?!\s*+[+~]|\|)"""
)
_IF, _ELSE, _END_IF = (rf"\{{%-?\s*+{name}\b[^%]*+%\}}" for name in ("if", "el(?:se|if)", "endif"))
_CONDITIONAL = re.compile(enclosed(_IF, _END_IF))
_MAX_ALTERNATIVES = 8
_OWN_BASE = re.compile(r"root|base|site|host|origin|domain|prefix|context|api|server|backend", re.IGNORECASE)
_OTHER_BASE = re.compile(r"static|media|asset|cdn|public|git|docs", re.IGNORECASE)
_STATIC_FILE = re.compile(r"\.(?:[cm]?[jt]sx?|css|png|jpe?g|gif|svg|webp|ico|woff2?|webmanifest)(?:[?#]|$)")


def requests_to(written: str, method: str, *, is_link: bool, dialect: Dialect = COMMON) -> Iterator[RequestRow]:
    """Yield the requests for a URL as a template writes it. One that is relative to the page leads to no route."""
    for text in _alternatives(written):
        # A route that is named in the query string is only a parameter, as in `/login?next=...`.
        query = next((n.start() for n in re.finditer(rf"{dialect.expression.pattern}|\?", text) if n[0] == "?"), None)
        if names := [found["name"] for found in ROUTE_BY_NAME.finditer(text[:query])]:
            yield from (RequestRow(url_of_route(name), method, is_link) for name in names)
            continue
        url = with_holes(text, dialect).removeprefix("~")
        if base := HOLE.match(url):
            if "/" in url and not _OTHER_BASE.search(base[1]) and not _STATIC_FILE.search(url):
                yield RequestRow(
                    url, method, is_link, Confidence.EXACT if _OWN_BASE.search(base[1]) else Confidence.POSSIBLE
                )
        elif url.startswith(("/", "http://", "https://")) and (HOLE.search(url) or not _STATIC_FILE.search(url)):
            yield RequestRow(url, method, is_link)


def _alternatives(text: str) -> list[str]:
    """Return the texts that the `{% if %}` blocks in a text can give."""
    texts = [text]
    while len(texts) < _MAX_ALTERNATIVES and (pending := next(filter(None, map(_CONDITIONAL.search, texts)), None)):
        branches = re.split(f"{_IF}|{_ELSE}|{_END_IF}", pending[0])[1:-1]
        branches = branches[:_MAX_ALTERNATIVES] + ([] if re.search(r"%-?\s*+else", pending[0]) else [""])
        before, after = pending.string[: pending.start()], pending.string[pending.end() :]
        texts.remove(pending.string)
        texts += [before + branch + after for branch in branches]
    return texts
