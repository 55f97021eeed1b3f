"""Validate the text that users store, and quote it in replies on one line, so that it cannot pose as a section."""

import re
from collections.abc import Sequence

from synapses_graph.context.reply import join_first_few
from synapses_graph.errors import SynapsesError
from synapses_graph.text import in_quotes, one_line

MAX_USER_TEXT_CHARS = 20_000
MAX_NAME_CHARS = 200
_MAX_NAMES_PER_ARGUMENT = 100
_UNSTORABLE_CHARACTER = re.compile(r"[\x00\ud800-\udfff]")


def quotation(text: str, limit: int = MAX_USER_TEXT_CHARS) -> str:
    """Return the text as a quoted line to put under a list item, or "" if it is blank."""
    return f"\n  > {in_quotes(text, limit)}" if one_line(text) else ""


def join_names(names: Sequence[str], limit: int = 4) -> str:
    return join_first_few([one_line(name) for name in names], limit)


def validate_text(argument: str, text: str, limit: int = MAX_USER_TEXT_CHARS) -> str:
    if _UNSTORABLE_CHARACTER.search(text):
        raise SynapsesError(f"`{argument}` holds a null character, or bytes that are not valid text")
    if len(text) > limit:
        raise SynapsesError(f"`{argument}` has {len(text):,} characters, and the limit is {limit:,}")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def validate_names(argument: str, names: Sequence[str]) -> tuple[str, ...]:
    if len(names) > _MAX_NAMES_PER_ARGUMENT:
        raise SynapsesError(f"`{argument}` has {len(names):,} items, and the limit is {_MAX_NAMES_PER_ARGUMENT}")
    return tuple(dict.fromkeys(validate_text(argument, name, 1000) for name in names))
