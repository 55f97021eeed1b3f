"""Rewrite the syntax of Python 3.13 to 3.15 that the grammar lacks into syntax that it has, at the same offsets."""

import re
from collections.abc import Iterator

_LAZY_IMPORT = re.compile(rb"^([ \t]*)(lazy[ \t]+)(import|from)\b", re.MULTILINE)
_TYPE_PARAMETERS = re.compile(rb"^[ \t]*(?:async[ \t]+def|def|class|type)[ \t]+[^\s(\[:=]+[ \t]*\[", re.MULTILINE)
_UNPACKED_DICTIONARY = re.compile(rb"\{(?=\s*(\*\*))")
_CASE_WITH_PLUS = re.compile(rb"^[ \t]*case\b.*\+.*", re.MULTILINE)
_PLUS_BEFORE_NUMBER = re.compile(rb"\+(?=\.?\d)")
_TOKEN = re.compile(rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|[=!<>:]=|\bfor\b|[()\[\]{}=,]""")
_MAX_BRACKETED_BYTES = 2000  # A bracket that is never closed must not make each search run to the end of the file.


def rewrite_new_syntax(source: bytes) -> bytes:
    source = _LAZY_IMPORT.sub(lambda match: match[1] + match[3] + b" " * len(match[2]), source)
    source = _CASE_WITH_PLUS.sub(lambda match: _PLUS_BEFORE_NUMBER.sub(b"-", match[0]), source)
    rewritten = bytearray(source)
    for parameters in _TYPE_PARAMETERS.finditer(source):  # A default, as in `[T = int]`, is read as a bound.
        for token in _tokens_in_bracket(source, parameters.end()):
            if token[0] == b"=":
                rewritten[token.start()] = ord(":")
    for brace in _UNPACKED_DICTIONARY.finditer(source):  # `{**a for a in b}` is read as `{ *a for a in b}`.
        if (first := next(_tokens_in_bracket(source, brace.end()), None)) and first[0] == b"for":
            rewritten[brace.start(1)] = ord(" ")
    return bytes(rewritten)


def _tokens_in_bracket(source: bytes, start: int) -> Iterator[re.Match[bytes]]:
    """Yield each `=`, `,` and `for` that is directly inside the bracket that opens before `start`."""
    depth = 0
    for token in _TOKEN.finditer(source, start, start + _MAX_BRACKETED_BYTES):
        if token[0] in b"([{":
            depth += 1
        elif token[0] in b")]}":
            if (depth := depth - 1) < 0:
                return
        elif not depth and token[0] in (b"=", b",", b"for"):
            yield token
