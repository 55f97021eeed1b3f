"""Bytes to text. Everything after this sees `\\n` line ends, so line numbers agree with an editor's."""

import codecs
import contextlib
import io
import tokenize

# The UTF-32 marks begin with the UTF-16 ones, so they go first.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
# People wrap their lines. Bundlers and serialisers do not.
_MINIFIED_MEAN_LINE = 500
_MINIFIED_MIN_CHARS = 20_000


def decode(data: bytes) -> str:
    return _characters(data).replace("\r\n", "\n").replace("\r", "\n")


def _characters(data: bytes) -> str:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return data.decode(encoding, "replace")
    with contextlib.suppress(UnicodeError):
        return data.decode()
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        # The coding line itself is ASCII, whatever stands beside it.
        head = io.BytesIO(data[:1024].decode("ascii", "ignore").encode())
        return data.decode(tokenize.detect_encoding(head.readline)[0]).encode(errors="replace").decode()
    return data.decode("cp1252", "replace")


def why_not_source(text: str) -> str | None:
    if "\0" in text:
        return "binary, or UTF-16 without a byte order mark"
    if len(text) > _MINIFIED_MIN_CHARS and len(text) / (text.count("\n") + 1) > _MINIFIED_MEAN_LINE:
        return "minified or generated: its lines are too long"
    return None
