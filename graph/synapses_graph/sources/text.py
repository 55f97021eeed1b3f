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
_SAMPLE_BYTES = 2_000
_ASCII_SHARE = 0.6
# People wrap their lines. Bundlers and serialisers do not.
_MINIFIED_MEAN_LINE = 500
_MINIFIED_MIN_CHARS = 20_000
_MAX_LINE_CHARS = 250_000


def decode(data: bytes) -> str:
    # Old DOS tools end a file with Ctrl-Z.
    return _characters(data).removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _characters(data: bytes) -> str:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return data.decode(encoding, "replace")
    if b"\0" in data[:_SAMPLE_BYTES] and (wide := _as_unmarked_utf16(data)):
        return wide
    with contextlib.suppress(UnicodeError):
        return data.decode()
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        # The coding line itself is ASCII, whatever stands beside it.
        head = io.BytesIO(data[:1024].decode("ascii", "ignore").encode())
        return data.decode(tokenize.detect_encoding(head.readline)[0]).encode(errors="replace").decode()
    return data.decode("cp1252", "replace")


def _as_unmarked_utf16(data: bytes) -> str | None:
    """Code is mostly ASCII, so every other byte is then zero."""
    sample = data[:_SAMPLE_BYTES]
    for high_bytes, encoding in ((sample[1::2], "utf-16-le"), (sample[::2], "utf-16-be")):
        if high_bytes.count(0) > len(high_bytes) * _ASCII_SHARE:
            with contextlib.suppress(UnicodeError):
                text = data.decode(encoding)
                if "".join(text[:_SAMPLE_BYTES].split()).isprintable():
                    return text
    return None


def why_not_source(text: str) -> str | None:
    if "\0" in text:
        return "binary"
    if len(text) > _MINIFIED_MIN_CHARS and len(text) / (text.count("\n") + 1) > _MINIFIED_MEAN_LINE:
        return "minified or generated: its lines are too long"
    if len(text) > _MAX_LINE_CHARS and max(map(len, text.split("\n"))) > _MAX_LINE_CHARS:
        return f"minified or generated: a line has over {_MAX_LINE_CHARS:,} characters"
    return None
