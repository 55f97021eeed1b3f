"""Stored text on its way in and out. In a reply it is always within one line, so it cannot pose as a section."""

import re
from collections.abc import Sequence

from synapses_graph.context.reply import first_few
from synapses_graph.errors import SynapsesError
from synapses_graph.text import in_quotes, one_line

MAX_TEXT_CHARS = 20_000
MAX_NAME_CHARS = 200
_MAX_ITEMS = 100
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def quotation(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """Return a line to put under a list item, or nothing."""
    return f"\n  > {in_quotes(text, limit)}" if one_line(text) else ""


def some(names: Sequence[str], limit: int = 4) -> str:
    return first_few([one_line(name) for name in names], limit)


def checked(what: str, text: str, limit: int = MAX_TEXT_CHARS) -> str:
    if _UNSTORABLE.search(text):
        raise SynapsesError(f"`{what}` holds a null character, or bytes that are not valid text")
    if len(text) > limit:
        raise SynapsesError(f"`{what}` has {len(text):,} characters, and the limit is {limit:,}")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def checked_names(what: str, names: Sequence[str]) -> tuple[str, ...]:
    if len(names) > _MAX_ITEMS:
        raise SynapsesError(f"`{what}` has {len(names):,} items, and the limit is {_MAX_ITEMS}")
    return tuple(dict.fromkeys(checked(what, name, 1000) for name in names))
