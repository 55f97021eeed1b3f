"""The reply that a query returns, and helpers to measure and word it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from synapses_graph.errors import SynapsesError
from synapses_graph.model import REDACTED, Json

BYTES_PER_TOKEN: Final = 3.5
DEFAULT_BUDGET: Final = 4000
MIN_BUDGET: Final = 100
MAX_BUDGET: Final = 100_000
REDACTION_REMARK: Final = f"Secret values are shown as {REDACTED}. The files still hold them."


@dataclass(frozen=True)
class Reply:
    """One answer in two forms: `markdown` for people and agents, and `data`, the object that `--json` prints."""

    markdown: str
    data: Json
    is_verbatim: bool = False  # The text is not Markdown, so a terminal gets it unstyled.
    notice: str = ""  # The command prints this on stderr, so that it does not go down a pipe.


def utf8_size(text: str) -> int:
    return len(text.encode())


def tokens_in(text: str) -> int:
    return math.ceil(utf8_size(text) / BYTES_PER_TOKEN)


def bytes_allowed(budget: int) -> int:
    """Convert a token budget to bytes. A budget above the maximum counts as the maximum."""
    if budget < MIN_BUDGET:
        raise SynapsesError(f"the token budget must be at least {MIN_BUDGET}, not {budget}")
    return int(min(budget, MAX_BUDGET) * BYTES_PER_TOKEN)


def count_noun(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_first_few(names: Sequence[str], limit: int) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def split_list(paths: str | Sequence[str]) -> list[str]:
    """Each item may itself be a comma-separated list. A comma in an id's parameter types does not separate."""
    items = [paths] if isinstance(paths, str) else paths
    return [part.strip() for item in items for part in re.split(r",(?![^(]*\))", item) if part.strip()]
