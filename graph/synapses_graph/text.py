"""Clean up untrusted text so that it can be shown inside one line of a reply."""

import json
import re

# This matches control characters, bidirectional overrides and lone surrogates.
_INVISIBLE_CHARS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(_INVISIBLE_CHARS.sub(" ", text).split())
    return line if len(line) <= limit else line[: limit - 3].rstrip() + "..."


def in_quotes(text: str, limit: int) -> str:
    return json.dumps(one_line(text, limit), ensure_ascii=False)


def quote_unless_plain(text: str) -> str:
    """Return the text unchanged if it looks like a plain name, and otherwise in quotes."""
    return text if re.fullmatch(r"[\w.:/@-]{1,80}", text) else in_quotes(text, 80)
